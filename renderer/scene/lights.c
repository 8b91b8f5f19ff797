#include "scene/lights.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What a request's own light can reach at most, which keeps sums finite. */
static const double BRIGHTEST = 1e18;

static light light_of(const light_spec *spec, const scene *world)
{
    return (light){
        .type = spec->type,
        .position = scene_point(world, spec->position),
        .direction = dvec3_narrow(dvec3_unit(dvec3_load(spec->direction))),
        .intensity = dvec3_narrow(dvec3_scale(dvec3_load(spec->color), spec->intensity)),
        .range = spec->range.given ? (float)spec->range.value : 0,
        .cos_inner = (float)cos(spec->inner_angle * M_PI / 180),
        .cos_outer = (float)cos(spec->outer_angle * M_PI / 180),
        .shadows = spec->shadows,
    };
}

/* As in glTF, a scale leaves a light as it is. But `fit` is a change of units, after which the model looks the same. */
static light light_of_marker(const marker *place, const scene *world)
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

bool lights_build(builder *b)
{
    scene *world = b->world;
    size_t count = b->request->light_count;
    for (size_t i = 0; i < world->marker_count; i++)
        count += world->markers[i].shines;
    world->lit_by_model = count > b->request->light_count;
    if (world->lit_by_model && count > b->limits->lights)
        return glisk_error_set(
            b->error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
            "with those of its models the scene has %zu lights, but the limit \"lights\" is %" PRIu64, count,
            b->limits->lights);
    if (!count)
        return true;
    world->lights = calloc(count, sizeof *world->lights);
    if (!world->lights)
        return builder_fail_memory(b);
    for (size_t i = 0; i < b->request->light_count; i++)
        world->lights[world->light_count++] = light_of(&b->request->lights[i], world);
    for (size_t i = 0; i < world->marker_count; i++)
        if (world->markers[i].shines)
            world->lights[world->light_count++] = light_of_marker(&world->markers[i], world);
    return true;
}
