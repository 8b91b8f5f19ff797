#include "techniques/accumulation/adaptive.h"

#include <stdlib.h>

struct tile_progress {
    int frames, ray_frames; /* that its sums stand for */
    bool active;
    bool detailed;  /* it has edges, so it stays active */
    bool converged; /* it needs no more reflection rays */
};

/* As tile_state() in shaders/resources/tile_states.glsl reads it. */
typedef struct {
    float sends_rays, kept, frames, ray_frames;
} state_row;

static size_t tile_count(const adaptive_sampler *p)
{
    return (size_t)p->sums->states.width * p->sums->states.height;
}

adaptive_sampler adaptive_begin(gpu *g, const accumulation *sums, int frames, int rays_per_frame)
{
    adaptive_sampler p = {.sums = sums, .frames = frames, .rays_per_frame = rays_per_frame};
    p.tiles = gpu_host_memory(g, tile_count(&p), sizeof *p.tiles);
    if (frames > 1)
        p.first_visibility = texture_create(g, GL_RG32UI, sums->color.width, sums->color.height);
    return p;
}

void adaptive_end(adaptive_sampler *p)
{
    free(p->tiles);
}

static tile_list list_tiles(gpu *g, const adaptive_sampler *p, bool active)
{
    uint32_t *marks = gpu_host_memory(g, tile_count(p), sizeof *marks);
    for (size_t i = 0; marks && i < tile_count(p); i++)
        marks[i] = p->tiles[i].active == active;
    tile_list list = tiles_marked(g, p->sums->color.width, p->sums->color.height, marks);
    free(marks);
    return list;
}

/* Runs the current program over the tiles that are active, or the others. The caller frees the marks that it leaves. */
static uint32_t *mark_tiles(gpu *g, const adaptive_sampler *p, bool active)
{
    texture_mark mark = textures_mark(g);
    tile_list list = list_tiles(g, p, active);
    uint32_t *marks = tiles_dispatch_marking(g, &list);
    textures_release(g, mark);
    return marks;
}

static void find_details(gpu *g, adaptive_sampler *p)
{
    program_use(g, "contrast", p->sums->cover.id ? "TRANSLUCENT" : "", NULL);
    accumulation_bind(g, p->sums);
    uniform_number(g, "tolerance", 0.12 / sqrt(p->frames));
    uint32_t *detailed = mark_tiles(g, p, true), *glossy = tile_marks_of_light(g, p->sums->albedo);
    for (size_t i = 0; glossy && detailed && i < tile_count(p); i++) {
        tile_progress *b = &p->tiles[i];
        b->detailed = b->detailed || detailed[i];
        b->converged = b->active && !b->detailed && !glossy[i];
        b->active = b->active && !b->converged;
    }
    free(detailed);
    free(glossy);
}

/* The caller frees the marks. */
static uint32_t *find_unconverged(gpu *g, const accumulation *sums, int rays_so_far, int rays_in_all)
{
    texture_mark mark = textures_mark(g);
    texture marked = tile_texture_create(g, GL_RGBA8, sums->light.width, sums->light.height);
    program_use(g, "convergence", NULL);
    accumulation_bind(g, sums);
    uniform_pair(g, "picture_size", sums->light.width, sums->light.height);
    uniform_number(g, "rays_so_far", rays_so_far);
    /* It tightens as fast as noise falls, so more rays always give a better picture. */
    uniform_number(g, "tolerance", 0.07 / sqrt(rays_in_all));
    uniform_texture(g, "out_marks", marked);
    program_dispatch(g, marked.width, marked.height);
    uint32_t *marks = texture_read(g, marked, GL_UNSIGNED_BYTE);
    textures_release(g, mark);
    return marks;
}

static void test_convergence(gpu *g, adaptive_sampler *p, int done)
{
    uint32_t *noisy = find_unconverged(g, p->sums, done * p->rays_per_frame, p->frames * p->rays_per_frame);
    for (size_t i = 0; noisy && i < tile_count(p); i++) {
        tile_progress *b = &p->tiles[i];
        b->converged = b->converged || !noisy[i];
        b->active = b->active && (b->detailed || !b->converged);
    }
    free(noisy);
}

static void reactivate(gpu *g, adaptive_sampler *p, int index, const view *v, const raster_target *drawn,
                       texture planes)
{
    program_use(g, "reactivate", index == 0 ? "FIRST" : "", NULL);
    uniform_texture(g, "visibility", drawn->color);
    uniform_texture(g, "depths", drawn->depth);
    uniform_texture(g, "first_visibility", p->first_visibility);
    uniform_texture(g, "planes", planes);
    uniform_pair(g, "shift", v->jitter.x - p->jitter.x, v->jitter.y - p->jitter.y);
    uint32_t *changed = mark_tiles(g, p, false);
    for (size_t i = 0; changed && i < tile_count(p); i++)
        if (changed[i])
            p->tiles[i] = (tile_progress){p->tiles[i].frames, p->tiles[i].ray_frames, true, .detailed = index > 0};
    free(changed);
    if (index == 0 && p->frames > 1)
        texture_copy(g, drawn->color, p->first_visibility);
    p->jitter = v->jitter;
}

/* A reactivated tile first scales its sums up to the frames that it missed. */
static void count_frame(gpu *g, adaptive_sampler *p, int index)
{
    state_row *rows = gpu_host_memory(g, tile_count(p), sizeof *rows);
    for (size_t i = 0; rows && i < tile_count(p); i++) {
        tile_progress *b = &p->tiles[i];
        bool sends_rays = b->active && !b->converged;
        float kept = b->frames > 0 ? (float)index / (float)b->frames : 0;
        b->frames = b->active ? index + 1 : b->frames;
        b->ray_frames += sends_rays;
        rows[i] = (state_row){sends_rays, kept, (float)b->frames, (float)b->ray_frames};
    }
    texture states = p->sums->states;
    if (gpu_ok(g))
        glTextureSubImage2D(states.id, 0, 0, 0, states.width, states.height, GL_RGBA, GL_FLOAT, rows);
    free(rows);
}

tile_list adaptive_frame(gpu *g, adaptive_sampler *p, int index, const view *v, const raster_target *drawn,
                         const gbuffer *surfaces)
{
    int trial = p->frames < 8 ? 2 : p->frames / 4;
    if (index == trial / 2)
        find_details(g, p);
    if (index == trial)
        test_convergence(g, p, trial);
    reactivate(g, p, index, v, drawn, surfaces->planes);
    count_frame(g, p, index);
    return list_tiles(g, p, true);
}
