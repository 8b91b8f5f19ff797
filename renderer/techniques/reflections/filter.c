#include "techniques/reflections/filter.h"

enum { NOISE_ROUNDS = 4 };

/* What the rounds share. */
typedef struct {
    gpu *gpu;
    int frames;
    const gbuffer *surfaces;
    texture lobes, noises;
    bool blur, catchers;
    int rounds, rays_per_pixel;
    filtered_light sides[2];
} filtering;

static void guide(const filtering *f, const accumulation *sums, const tile_list *tiles)
{
    gpu *g = f->gpu;
    program_use(g, "filter_guide", NULL);
    gbuffer_bind(g, f->surfaces);
    accumulation_bind(g, sums);
    uniform_number(g, "frames", f->frames);
    uniform_texture(g, "out_lobe", f->lobes);
    uniform_texture(g, "out_noise", f->noises);
    tiles_dispatch(g, tiles);
}

static void pool(const filtering *f, int round, const tile_list *tiles)
{
    gpu *g = f->gpu;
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
    uniform_number(g, "stride", 1 << (round + tiles->half_rate));
    uniform_number(g, "tier", round);
    uniform_number(g, "pooled_rays", f->rays_per_pixel * 0.1 * pow(4, round));
    uniform_texture(g, "lights", from->light);
    uniform_texture(g, "caught", from->caught);
    uniform_texture(g, "out_light", to->light);
    uniform_texture(g, "out_caught", to->caught);
    tiles_dispatch(g, tiles);
}

/* It takes the place of the last round. */
static void upsample(const filtering *f, const accumulation *sums, tile_list tiles)
{
    gpu *g = f->gpu;
    if (tiles_known_empty(g, &tiles))
        return;
    tiles.half_rate = false;
    program_use(g, "filter_upsample", NULL);
    accumulation_bind(g, sums);
    uniform_texture(g, "lights", f->sides[(f->rounds - 1) % 2].light);
    uniform_texture(g, "out_light", f->sides[f->rounds % 2].light);
    tiles_dispatch(g, &tiles);
}

int filter_reach(const quality *q, int blur_levels)
{
    return 2 << (q->mirror_rays ? blur_levels : NOISE_ROUNDS);
}

filtered_light filter_reflections(gpu *g, const gbuffer *surfaces, const accumulation *sums, const ray_tiles *tiles,
                                  filter_settings settings)
{
    int width = surfaces->width, height = surfaces->height;
    const quality *q = settings.quality;
    filtering f = {g,
                   q->samples,
                   surfaces,
                   texture_create_zeroed(g, GL_RGBA32F, width, height),
                   texture_create(g, GL_RGBA32F, width, height),
                   .blur = q->mirror_rays,
                   .catchers = sums->cover.id && settings.catchers,
                   .rays_per_pixel = (int)fmin((double)q->reflection_rays * q->pooled_samples, INT32_MAX),
                   .sides = {{.light = sums->light, .caught = sums->shares},
                             {.light = texture_create_zeroed(g, GL_RGBA32F, width, height), .caught = sums->shares}}};
    f.rounds = f.blur ? settings.blur_levels : NOISE_ROUNDS;
    for (int side = 0; f.catchers && side < 2; side++) {
        f.sides[side].caught = texture_create(g, GL_RGBA32F, width, height);
        texture_copy(g, sums->shares, f.sides[side].caught);
    }
    guide(&f, sums, &tiles->dense);
    guide(&f, sums, &tiles->sparse);
    for (int round = 0; round < f.rounds; round++) {
        pool(&f, round, &tiles->dense);
        if (round + 1 < f.rounds)
            pool(&f, round, &tiles->sparse);
    }
    upsample(&f, sums, tiles->sparse);
    return f.sides[f.rounds % 2];
}
