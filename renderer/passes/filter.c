#include "passes/filter.h"

#include "passes/gbuffer.h"

enum { NOISE_ROUNDS = 4 };

filtered_light filter_reflections(const job *j, const surface_buffer *surfaces, const frame_sums *sums,
                                  int rays_per_pixel)
{
    gpu *g = j->gpu;
    int width = surfaces->width, height = surfaces->height;
    block_list blocks = blocks_with_light(g, sums->albedo);
    texture lobes = texture_create_zeroed(g, GL_RGBA32F, width, height);
    texture noises = texture_create(g, GL_RGBA32F, width, height);
    program_use(g, "filter_guide", NULL);
    surface_buffer_bind(j, surfaces);
    frame_sums_bind(g, sums);
    uniform_number(g, "frames", j->request->output.samples);
uniform_texture(g, "out_lobe", lobes);
    uniform_texture(g, "out_noise", noises);
    blocks_dispatch(g, &blocks);

    const ssr_settings *ssr = &j->request->ssr;
    bool blur = ssr->enabled && ssr->rough == ROUGH_BLUR;
    int rounds = blur ? ssr->blur_levels : NOISE_ROUNDS;
    bool catchers = sums->cover.id && selection_any((selection){.with = INSTANCE_CATCHER}, &j->world);
    filtered_light sides[2] = {{sums->light, sums->shares},
                               {texture_create_zeroed(g, GL_RGBA32F, width, height), sums->shares}};
    for (int side = 0; catchers && side < 2; side++) {
        sides[side].caught = texture_create(g, GL_RGBA32F, width, height);
        texture_copy(g, sums->shares, sides[side].caught);
    }
    program_use(g, "filter", blur ? "BLUR" : "", catchers ? "CATCHERS" : "", NULL);
    uniform_floats(g, "eye", surfaces->eye.raw);
    uniform_texture(g, "lobes", lobes);
    uniform_texture(g, "noises", noises);
    uniform_texture(g, "positions", surfaces->position);
    /* The more rays, the less each pixel borrows, so the picture converges. */
    uniform_number(g, "lobe_share", 1.5 * pow(rays_per_pixel, -0.25));
    uniform_number(g, "firefly", 2.0 / rays_per_pixel);
    uniform_number(g, "tier_count", rounds);
    for (int round = 0; round < rounds; round++) {
        uniform_number(g, "stride", 1 << round);
        uniform_number(g, "tier", round);
        uniform_number(g, "pooled_rays", rays_per_pixel * 0.1 * pow(4, round));
        uniform_texture(g, "lights", sides[round % 2].light);
        uniform_texture(g, "caught", sides[round % 2].caught);
        uniform_texture(g, "out_light", sides[(round + 1) % 2].light);
        uniform_texture(g, "out_caught", sides[(round + 1) % 2].caught);
        blocks_dispatch(g, &blocks);
    }
    return sides[rounds % 2];
}
