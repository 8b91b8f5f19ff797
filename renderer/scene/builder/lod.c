/* Chooses the instances that may be drawn at their low LOD. The camera has no say, so bakes do not follow it. */
#include "scene/builder/builder.h"

#include <stdlib.h>

/* The shadows of a thousand prominent spheres fill a shadow map, so more of them lie on top of each other. */
enum { FULL_DETAIL_TRIANGLES = 1000000, PROMINENT_TRIANGLES = 4000000 };

/* The low LOD's outline is off by a fiftieth of its radius. Up to this prominence, that is about a shadow texel. */
static const float PROMINENT = 1.0F / 16;

typedef struct {
    instance *placed;
    float prominence;
} candidate;

static int most_prominent_first(const void *a, const void *b)
{
    const candidate *x = a, *y = b;
    int order = (x->prominence < y->prominence) - (x->prominence > y->prominence);
    return order ? order : (x->placed > y->placed) - (x->placed < y->placed);
}

/* Its radius over the group's, or over its distance from the nearest light that casts shadows, whichever is more. */
static float prominence_of(const instance *placed, float group_radius, const vec3s *lights, size_t light_count)
{
    if (!(placed->flags & INSTANCE_CASTS_SHADOW))
        return 0;
    vec3s centre = bounds_centre(placed->box);
    float squared = group_radius * group_radius;
    for (size_t i = 0; i < light_count; i++)
        squared = fminf(squared, glms_vec3_distance2(centre, lights[i]));
    return 0.5F * glms_vec3_max(glms_vec3_sub(placed->box.max, placed->box.min)) / fmaxf(sqrtf(squared), 1e-30F);
}

static void rank_candidates(const scene *world, candidate *candidates, size_t count, vec3s *lights)
{
    size_t light_count = 0;
    for (size_t i = 0; i < world->light_count; i++)
        if (world->lights[i].shadows && world->lights[i].type != LIGHT_DIRECTIONAL)
            lights[light_count++] = world->lights[i].position;
    bounds box = bounds_empty();
    for (size_t i = 0; i < count; i++)
        box = bounds_union(box, candidates[i].placed->box);
    float radius = bounds_radius(box);
    for (size_t i = 0; i < count; i++)
        candidates[i].prominence = prominence_of(candidates[i].placed, radius, lights, light_count);
    qsort(candidates, count, sizeof *candidates, most_prominent_first);
}

/* Static and dynamic instances are a group each, so that the one kind never changes the other. */
static void choose_among(scene *world, unsigned dynamic, candidate *candidates, vec3s *lights)
{
    size_t count = 0, triangles = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        instance *placed = &world->instances[i];
        if (world->meshes[placed->mesh].lod_triangle_count > 0 && (placed->flags & INSTANCE_DYNAMIC) == dynamic) {
            candidates[count++].placed = placed;
            triangles += world->meshes[placed->mesh].triangle_count;
        }
    }
    if (triangles <= FULL_DETAIL_TRIANGLES)
        return;
    rank_candidates(world, candidates, count, lights);
    triangles = 0;
    for (size_t i = 0; i < count; i++) {
        triangles += world->meshes[candidates[i].placed->mesh].triangle_count;
        if (candidates[i].prominence <= PROMINENT || triangles > PROMINENT_TRIANGLES)
            candidates[i].placed->flags |= INSTANCE_LOW_LOD;
    }
}

bool lod_choose(builder *b)
{
    scene *world = b->world;
    candidate *candidates = arena_allocate(&b->scratch, world->instance_count, sizeof *candidates);
    vec3s *lights = arena_allocate(&b->scratch, world->light_count, sizeof *lights);
    if (!candidates || !lights)
        return builder_fail_memory(b);
    choose_among(world, 0, candidates, lights);
    choose_among(world, INSTANCE_DYNAMIC, candidates, lights);
    uint64_t drawn = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        const mesh *m = &world->meshes[world->instances[i].mesh];
        drawn += world->instances[i].flags & INSTANCE_LOW_LOD ? m->lod_triangle_count : m->triangle_count;
    }
    b->triangles = 0;
    return builder_count_triangles(b, drawn);
}
