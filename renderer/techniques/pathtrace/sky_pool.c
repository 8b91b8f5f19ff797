#include "techniques/pathtrace/sky_pool.h"

#include <stdlib.h>

#include "gpu/program.h"
#include "tables/paths.h"

enum { CANDIDATES = SKY_CANDIDATE_SIDE * SKY_CANDIDATE_SIDE };

typedef struct {
    vec3s direction;
    float density; /* of the map's distribution */
    vec3s diffuse;
    float solid_angle; /* that it would stand for alone */
    vec3s specular;
    float worth;
} sky_point;
_Static_assert(TEXELS(sky_point) == SKY_POINT_TEXELS, "a point is whole texels");

/* The caller frees them. */
static sky_point *candidates_draw(gpu *g, const gpu_scene *s, uint32_t seed, int span)
{
    texture_mark mark = textures_mark(g);
    texture points = texture_create(g, GL_RGBA32F, SKY_CANDIDATE_SIDE * SKY_POINT_TEXELS, SKY_CANDIDATE_SIDE);
    program_use(g, "reference_sky", environment_is_split(&s->environment) ? "SKIES_APART" : "", NULL);
    gpu_scene_bind(g, s);
    uniform_number(g, "seed", seed);
    uniform_number(g, "span", span);
    uniform_texture(g, "out_points", points);
    program_dispatch(g, SKY_CANDIDATE_SIDE, SKY_CANDIDATE_SIDE);
    sky_point *candidates = texture_read(g, points, GL_FLOAT);
    textures_release(g, mark);
    return candidates;
}

/* Systematic resampling, which keeps their order. `offset` is from 0 to 1. */
static void resample(const sky_point *candidates, double offset, sky_point *kept)
{
    double total = 0, so_far = candidates[0].worth;
    for (int i = 0; i < CANDIDATES; i++)
        total += candidates[i].worth;
    for (int i = 0, at = 0; i < SKY_POOL_POINTS; i++) {
        while (at < CANDIDATES - 1 && so_far <= total * (i + offset) / SKY_POOL_POINTS)
            so_far += candidates[++at].worth;
        kept[i] = candidates[at];
        kept[i].solid_angle *= kept[i].worth > 0 ? (float)(total / CANDIDATES / kept[i].worth) : 0;
    }
}

void sky_pool_fill(gpu *g, const gpu_scene *s, uint32_t seed, int span, texture pool)
{
    sky_point *candidates = candidates_draw(g, s, seed, span);
    sky_point *kept = gpu_host_memory(g, SKY_POOL_POINTS, sizeof *kept);
    if (candidates && kept) {
        resample(candidates, fmod(0.5 + 0.6180339887 * ((double)seed + span), 1), kept);
        texture_fill_table(g, pool, 0, SKY_POOL_POINTS * TEXELS(sky_point), kept);
    }
    free(kept);
    free(candidates);
}
