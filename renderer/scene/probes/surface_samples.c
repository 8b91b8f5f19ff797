#include "scene/probes/surface_samples.h"

#include <stdlib.h>

#include "base/random.h"
#include "scene/probes/containment.h"

/* Each direct sample may add one more, where a ray from it lands. STRATA is a multiple of a box's triangles,
 * which makes its area exact. */
enum { DIRECT_SAMPLES = MAX_SURFACE_SAMPLES / 2, STRATA = 24 };

/* The running total of the triangles' areas, before any transform. */
static double *running_areas(const mesh *shape)
{
    double *totals = calloc(shape->triangle_count, sizeof *totals), sum = 0;
    for (size_t t = 0; totals && t < shape->triangle_count; t++) {
        dvec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = dvec3_widen(mesh_corner(shape, t, i));
        sum += dvec3_length(dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]))) / 2;
        totals[t] = sum;
    }
    return totals;
}

static uint32_t first_above(const double *totals, size_t count, double value)
{
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (totals[middle] > value)
            high = middle;
        else
            low = middle + 1;
    }
    return (uint32_t)low;
}

/* Picks a triangle by its area in the scene, and returns an estimate of the member's whole area. Choosing among a few
 * by how much the transform stretches them lets all the instances of a mesh share one table. */
static double pick_triangle(const tlas_instance *member, const double *totals, uint64_t *rng, uint32_t *picked)
{
    size_t count = member->shape->triangle_count;
    double stratum = totals[count - 1] / STRATA, offset = random_unit(rng), area = 0;
    *picked = 0;
    for (int i = 0; i < STRATA && stratum > 0; i++) {
        uint32_t triangle = first_above(totals, count, (i + offset) * stratum);
        dvec3 corners[3];
        double unstretched = totals[triangle] - (triangle ? totals[triangle - 1] : 0);
        double part = stratum * dvec3_length(tlas_triangle(member, triangle, corners)) / 2 / unstretched;
        area += part;
        if (random_unit(rng) * area < part)
            *picked = triangle;
    }
    return area;
}

/* Lifts the point past the rounding of the member's floats, so that surfaces meant to touch count as touching. */
static surface_sample sample_at(const surface_sample_set *set, size_t member, dvec3 point, dvec3 normal, uint64_t seed)
{
    double lift = 2e-6 * (dvec3_length(point) + bounds_radius(set->tree.members[member].placed->box));
    return (surface_sample){.point = dvec3_add(point, dvec3_scale(normal, lift)),
                            .normal = normal,
                            .detail = set->sizes[member],
                            .seed = seed};
}

/* Returns the share of rays that link the sample with other surfaces, and narrows its detail to what those need. Very
 * short rays count for less: they are in a crack, where little light goes and nobody looks. */
static double measure_visibility(const surface_sample_set *set, surface_sample *sample, uint64_t *rng)
{
    double linked = 0, own_size = sample->detail;
    sample->enclosed = true;
    for (int i = 0; i < RAYS_PER_SAMPLE; i++) {
        tlas_hit hit;
        sample->free_paths[i] = INFINITY;
        if (!tlas_closest_hit(
                &set->tree, (tlas_ray){sample->point, random_cosine_direction(rng, sample->normal), INFINITY}, &hit)) {
            sample->enclosed = false;
            continue;
        }
        sample->free_paths[i] = hit.distance;
        double other_size = set->sizes[hit.member];
        double length = hit.distance / (0.15 * fmin(own_size, other_size));
        linked += fmin(length * length, 1);
        sample->detail = fmin(sample->detail, fmax(other_size, hit.distance));
    }
    return linked / RAYS_PER_SAMPLE;
}

static void add_direct(surface_sample_set *set, size_t index, const double *totals, uint64_t rng)
{
    const tlas_instance *member = &set->tree.members[index];
    uint32_t triangle;
    pick_triangle(member, totals, &rng, &triangle);
    dvec3 corners[3], normal = dvec3_unit(tlas_triangle(member, triangle, corners));
    double out = sqrt(random_unit(&rng)), across = random_unit(&rng);
    dvec3 edge = dvec3_add(dvec3_scale(corners[1], 1 - across), dvec3_scale(corners[2], across));
    dvec3 point = dvec3_add(dvec3_scale(corners[0], 1 - out), dvec3_scale(edge, out));
    int sides = member->shape->closed && !set->rooms[index] ? 1 : 2;
    double facing = sides == 2 && random_unit(&rng) < 0.5 ? -1 : 1;
    surface_sample sample = sample_at(set, index, point, dvec3_scale(normal, facing), random_bits(&rng));
    if (dvec3_length(normal) == 0 || containment_in_solid(&set->tree, set->rooms, sample.point))
        return;
    /* Dynamic objects may see any surface, but mostly those that they stand above, and never the ground's underside. */
    double upward = (1 + sample.normal.y) / 2, unlinked = 1e-4 + 0.03 * upward * upward;
    sample.weight = sides * (measure_visibility(set, &sample, &rng) + unlinked);
    set->samples[set->sample_count++] = sample;
}

/* Sizes are held near the typical one, so that a vast floor does not starve the small things on it. A room counts
 * as large, since it must not be missed. */
static double share_of(const surface_sample_set *set, size_t member, double typical)
{
    double size = set->rooms[member] ? INFINITY : set->sizes[member];
    return size > 0 ? fmin(fmax(size, typical / 2), 8 * typical) : 0;
}

/* The largest area that a member counts with: three times that of all the others. */
static double area_limit(const surface_sample_set *set)
{
    double largest = 0, others = 0;
    for (size_t i = 0; i < set->tree.member_count; i++) {
        double area = set->sizes[i] * set->sizes[i];
        others += fmin(area, largest);
        largest = fmax(area, largest);
    }
    return others > 0 ? 3 * others : largest;
}

/* Half of the samples go by area, so that a thousand screws do not starve the walls. */
static void add_all_direct(surface_sample_set *set, double *const *totals)
{
    double logarithms = 0, sum = 0, area = 0, passed = 0, limit = area_limit(set);
    size_t count = set->tree.member_count, sized = 0;
    for (size_t i = 0; i < count; i++) {
        logarithms += set->sizes[i] > 0 ? log(set->sizes[i]) : 0;
        sized += set->sizes[i] > 0;
    }
    if (!sized)
        return;
    double typical = exp(logarithms / sized);
    for (size_t i = 0; i < count; i++) {
        sum += share_of(set, i, typical);
        area += fmin(set->sizes[i] * set->sizes[i], limit);
    }
    /* The odd offset keeps equal objects from ending exactly on a sample. */
    for (size_t i = 0, drawn = 0; i < count; i++) {
        passed += (share_of(set, i, typical) / sum + fmin(set->sizes[i] * set->sizes[i], limit) / area) / 2;
        for (; drawn < DIRECT_SAMPLES && drawn + M_1_PI < DIRECT_SAMPLES * passed; drawn++)
            add_direct(set, i, totals[set->tree.members[i].placed->mesh], drawn);
    }
}

/* These gather on the parts of large surfaces that are near other objects. */
static void add_bounced(surface_sample_set *set, const surface_sample *source)
{
    uint64_t rng = ~source->seed;
    tlas_ray ray = {source->point, random_cosine_direction(&rng, source->normal), INFINITY};
    tlas_hit hit;
    if (random_unit(&rng) > 0.5 || !tlas_closest_hit(&set->tree, ray, &hit))
        return;
    dvec3 corners[3], normal = dvec3_unit(tlas_triangle(&set->tree.members[hit.member], hit.triangle, corners));
    normal = dvec3_scale(normal, dvec3_dot(normal, ray.direction) > 0 ? -1 : 1);
    dvec3 point = dvec3_add(ray.origin, dvec3_scale(ray.direction, hit.distance));
    surface_sample sample = sample_at(set, hit.member, point, normal, random_bits(&rng));
    if (containment_in_solid(&set->tree, set->rooms, sample.point))
        return;
    measure_visibility(set, &sample, &rng);
    sample.detail = fmin(sample.detail, fmax(source->detail, hit.distance));
    double length = hit.distance / (0.15 * fmin(source->detail, sample.detail));
    sample.weight = fmin(length * length, 1);
    set->samples[set->sample_count++] = sample;
}

static int by_length(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The ninth decile of the free paths that end. */
static bool measure_open_length(surface_sample_set *set)
{
    double *paths = calloc((size_t)MAX_SURFACE_SAMPLES * RAYS_PER_SAMPLE, sizeof *paths);
    if (!paths)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < set->sample_count; i++)
        for (int k = 0; k < RAYS_PER_SAMPLE; k++)
            if (isfinite(set->samples[i].free_paths[k]))
                paths[count++] = set->samples[i].free_paths[k];
    qsort(paths, count, sizeof *paths, by_length);
    set->open_length = paths[count * 9 / 10];
    free(paths);
    return true;
}

/* A camera is likely to be where there is much room. So the inside of a cupboard or of a car's body counts for little,
 * and a knob in a hall needs no probe beside it. */
static void weigh_by_room(surface_sample *sample, double open_length)
{
    double room = 0;
    for (int i = 0; i < RAYS_PER_SAMPLE; i++)
        room += fmin(sample->free_paths[i], open_length) / RAYS_PER_SAMPLE;
    sample->weight *= pow(fmin(2.5 * room / open_length, 1), 2);
    sample->detail = fmax(sample->detail, 0.2 * room);
}

static bool measure_members(surface_sample_set *set, double **totals)
{
    for (size_t i = 0; i < set->tree.member_count; i++) {
        const tlas_instance *member = &set->tree.members[i];
        double **table = &totals[member->placed->mesh];
        *table = *table ? *table : running_areas(member->shape);
        if (!*table)
            return false;
        uint64_t rng = 0;
        uint32_t triangle;
        set->sizes[i] = sqrt(pick_triangle(member, *table, &rng, &triangle)) / 2;
    }
    return true;
}

static bool draw_samples(surface_sample_set *set)
{
    double **totals = calloc(set->tree.mesh_count, sizeof *totals);
    bool measured = totals && measure_members(set, totals);
    if (measured)
        add_all_direct(set, totals);
    for (size_t i = 0; totals && i < set->tree.mesh_count; i++)
        free(totals[i]);
    free(totals);
    size_t direct = set->sample_count;
    for (size_t i = 0; i < direct; i++)
        add_bounced(set, &set->samples[i]);
    if (!measured || !measure_open_length(set))
        return false;
    for (size_t i = 0; set->open_length > 0 && i < set->sample_count; i++)
        weigh_by_room(&set->samples[i], set->open_length);
    return true;
}

bool surface_samples_draw(const scene *world, surface_sample_set *out)
{
    *out = (surface_sample_set){0};
    if (!tlas_build(world, INSTANCE_IN_REFLECTIONS | INSTANCE_OPAQUE, INSTANCE_DYNAMIC, &out->tree))
        return false;
    if (!out->tree.member_count)
        return true;
    out->rooms = calloc(out->tree.member_count, sizeof *out->rooms);
    out->sizes = calloc(out->tree.member_count, sizeof *out->sizes);
    out->samples = calloc(MAX_SURFACE_SAMPLES, sizeof *out->samples);
    if (!out->rooms || !out->sizes || !out->samples)
        return false;
    containment_find_rooms(world, &out->tree, out->rooms);
    return draw_samples(out);
}

void surface_samples_release(surface_sample_set *set)
{
    tlas_release(&set->tree);
    free(set->rooms);
    free(set->sizes);
    free(set->samples);
    *set = (surface_sample_set){0};
}
