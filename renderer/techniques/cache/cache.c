#include "techniques/cache/cache.h"

#include <stdlib.h>

#include "tables/lights.h"

/* In the first rounds light runs the whole length of each path, which gathers many bounces quickly. In the last it goes
 * only from cell to cell, which averages the noise away. */
enum { ROUNDS = 9, HEAD_START_ROUNDS = 3, SMOOTHING_ROUNDS = 3 };

enum { PATHS_FOR_A_POINT = 4096, MOST_POINT_PATHS = 1 << 15 };
static const float POINT_CELL_ANGLE = 0.12F;

typedef struct {
    irradiance_cache cache;
    texture vertices, sums;
    int columns, rows; /* of paths */
} training;

static training training_begin(gpu *g, irradiance_cache cache, int columns, int rows, uint32_t seed)
{
    int slot_rows = 32;
    while (slot_rows * CACHE_ROW_SLOTS < 2 * columns * rows)
        slot_rows *= 2;
    cache.keys = texture_create_zeroed(g, GL_R32UI, CACHE_ROW_SLOTS, slot_rows);
    cache.direct = texture_create_zeroed(g, GL_RGBA32F, CACHE_ROW_SLOTS, slot_rows);
    cache.indirect = texture_create_zeroed(g, GL_RGBA32F, CACHE_ROW_SLOTS, slot_rows);
    /* No wall of a tidy scene should lie on the border between cells. */
    for (int i = 0; i < 3; i++)
        cache.shift.raw[i] = (float)fmod(0.31 + 0.17 * i + (double)seed * sqrt((double[]){2, 3, 5}[i]), 1);
    return (training){cache, .columns = columns, .rows = rows};
}

static void use_solver(gpu *g, const training *t, const char *program)
{
    program_use(g, program, NULL);
    irradiance_cache_bind(g, &t->cache);
    uniform_texture(g, "vertices", t->vertices);
    uniform_texture(g, "sums", t->sums);
}

/* Sets each cell's direct or indirect light to the mean of its samples. Fixed-point sums come out the same in any
 * order, and each round finds the scale for the next, so the first yields only that. */
static void solve_round(gpu *g, const training *t, bool direct, int round, bool whole_paths)
{
    use_solver(g, t, "cache_splat");
    uniform_number(g, "of_direct", direct);
    uniform_number(g, "whole_paths", whole_paths);
    uniform_number(g, "head_start", whole_paths && round <= HEAD_START_ROUNDS ? 16 : 1e-3);
    program_dispatch(g, t->columns, t->rows);
    use_solver(g, t, "cache_resolve");
    uniform_number(g, "first", round == 0);
    uniform_number(g, "of_direct", direct);
    program_dispatch(g, t->cache.keys.width, t->cache.keys.height);
}

static texture eyes_upload(gpu *g, const vec4s *eyes, int count)
{
    texture table = texture_create_table(g, GL_RGBA32F, (size_t)count + 1, NULL);
    texture_fill_table(g, table, 0, (size_t)count, eyes);
    texture_fill_table(g, table, (size_t)count, 1, &(vec4s){{0}});
    return table;
}

static void find_typical_light(gpu *g, const irradiance_cache *cache)
{
    program_use(g, "cache_typical", NULL);
    irradiance_cache_bind(g, cache);
    uniform_pair(g, "size", cache->indirect.width, cache->indirect.height);
    uniform_texture(g, "out_eyes", cache->eyes);
    program_run(g, 1, 1);
}

void cache_receive_typical(gpu *g, readback *eyes, irradiance_cache *cache)
{
    vec4s *texels = readback_end(g, eyes);
    cache->typical = texels ? texels[cache->eye_count].x : 0;
    free(texels);
}

/* With no view, the paths start from the cache's eyes. */
static irradiance_cache train(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const quality *q, const view *v,
                              training t, int rounds)
{
    texture_mark mark = textures_mark(g);
    t.vertices = texture_create(g, GL_RGBA32UI, CACHE_VERTEX_TEXELS * t.columns, CACHE_PATH_VERTICES * t.rows);
    t.sums = texture_create_zeroed(g, GL_R32UI, CACHE_SUMS * CACHE_ROW_SLOTS, t.cache.keys.height);
    view seen = v ? view_of(v->camera, t.columns, t.rows) : view_of((camera){0}, 1, 1);
    ray_batch rays = {&(gbuffer){0},   .quality = q, .diffuse = true, .sampled_emitters = true,
                      .seed = q->seed, .count = 1,   .baking = !v};
    world_paths_use(g, "cache_paths", s->emitters.count > 0 ? "EMITTERS" : "", s, shadows, &t.cache, &rays);
    view_bind(g, &seen);
    uniform_number(g, "near", seen.camera.near);
    uniform_texture(g, "out_vertices", t.vertices);
    program_dispatch(g, t.columns, t.rows);

    for (int round = 0; round < 2; round++)
        solve_round(g, &t, true, round, false);
    for (int round = 0; round <= rounds; round++) {
        solve_round(g, &t, false, round, rounds >= ROUNDS && round <= rounds - SMOOTHING_ROUNDS);
        if (round == HEAD_START_ROUNDS - 1 || round == rounds)
            find_typical_light(g, &t.cache);
    }
    textures_release(g, mark);
    return t.cache;
}

irradiance_cache cache_for_view(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const quality *q, const view *v)
{
    const camera *c = &v->camera;
    float cell = (float)q->cache_cell * 2 * sqrtf(c->half_width * c->half_height), radius = camera_corner_radius(c);
    irradiance_cache cache = {.eyes = eyes_upload(g, (vec4s[]){glms_vec4(c->position, 0)}, 1),
                              .eye_count = 1,
                              .growth = c->orthographic ? (vec4s){{cell, 0, radius, 0}}
                                                        : (vec4s){{0, fminf(cell, POINT_CELL_ANGLE), 0, radius}},
                              .axis = glms_vec4(c->forward, c->panorama ? 0 : 1)};
    int columns = (int)glm_clamp(sqrtf((float)q->cache_paths * (float)v->width / (float)v->height),
                                 256.0F * (float)q->cache_paths / (1 << 19) + 1, 2048);
    return train(g, s, shadows, q, v,
                 training_begin(g, cache, columns, q->cache_paths / columns + 1, q->seed + q->frame), ROUNDS);
}

irradiance_cache cache_for_points(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const quality *q,
                                  const vec4s *points, int count, int bounces)
{
    irradiance_cache cache = {
        .eyes = eyes_upload(g, points, count), .eye_count = count, .growth = {{0, POINT_CELL_ANGLE}}};
    int paths = count * PATHS_FOR_A_POINT < MOST_POINT_PATHS ? count * PATHS_FOR_A_POINT : MOST_POINT_PATHS;
    return train(g, s, shadows, q, NULL, training_begin(g, cache, 128, paths / 128, 0), bounces);
}
