/* Places a request's probes and finds how they nest. */
#include "scene/builder/builder.h"

#include <stdlib.h>

/* A probe with what it is sorted by. Nesting is judged in double precision, from the request's own numbers. */
typedef struct {
    const probe_spec *spec;
    dvec3 centre, half_size, axes[3];
    double volume;
    int depth;
} probe_volume;

/* Shared faces must count as inside after rounding, as a share of the outer volume's size. */
static const double SLACK = 1e-6;

static probe_volume volume_of(const probe_spec *spec)
{
    probe_volume volume = {.spec = spec};
    if (spec->radius.given) {
        double radius = spec->radius.value;
        volume.centre = dvec3_load(spec->position.value);
        volume.half_size = (dvec3){{radius, radius, radius}};
    } else {
        dvec3 min = dvec3_load(spec->min.value), max = dvec3_load(spec->max.value);
        volume.centre = dvec3_scale(dvec3_add(min, max), 0.5);
        volume.half_size = dvec3_scale(dvec3_sub(max, min), 0.5);
    }
    for (int i = 0; i < 3; i++)
        volume.axes[i] = dvec3_rotated_axis(i, 1, spec->rotation);
    volume.volume =
        (spec->radius.given ? 4 * M_PI / 3 : 8) * volume.half_size.x * volume.half_size.y * volume.half_size.z;
    return volume;
}

/* How far the volume reaches from its centre along a unit direction. */
static double reach_along(const probe_volume *volume, dvec3 direction)
{
    if (volume->spec->radius.given)
        return volume->half_size.x;
    double reach = 0;
    for (int i = 0; i < 3; i++)
        reach += volume->half_size.raw[i] * fabs(dvec3_dot(volume->axes[i], direction));
    return reach;
}

static double farthest_from(const probe_volume *volume, dvec3 point)
{
    dvec3 offset = dvec3_sub(volume->centre, point), corner = volume->half_size;
    if (volume->spec->radius.given)
        return dvec3_length(offset) + volume->half_size.x;
    for (int i = 0; i < 3; i++)
        corner.raw[i] += fabs(dvec3_dot(volume->axes[i], offset));
    return dvec3_length(corner);
}

static bool contains(const probe_volume *outer, const probe_volume *inner)
{
    if (outer->volume <= inner->volume * (1 + SLACK))
        return false;
    double slack = SLACK * dvec3_length(outer->half_size);
    if (outer->spec->radius.given)
        return farthest_from(inner, outer->centre) <= outer->half_size.x + slack;
    dvec3 offset = dvec3_sub(inner->centre, outer->centre);
    for (int i = 0; i < 3; i++) {
        double reach = fabs(dvec3_dot(offset, outer->axes[i])) + reach_along(inner, outer->axes[i]);
        if (reach > outer->half_size.raw[i] + slack)
            return false;
    }
    return true;
}

static int largest_first(const void *a, const void *b)
{
    const probe_volume *left = a, *right = b;
    return (left->volume < right->volume) - (left->volume > right->volume);
}

/* The request's probes are in order of name. */
static int deepest_first(const void *a, const void *b)
{
    const probe_volume *left = a, *right = b;
    if (left->depth != right->depth)
        return right->depth - left->depth;
    return (left->spec > right->spec) - (left->spec < right->spec);
}

static void sort_by_nesting(probe_volume *volumes, size_t count)
{
    qsort(volumes, count, sizeof *volumes, largest_first);
    for (size_t inner = 0; inner < count; inner++) {
        for (size_t outer = 0; outer < inner; outer++) {
            if (volumes[outer].depth >= volumes[inner].depth && contains(&volumes[outer], &volumes[inner]))
                volumes[inner].depth = volumes[outer].depth + 1;
        }
    }
    qsort(volumes, count, sizeof *volumes, deepest_first);
}

static vec3s trace_corner(const probe_volume *volume, const optional_vec3 *corner, double side)
{
    return dvec3_narrow(corner->given ? dvec3_sub(dvec3_load(corner->value), volume->centre)
                                      : dvec3_scale(volume->half_size, side));
}

static probe probe_of(const probe_volume *volume, const scene *world)
{
    const probe_spec *spec = volume->spec;
    probe placed = {
        .position = scene_point(world, spec->position.given ? spec->position.value : volume->centre.raw),
        .centre = scene_point(world, volume->centre.raw),
        .half_size = dvec3_narrow(volume->half_size),
        .ball = spec->radius.given,
        .trace_min = trace_corner(volume, &spec->trace_min, -1),
        .trace_max = trace_corner(volume, &spec->trace_max, 1),
        .falloff = (float)spec->falloff,
        .intensity = (float)spec->intensity,
        .spec = spec,
        .depth = volume->depth,
    };
    for (int i = 0; i < 3; i++)
        placed.rotation.col[i] = dvec3_narrow(volume->axes[i]);
    return placed;
}

bool probe_volumes_build(builder *b)
{
    const glisk_request *request = b->request;
    scene *world = b->world;
    if (!request->probe_settings.enabled || !request->probe_count)
        return true;
    world->probes = arena_allocate(&world->memory, request->probe_count, sizeof *world->probes);
    probe_volume *volumes = arena_allocate(&b->scratch, request->probe_count, sizeof *volumes);
    if (!world->probes || !volumes)
        return builder_fail_memory(b);
    for (size_t i = 0; i < request->probe_count; i++) {
        if (request->probes[i].enabled)
            volumes[world->probe_count++] = volume_of(&request->probes[i]);
    }
    sort_by_nesting(volumes, world->probe_count);
    for (size_t i = 0; i < world->probe_count; i++)
        world->probes[i] = probe_of(&volumes[i], world);
    return true;
}
