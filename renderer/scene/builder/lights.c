#include "scene/builder/lights.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "scene/builder/builder.h"

/* What a request's own light can reach at most, which keeps sums finite. */
static const double BRIGHTEST = 1e18;

/* Level, as a camera's would be that looked the same way. */
static vec3s width_axis(const double direction[3])
{
    double level = hypot(direction[0], direction[2]);
    if (level < 1e-6)
        return (vec3s){{1, 0, 0}};
    return (vec3s){{(float)(-direction[2] / level), 0, (float)(direction[0] / level)}};
}

static light light_of(const light_spec *spec, const scene *world)
{
    return (light){
        .type = spec->type,
        .position = scene_point(world, spec->position),
        .direction = dvec3_narrow(dvec3_unit(dvec3_load(spec->direction))),
        .intensity = dvec3_narrow(dvec3_scale(dvec3_load(spec->color), spec->intensity)),
        .range = spec->range.given ? (float)spec->range.value : 0,
        .across = width_axis(spec->direction),
        .size = dvec3_narrow(dvec3_load(spec->size)),
        .cos_inner = (float)cos(spec->inner_angle * M_PI / 180),
        .cos_outer = (float)cos(spec->outer_angle * M_PI / 180),
        .shadows = spec->shadows,
    };
}

/* As in glTF, a scale leaves a light as it is. But `fit` is a change of units, after which the model looks the same. */
static light light_of_locator(const locator *place, const scene *world)
{
    const scene_object *owner = &world->objects[place->object];
    const model_light *own = &owner->source->lights[owner->source->nodes[place->node].light];
    double gain = own->type == LIGHT_DIRECTIONAL ? 1 : owner->fit * owner->fit;
    light_spec spec = {.type = own->type,
                       .intensity = fmin(own->intensity * gain, BRIGHTEST),
                       .range = {own->range > 0 && own->type != LIGHT_DIRECTIONAL, fmin(own->range * owner->fit, 1e18)},
                       .inner_angle = own->inner_angle,
                       .outer_angle = own->outer_angle,
                       .shadows = true};
    memcpy(spec.color, own->color, sizeof spec.color);
    memcpy(spec.position, place->position.raw, sizeof spec.position);
    memcpy(spec.direction, place->forward.raw, sizeof spec.direction);
    return light_of(&spec, world);
}

/* The request's own lights were counted when it was read. Those of models all cast shadows. */
static bool check_count(builder *b, size_t count, const char *what, const char *limit, uint64_t most)
{
    return count <= most ||
           glisk_error_set(b->error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
                           "with those of its models the scene has %zu %s, but the limit \"%s\" is %" PRIu64, count,
                           what, limit, most);
}

light light_of_points(const light_spec *spec, size_t index, const scene *world)
{
    light point = {.type = LIGHT_POINT,
                   .position = scene_point(world, &spec->positions.values[3 * index]),
                   .range = spec->range.given ? (float)spec->range.value : 0};
    for (size_t i = 0; i < 3; i++) {
        double tint = spec->colors.count ? spec->colors.values[3 * index + i] : 1;
        point.intensity.raw[i] = (float)fmin(tint * spec->color[i] * spec->intensity, BRIGHTEST);
    }
    return point;
}

bool lights_build(builder *b)
{
    scene *world = b->world;
    size_t of_models = 0;
    for (size_t i = 0; i < world->locator_count; i++)
        of_models += world->locators[i].shines;
    world->lit_by_model = of_models > 0;
    size_t count = of_models + b->request->light_count, shadowed = of_models;
    for (size_t i = 0; i < b->request->light_count; i++)
        shadowed += b->request->lights[i].shadows;
    if (of_models && !(check_count(b, count, "lights", "lights", b->limits->lights) &&
                       check_count(b, shadowed, "lights with shadows", "shadowed_lights", b->limits->shadowed_lights)))
        return false;
    world->lights = arena_allocate(&world->memory, count, sizeof *world->lights);
    if (!world->lights)
        return builder_fail_memory(b);
    for (size_t i = 0; i < b->request->light_count; i++)
        if (b->request->lights[i].type != LIGHT_POINTS)
            world->lights[world->light_count++] = light_of(&b->request->lights[i], world);
    for (size_t i = 0; i < world->locator_count; i++)
        if (world->locators[i].shines)
            world->lights[world->light_count++] = light_of_locator(&world->locators[i], world);
    return true;
}
