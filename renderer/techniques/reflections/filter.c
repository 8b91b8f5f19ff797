#include "techniques/reflections/filter.h"

#include "techniques/gbuffer/gbuffer.h"

enum { NOISE_ROUNDS = 4 };

/* What the rounds share. */
typedef struct {
    const job *job;
    const surface_buffer *surfaces;
    texture lobes, noises;
    bool blur, catchers;
    int rounds, rays_per_pixel;
    filtered_light sides[2];
} filtering;

static void guide(const filtering *f, const frame_sums *sums, const block_list *blocks)
{
    gpu *g = f->job->gpu;
    program_use(g, "filter_guide", NULL);
    surface_buffer_bind(f->job, f->surfaces);
    frame_sums_bind(g, sums);
    uniform_number(g, "frames", f->job->request->output.samples);
    uniform_texture(g, "out_lobe", f->lobes);
    uniform_texture(g, "out_noise", f->noises);
    blocks_dispatch(g, blocks);
}

static void pool(const filtering *f, int round, const block_list *blocks)
{
    gpu *g = f->job->gpu;
    const filtered_light *from = &f->sides[round % 2], *to = &f->sides[(round + 1) % 2];
    program_use(g, "filter", f->blur ? "BLUR" : "", f->catchers ? "CATCHERS" : "", NULL);
    uniform_floats(g, "eye", f->surfaces->eye.raw);
    uniform_texture(g, "lobes", f->lobes);
    uniform_texture(g, "noises", f->noises);
    uniform_texture(g, "positions", f->surfaces->position);
    /* The more rays, the less each pixel borrows, so the picture converges. */
    uniform_number(g, "lobe_share", pow(f->rays_per_pixel, -0.25));
    uniform_number(g, "firefly", 2.0 / f->rays_per_pixel);
    uniform_number(g, "tier_count", f->rounds);
    uniform_number(g, "stride", 1 << (round + blocks->thinned));
    uniform_number(g, "tier", round);
    uniform_number(g, "pooled_rays", f->rays_per_pixel * 0.1 * pow(4, round));
    uniform_texture(g, "lights", from->light);
    uniform_texture(g, "caught", from->caught);
    uniform_texture(g, "out_light", to->light);
    uniform_texture(g, "out_caught", to->caught);
    blocks_dispatch(g, blocks);
}

/* It takes the place of the last round. */
static void widen(const filtering *f, const frame_sums *sums, block_list blocks)
{
    gpu *g = f->job->gpu;
    if (blocks.count == 0)
        return;
    blocks.thinned = false;
    program_use(g, "filter_upsample", NULL);
    frame_sums_bind(g, sums);
    uniform_texture(g, "lights", f->sides[(f->rounds - 1) % 2].light);
    uniform_texture(g, "out_light", f->sides[f->rounds % 2].light);
    blocks_dispatch(g, &blocks);
}

filtered_light filter_reflections(const job *j, const surface_buffer *surfaces, const frame_sums *sums,
                                  const ray_blocks *blocks, int rays_per_pixel)
{
    gpu *g = j->gpu;
    int width = surfaces->width, height = surfaces->height;
    const ssr_settings *ssr = &j->request->ssr;
    filtering f = {
        j,
        surfaces,
        texture_create_zeroed(g, GL_RGBA32F, width, height),
        texture_create(g, GL_RGBA32F, width, height),
        .blur = ssr->enabled && ssr->rough == ROUGH_BLUR,
        .catchers = sums->cover.id && selection_any((selection){.with = INSTANCE_CATCHER}, &j->world),
        .rays_per_pixel = rays_per_pixel,
        .sides = {{sums->light, sums->shares}, {texture_create_zeroed(g, GL_RGBA32F, width, height), sums->shares}}};
    f.rounds = f.blur ? ssr->blur_levels : NOISE_ROUNDS;
    for (int side = 0; f.catchers && side < 2; side++) {
        f.sides[side].caught = texture_create(g, GL_RGBA32F, width, height);
        texture_copy(g, sums->shares, f.sides[side].caught);
    }
    guide(&f, sums, &blocks->dense);
    guide(&f, sums, &blocks->thin);
    for (int round = 0; round < f.rounds; round++) {
        pool(&f, round, &blocks->dense);
        if (round + 1 < f.rounds)
            pool(&f, round, &blocks->thin);
    }
    widen(&f, sums, blocks->thin);
    return f.sides[f.rounds % 2];
}
