#include "techniques/accumulation/adaptive.h"

#include <stdlib.h>

struct block_pace {
    int frames, ray_frames; /* that its sums stand for */
    bool awake;
    bool detailed; /* it has edges, so it never sleeps */
    bool settled;  /* it needs no more reflection rays */
};

/* As block_state() in shaders/resources/tile_states.glsl reads it. */
typedef struct {
    float sends_rays, kept, frames, ray_frames;
} state_row;

static size_t block_count(const pace *p)
{
    return (size_t)p->sums->states.width * p->sums->states.height;
}

pace pace_begin(gpu *g, const frame_sums *sums, int frames, int rays_per_frame)
{
    pace p = {.sums = sums, .frames = frames, .rays_per_frame = rays_per_frame};
    p.blocks = gpu_host_memory(g, block_count(&p), sizeof *p.blocks);
    if (frames > 1)
        p.first_visibility = texture_create(g, GL_RG32UI, sums->color.width, sums->color.height);
    return p;
}

void pace_end(pace *p)
{
    free(p->blocks);
}

static block_list list_blocks(gpu *g, const pace *p, bool awake)
{
    uint32_t *marks = gpu_host_memory(g, block_count(p), sizeof *marks);
    for (size_t i = 0; marks && i < block_count(p); i++)
        marks[i] = p->blocks[i].awake == awake;
    block_list list = blocks_marked(g, p->sums->color.width, p->sums->color.height, marks);
    free(marks);
    return list;
}

/* Runs the current program over the blocks that are awake or asleep. The caller frees the marks that it leaves. */
static uint32_t *mark_blocks(gpu *g, const pace *p, bool awake)
{
    texture_mark mark = textures_mark(g);
    block_list list = list_blocks(g, p, awake);
    uint32_t *marks = blocks_dispatch_marking(g, &list);
    textures_release(g, mark);
    return marks;
}

static void find_details(gpu *g, pace *p)
{
    program_use(g, "contrast", p->sums->cover.id ? "SHEER" : "", NULL);
    frame_sums_bind(g, p->sums);
    uniform_number(g, "tolerance", 0.12 / sqrt(p->frames));
    uint32_t *detailed = mark_blocks(g, p, true), *glossy = block_marks_of_light(g, p->sums->albedo);
    for (size_t i = 0; glossy && detailed && i < block_count(p); i++) {
        block_pace *b = &p->blocks[i];
        b->detailed = b->detailed || detailed[i];
        b->settled = b->awake && !b->detailed && !glossy[i];
        b->awake = b->awake && !b->settled;
    }
    free(detailed);
    free(glossy);
}

static void settle(gpu *g, pace *p, int done)
{
    uint32_t *noisy = frame_sums_find_noise(g, p->sums, done * p->rays_per_frame, p->frames * p->rays_per_frame);
    for (size_t i = 0; noisy && i < block_count(p); i++) {
        block_pace *b = &p->blocks[i];
        b->settled = b->settled || !noisy[i];
        b->awake = b->awake && (b->detailed || !b->settled);
    }
    free(noisy);
}

static void wake(gpu *g, pace *p, int index, const view *v, const raster_target *drawn, texture planes)
{
    program_use(g, "reactivate", index == 0 ? "FIRST" : "", NULL);
    uniform_texture(g, "visibility", drawn->color);
    uniform_texture(g, "depths", drawn->depth);
    uniform_texture(g, "first_visibility", p->first_visibility);
    uniform_texture(g, "planes", planes);
    uniform_pair(g, "shift", v->jitter.x - p->jitter.x, v->jitter.y - p->jitter.y);
    uint32_t *changed = mark_blocks(g, p, false);
    for (size_t i = 0; changed && i < block_count(p); i++)
        if (changed[i])
            p->blocks[i] = (block_pace){p->blocks[i].frames, p->blocks[i].ray_frames, true, .detailed = index > 0};
    free(changed);
    if (index == 0 && p->frames > 1)
        texture_copy(g, drawn->color, p->first_visibility);
    p->jitter = v->jitter;
}

/* A block that wakes first scales its sums up to the frames that it slept through. */
static void count_frame(gpu *g, pace *p, int index)
{
    state_row *rows = gpu_host_memory(g, block_count(p), sizeof *rows);
    for (size_t i = 0; rows && i < block_count(p); i++) {
        block_pace *b = &p->blocks[i];
        bool sends_rays = b->awake && !b->settled;
        float kept = b->frames > 0 ? (float)index / (float)b->frames : 0;
        b->frames = b->awake ? index + 1 : b->frames;
        b->ray_frames += sends_rays;
        rows[i] = (state_row){sends_rays, kept, (float)b->frames, (float)b->ray_frames};
    }
    texture states = p->sums->states;
    if (gpu_ok(g))
        glTextureSubImage2D(states.id, 0, 0, 0, states.width, states.height, GL_RGBA, GL_FLOAT, rows);
    free(rows);
}

block_list pace_frame(gpu *g, pace *p, int index, const view *v, const raster_target *drawn,
                      const surface_buffer *surfaces)
{
    int trial = p->frames < 8 ? 2 : p->frames / 4;
    if (index == trial / 2)
        find_details(g, p);
    if (index == trial)
        settle(g, p, trial);
    wake(g, p, index, v, drawn, surfaces->planes);
    count_frame(g, p, index);
    return list_blocks(g, p, true);
}
