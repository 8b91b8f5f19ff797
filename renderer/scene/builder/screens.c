/* Stands the request's video screens in the scene. */
#include "scene/builder/builder.h"

object_spec screen_as_object(const screen_spec *spec)
{
    /* A plane faces +Y, so it first takes a quarter turn about X. */
    double x = spec->rotation[0] * M_SQRT1_2, y = spec->rotation[1] * M_SQRT1_2;
    double z = spec->rotation[2] * M_SQRT1_2, w = spec->rotation[3] * M_SQRT1_2;
    return (object_spec){.name = spec->name,
                         .shape = SHAPE_PLANE,
                         .size = {spec->width, 1, spec->width / spec->aspect},
                         .position = {spec->position[0], spec->position[1], spec->position[2]},
                         .rotation = {w + x, y + z, z - y, w - x},
                         .scale = {1, 1, 1},
                         .visible = true,
                         .casts_shadow = true,
                         .in_reflections = true};
}

bool screens_build(builder *b)
{
    scene *world = b->world;
    world->screens = arena_allocate(&world->memory, b->request->screen_count, sizeof *world->screens);
    if (!world->screens)
        return builder_fail_memory(b);
    world->screen_count = b->request->screen_count;
    for (size_t i = 0; i < world->screen_count; i++) {
        const screen_spec *spec = &b->request->screens[i];
        screen *added = &world->screens[i];
        *added = (screen){.centre = scene_point(world, spec->position),
                          .half_size = {{(float)(spec->width / 2), (float)(spec->width / spec->aspect / 2)}},
                          .spec = spec};
        for (int axis = 0; axis < 3; axis++)
            added->axes.col[axis] = dvec3_narrow(dvec3_rotated_axis(axis, 1, spec->rotation));
    }
    return true;
}
