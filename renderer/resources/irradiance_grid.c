#include "resources/irradiance_grid.h"

#include "gpu/program.h"

irradiance_grid irradiance_grid_renewed(gpu *g, irradiance_grid light)
{
    int width = light.position.width, height = light.position.height;
    light.sky = texture_create_zeroed(g, GL_RGBA32F, width, height);
    light.bounce = texture_create_zeroed(g, GL_RGBA32F, width, height);
    light.moments = texture_create_zeroed(g, GL_RGBA32F, width, height);
    return light;
}

irradiance_grid irradiance_grid_create(gpu *g, int width, int height, bool with_screens)
{
    irradiance_grid light = {.position = texture_create(g, GL_RGBA32F, width, height),
                             .normal = texture_create(g, GL_RGBA32UI, width, height)};
    if (with_screens)
        light.screens = texture_create(g, GL_RGBA32F, width, height);
    return irradiance_grid_renewed(g, light);
}

void irradiance_grid_place(gpu *g, const irradiance_grid *light, const gbuffer *points)
{
    texture_copy(g, points->position, light->position);
    texture_copy(g, points->normal, light->normal);
}

void irradiance_grid_bind(gpu *g, const irradiance_grid *light)
{
    uniform_texture(g, "mean_sky", light->sky);
    uniform_texture(g, "mean_bounce", light->bounce);
    uniform_texture(g, "mean_moments", light->moments);
    uniform_texture(g, "mean_screens", light->screens);
    uniform_texture(g, "point_position", light->position);
    uniform_texture(g, "point_normal", light->normal);
    uniform_pair(g, "point_square", light->square ? light->square : light->sky.width,
                 light->square ? light->square : light->sky.height);
    uniform_pair(g, "point_size", light->sky.width, light->sky.height);
}
