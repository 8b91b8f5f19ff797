#include "techniques/accumulation/adaptive.h"

/* As in shaders/accumulation/tile_progress.comp. */
typedef enum { STEP_DETAILS, STEP_CONVERGENCE, STEP_FRAME } step_kind;
static const float ACTIVE[] = {0, -1, -1, -1}, INACTIVE[] = {-1, 0, -1, -1};

adaptive_sampler adaptive_begin(gpu *g, const accumulation *sums, int frames, int rays_per_frame)
{
    adaptive_sampler p = {.sums = sums, .frames = frames, .rays_per_frame = rays_per_frame};
    p.progress = texture_create_zeroed(g, GL_RGBA8, sums->states.width, sums->states.height);
    p.sharp = texture_create_zeroed(g, GL_RGBA8, sums->states.width, sums->states.height);
    if (frames > 1)
        p.first_visibility = texture_create(g, GL_RG32UI, sums->color.width, sums->color.height);
    return p;
}

static tile_list list_tiles(gpu *g, const adaptive_sampler *p, const float which[4])
{
    return tiles_above(g, p->sums->color.width, p->sums->color.height, p->progress, which);
}

static void take_step(gpu *g, const adaptive_sampler *p, step_kind kind, int index, texture marks, texture glossy)
{
    program_use(g, "tile_progress", NULL);
    uniform_texture(g, "progress", p->progress);
    uniform_texture(g, "tile_states", p->sums->states);
    uniform_texture(g, "marks", marks);
    uniform_texture(g, "glossy", glossy);
    uniform_texture(g, "sharp", p->sharp);
    uniform_number(g, "step_kind", kind);
    uniform_number(g, "frame", index);
    program_dispatch(g, marks.width, marks.height);
}

static void find_details(gpu *g, const adaptive_sampler *p, int index)
{
    tile_list active = list_tiles(g, p, ACTIVE);
    program_use(g, "contrast", p->sums->cover.id ? "TRANSLUCENT" : "", NULL);
    accumulation_bind(g, p->sums);
    uniform_number(g, "tolerance", 0.12 / sqrt(p->frames));
    uniform_texture(g, "out_sharp", p->sharp);
    texture detailed = tiles_dispatch_marking(g, &active);
    take_step(g, p, STEP_DETAILS, index, detailed, tile_marks_of_light(g, p->sums->albedo));
}

static void test_convergence(gpu *g, const adaptive_sampler *p, int done)
{
    const accumulation *sums = p->sums;
    texture noisy = tile_texture_create(g, GL_RGBA8, sums->light.width, sums->light.height);
    program_use(g, "convergence", NULL);
    accumulation_bind(g, sums);
    uniform_pair(g, "picture_size", sums->light.width, sums->light.height);
    uniform_number(g, "rays_so_far", done * p->rays_per_frame);
    /* It tightens as fast as noise falls, so more rays always give a better picture. */
    uniform_number(g, "tolerance", 0.07 / sqrt(p->frames * p->rays_per_frame));
    uniform_texture(g, "out_marks", noisy);
    program_dispatch(g, noisy.width, noisy.height);
    take_step(g, p, STEP_CONVERGENCE, done, noisy, noisy);
}

static void reactivate(gpu *g, adaptive_sampler *p, int index, const view *v, const raster_target *drawn,
                       texture planes)
{
    tile_list inactive =
        index == 0 ? tiles_all(g, p->sums->color.width, p->sums->color.height) : list_tiles(g, p, INACTIVE);
    program_use(g, "reactivate", index == 0 ? "FIRST" : "", NULL);
    uniform_texture(g, "visibility", drawn->color);
    uniform_texture(g, "depths", drawn->depth);
    uniform_texture(g, "first_visibility", p->first_visibility);
    uniform_texture(g, "planes", planes);
    uniform_pair(g, "shift", v->jitter.x - p->jitter.x, v->jitter.y - p->jitter.y);
    texture changed = tiles_dispatch_marking(g, &inactive);
    take_step(g, p, STEP_FRAME, index, changed, changed);
    if (index == 0 && p->frames > 1)
        texture_copy(g, drawn->color, p->first_visibility);
    p->jitter = v->jitter;
}

tile_list adaptive_frame(gpu *g, adaptive_sampler *p, int index, const view *v, const raster_target *drawn,
                         const gbuffer *surfaces)
{
    texture_mark mark = textures_mark(g);
    int trial = p->frames < 8 ? 2 : p->frames / 4;
    if (index == trial / 2)
        find_details(g, p, index);
    if (index == trial)
        test_convergence(g, p, trial);
    reactivate(g, p, index, v, drawn, surfaces->planes);
    textures_release(g, mark);
    return list_tiles(g, p, ACTIVE);
}
