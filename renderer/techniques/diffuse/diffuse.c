#include "techniques/diffuse/diffuse.h"

#include "gpu_scene/screens.h"

gathered_light gathered_light_renewed(gpu *g, gathered_light light)
{
    int width = light.position.width, height = light.position.height;
    light.sky = texture_create_zeroed(g, GL_RGBA32F, width, height);
    light.bounce = texture_create_zeroed(g, GL_RGBA32F, width, height);
    light.tally = texture_create_zeroed(g, GL_RGBA32F, width, height);
    return light;
}

gathered_light gathered_light_create(const job *j, int width, int height)
{
    gpu *g = j->gpu;
    gathered_light light = {.position = texture_create(g, GL_RGBA32F, width, height),
                            .shape = texture_create(g, GL_RGBA32UI, width, height)};
    if (j->world.screen_count > 0)
        light.screens = texture_create(g, GL_RGBA32F, width, height);
    return gathered_light_renewed(g, light);
}

void gathered_light_place(gpu *g, const gathered_light *light, const surface_buffer *points)
{
    texture_copy(g, points->position, light->position);
    texture_copy(g, points->shape, light->shape);
}

void gathered_light_bind(gpu *g, const gathered_light *light)
{
    uniform_texture(g, "mean_sky", light->sky);
    uniform_texture(g, "mean_bounce", light->bounce);
    uniform_texture(g, "mean_tally", light->tally);
    uniform_texture(g, "mean_screens", light->screens);
    uniform_texture(g, "point_position", light->position);
    uniform_texture(g, "point_shape", light->shape);
    uniform_pair(g, "point_square", light->square ? light->square : light->sky.width,
                 light->square ? light->square : light->sky.height);
    uniform_pair(g, "point_size", light->sky.width, light->sky.height);
}

void diffuse_add(const job *j, const ray_batch *rays, const screen_answers *screen, const gathered_light *light)
{
    gpu *g = j->gpu;
    program_use(g, "diffuse", hierarchy_macro(j, rays), frames_macro(j), NULL);
    hierarchy_bind(j, rays, screen);
    gathered_light_bind(g, light);
    uniform_texture(g, "out_ambient", rays->senders->ambient);
    blocks_dispatch(g, &rays->blocks);
}

void diffuse_filter(gpu *g, const gathered_light *light, const block_list *points, int rays_per_point, int rounds)
{
    texture_mark mark = textures_mark(g);
    gathered_light sides[2] = {*light, gathered_light_renewed(g, *light)};
    program_use(g, "diffuse_filter", NULL);
    for (int round = 0; round < rounds; round++) {
        const gathered_light *to = &sides[(round + 1) % 2];
        gathered_light_bind(g, &sides[round % 2]);
        uniform_number(g, "stride", 1 << round);
        /* Well-spread rays converge faster than their number alone would say. */
        uniform_number(g, "pooled_rays", rays_per_point * pow(12, round - 1));
        uniform_texture(g, "out_sky", to->sky);
        uniform_texture(g, "out_bounce", to->bounce);
        uniform_texture(g, "out_tally", to->tally);
        blocks_dispatch(g, points);
    }
    textures_release(g, mark);
}
