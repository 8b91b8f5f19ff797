#include "scene/accel/light_cells.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKETS_PER_LIGHT = 8, FEWEST_BUCKETS = 1 << 14, MOST_BUCKETS = 1 << 24, MOST_CELLS_OF_A_LIGHT = 4 * 4 * 4 };

/* Within so many cells of the origin, a shader's floats place a point to well within the margin, in cells. */
static const float FARTHEST_CELL = 1 << 17;
static const double MARGIN = 1.0 / 32;

typedef struct {
    size_t lights;
    float cell;
} level_needs;

static size_t exponent_of(const light_source *l)
{
    uint32_t bits;
    memcpy(&bits, &l->inverse_reach, sizeof bits);
    return bits >> 23 & 0xff;
}

static light_level level_for(level_needs needs, size_t first_bucket)
{
    uint32_t buckets = isinf(needs.cell) ? 1 : FEWEST_BUCKETS;
    while (buckets > 1 && buckets < MOST_BUCKETS && buckets < BUCKETS_PER_LIGHT * needs.lights)
        buckets *= 2;
    return (light_level){1 / needs.cell, (uint32_t)first_bucket, buckets - 1, 0};
}

static void plan_levels(const light_source *lights, size_t count, light_cells *cells, light_level *by_exponent)
{
    level_needs needs[MAX_LIGHT_LEVELS] = {0};
    for (size_t i = 0; i < count; i++) {
        const light_source *l = &lights[i];
        level_needs *level = &needs[exponent_of(l)];
        float reach = l->inverse_reach > 0 ? 1 / l->inverse_reach : INFINITY;
        level->cell = fmaxf(level->cell, fmaxf(reach, glms_vec3_max(glms_vec3_abs(l->position)) / FARTHEST_CELL));
        level->lights++;
    }
    for (size_t i = 0; i < MAX_LIGHT_LEVELS; i++) {
        if (needs[i].lights == 0)
            continue;
        by_exponent[i] = cells->levels[cells->level_count++] = level_for(needs[i], cells->bucket_count);
        cells->bucket_count += by_exponent[i].bucket_mask + 1;
    }
}

/* As light_bucket() in the shader. Cells fewer than four apart differ in their low six bits, so no bucket lists a light
 * twice. */
static uint32_t bucket_of(const light_level *level, uint32_t x, uint32_t y, uint32_t z)
{
    uint32_t mixed = (x >> 2) * 0x9e3779b1U + (y >> 2) * 0x85ebca6bU + (z >> 2) * 0xc2b2ae35U;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6dU;
    uint32_t within = (x & 3) | (y & 3) << 2 | (z & 3) << 4;
    return level->first_bucket + (((mixed >> 14 << 6) | within) & level->bucket_mask);
}

static double squared_gap(double centre, int cell)
{
    double gap = centre < cell ? cell - centre : centre > cell + 1 ? centre - (cell + 1) : 0;
    return gap * gap;
}

/* Lists the buckets of the cells that a light's sphere touches, and returns their number. */
static size_t buckets_reached(const light_level *level, const light_source *l, uint32_t *buckets)
{
    if (level->bucket_mask == 0) {
        buckets[0] = level->first_bucket;
        return 1;
    }
    double scale = level->cells_per_metre, radius = scale / l->inverse_reach + MARGIN, centre[3];
    int low[3], high[3];
    for (int i = 0; i < 3; i++) {
        centre[i] = l->position.raw[i] * scale;
        low[i] = (int)floor(centre[i] - radius);
        high[i] = (int)floor(centre[i] + radius);
    }
    size_t count = 0;
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++) {
            double left = radius * radius - squared_gap(centre[2], z) - squared_gap(centre[1], y);
            for (int x = low[0]; x <= high[0]; x++)
                if (squared_gap(centre[0], x) <= left)
                    buckets[count++] = bucket_of(level, (uint32_t)x, (uint32_t)y, (uint32_t)z);
        }
    return count;
}

/* Turns each bucket's count in `starts` into its end. */
static void add_up_counts(light_cells *cells)
{
    for (size_t i = 0; i < cells->level_count; i++) {
        light_level *level = &cells->levels[i];
        uint32_t *counts = &cells->starts[level->first_bucket];
        for (size_t k = 0; k <= level->bucket_mask; k++) {
            level->longest = counts[k] > level->longest ? counts[k] : level->longest;
            cells->entry_count += counts[k];
            counts[k] = (uint32_t)cells->entry_count;
        }
    }
    cells->starts[cells->bucket_count] = (uint32_t)cells->entry_count;
}

bool light_cells_build(const light_source *lights, size_t count, light_cells *out)
{
    *out = (light_cells){0};
    light_level by_exponent[MAX_LIGHT_LEVELS] = {0};
    uint32_t buckets[MOST_CELLS_OF_A_LIGHT];
    plan_levels(lights, count, out, by_exponent);
    out->starts = out->bucket_count < INT32_MAX ? calloc(out->bucket_count + 1, sizeof *out->starts) : NULL;
    if (!out->starts)
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t k = buckets_reached(&by_exponent[exponent_of(&lights[i])], &lights[i], buckets); k-- > 0;)
            out->starts[buckets[k]]++;
    add_up_counts(out);
    out->entries = out->entry_count < INT32_MAX ? calloc(out->entry_count + 1, sizeof *out->entries) : NULL;
    if (!out->entries)
        return false;
    for (size_t i = count; i-- > 0;)
        for (size_t k = buckets_reached(&by_exponent[exponent_of(&lights[i])], &lights[i], buckets); k-- > 0;)
            out->entries[--out->starts[buckets[k]]] = (uint32_t)i;
    return true;
}

void light_cells_release(light_cells *cells)
{
    free(cells->starts);
    free(cells->entries);
    *cells = (light_cells){0};
}
