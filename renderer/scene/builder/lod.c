/* Chooses the instances that may be drawn by their rough stand-ins. The camera has no say, so bakes do not follow it.
 */
#include "scene/builder/builder.h"

#include <stdlib.h>

/* The shadows of a thousand prominent spheres fill a shadow map, so more of them lie on top of each other. */
enum { CROWD_TRIANGLES = 1000000, PROMINENT_TRIANGLES = 4000000 };

/* A stand-in's outline is off by a fiftieth of its radius. Up to this prominence, that is about a shadow map's texel.
 */
static const float PROMINENT = 1.0F / 16;

typedef struct {
    instance *placed;
    float prominence;
} member;

static int most_prominent_first(const void *a, const void *b)
{
    const member *x = a, *y = b;
    int order = (x->prominence < y->prominence) - (x->prominence > y->prominence);
    return order ? order : (x->placed > y->placed) - (x->placed < y->placed);
}

/* Its radius over the crowd's, or over its distance from the nearest lamp that casts shadows, whichever is more. */
static float prominence_of(const instance *placed, float crowd_radius, const vec3s *lamps, size_t lamp_count)
{
    if (!(placed->flags & INSTANCE_CASTS_SHADOW))
        return 0;
    vec3s centre = bounds_centre(placed->box);
    float squared = crowd_radius * crowd_radius;
    for (size_t i = 0; i < lamp_count; i++)
        squared = fminf(squared, glms_vec3_distance2(centre, lamps[i]));
    return 0.5F * glms_vec3_max(glms_vec3_sub(placed->box.max, placed->box.min)) / fmaxf(sqrtf(squared), 1e-30F);
}

static void rank_members(const scene *world, member *members, size_t count, vec3s *lamps)
{
    size_t lamp_count = 0;
    for (size_t i = 0; i < world->light_count; i++)
        if (world->lights[i].shadows && world->lights[i].type != LIGHT_DIRECTIONAL)
            lamps[lamp_count++] = world->lights[i].position;
    bounds box = bounds_empty();
    for (size_t i = 0; i < count; i++)
        box = bounds_union(box, members[i].placed->box);
    float radius = bounds_radius(box);
    for (size_t i = 0; i < count; i++)
        members[i].prominence = prominence_of(members[i].placed, radius, lamps, lamp_count);
    qsort(members, count, sizeof *members, most_prominent_first);
}

/* Static and dynamic instances are a crowd each, so that the one kind never changes the other. */
static void mark_crowd(scene *world, unsigned dynamic, member *members, vec3s *lamps)
{
    size_t count = 0, triangles = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        instance *placed = &world->instances[i];
        if (world->meshes[placed->mesh].lod_triangle_count > 0 && (placed->flags & INSTANCE_DYNAMIC) == dynamic) {
            members[count++].placed = placed;
            triangles += world->meshes[placed->mesh].triangle_count;
        }
    }
    if (triangles <= CROWD_TRIANGLES)
        return;
    rank_members(world, members, count, lamps);
    triangles = 0;
    for (size_t i = 0; i < count; i++) {
        triangles += world->meshes[members[i].placed->mesh].triangle_count;
        if (members[i].prominence <= PROMINENT || triangles > PROMINENT_TRIANGLES)
            members[i].placed->flags |= INSTANCE_LOW_LOD;
    }
}

bool lod_choose(builder *b)
{
    scene *world = b->world;
    member *members = arena_allocate(&b->scratch, world->instance_count, sizeof *members);
    vec3s *lamps = arena_allocate(&b->scratch, world->light_count, sizeof *lamps);
    if (!members || !lamps)
        return builder_fail_memory(b);
    mark_crowd(world, 0, members, lamps);
    mark_crowd(world, INSTANCE_DYNAMIC, members, lamps);
    uint64_t drawn = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        const mesh *m = &world->meshes[world->instances[i].mesh];
        drawn += world->instances[i].flags & INSTANCE_LOW_LOD ? m->lod_triangle_count : m->triangle_count;
    }
    b->triangles = 0;
    return builder_count_triangles(b, drawn);
}
