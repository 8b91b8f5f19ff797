#include "passes/diffuse.h"

/* Even, so that the result ends where it started. */
enum { FILTER_ROUNDS = 4 };

gathered_light gathered_light_create(gpu *g, const surface_buffer *points)
{
    return (gathered_light){.points = points,
                            .sky = texture_create_zeroed(g, GL_RGBA32F, points->width, points->height),
                            .bounce = texture_create_zeroed(g, GL_RGBA32F, points->width, points->height),
                            .tally = texture_create_zeroed(g, GL_RGBA32F, points->width, points->height)};
}

void gathered_light_bind(gpu *g, const gathered_light *light)
{
    uniform_texture(g, "mean_sky", light->sky);
    uniform_texture(g, "mean_bounce", light->bounce);
    uniform_texture(g, "mean_tally", light->tally);
    uniform_texture(g, "point_position", light->points->position);
    uniform_texture(g, "point_shape", light->points->shape);
    uniform_pair(g, "point_size", light->points->width, light->points->height);
}

void diffuse_add(const job *j, const ray_batch *rays, const screen_answers *screen, const gathered_light *light)
{
    gpu *g = j->gpu;
    program_use(g, "diffuse", hierarchy_macro(j, rays), NULL);
    hierarchy_bind(j, rays, screen);
    gathered_light_bind(g, light);
    uniform_texture(g, "out_ambient", light->points->ambient);
    blocks_dispatch(g, &light->points->shown);
}

void diffuse_filter(gpu *g, const gathered_light *light, int rays_per_point)
{
    texture_mark mark = textures_mark(g);
    gathered_light sides[2] = {*light, gathered_light_create(g, light->points)};
    program_use(g, "diffuse_filter", NULL);
    for (int round = 0; round < FILTER_ROUNDS; round++) {
        const gathered_light *to = &sides[(round + 1) % 2];
        gathered_light_bind(g, &sides[round % 2]);
        uniform_number(g, "stride", 1 << round);
        uniform_number(g, "pooled_rays", rays_per_point * 2 * pow(4, round));
        uniform_texture(g, "out_sky", to->sky);
        uniform_texture(g, "out_bounce", to->bounce);
        uniform_texture(g, "out_tally", to->tally);
        blocks_dispatch(g, &light->points->shown);
    }
    textures_release(g, mark);
}
