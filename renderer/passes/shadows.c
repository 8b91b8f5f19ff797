#include "passes/shadows.h"

#include <stdlib.h>

#include "passes/shadow_views.h"

/* The atlas is a Z-order run of square cells. A cube's face takes one and a fitted view four. With many lights the
 * cells shrink, so that none loses its shadow. */
enum { LARGEST_CELL = 1024, LARGEST_ATLAS = 8192, FILTER_MARGIN = 5 };

/* As light_visibility() in shaders/lib/lights.glsl reads it. The table starts with one texel for each light. */
typedef struct {
    mat4s rows;
    vec4s square, texel;
} view_row;

typedef struct {
    int cell;
    size_t next_large, next_small;
} atlas_layout;

static int every_other_bit(size_t bits)
{
    int packed = 0;
    for (int i = 0; bits; i++, bits >>= 2)
        packed |= (int)(bits & 1) << i;
    return packed;
}

static region atlas_take(atlas_layout *layout, bool large)
{
    size_t *next = large ? &layout->next_large : &layout->next_small;
    int side = large ? 2 * layout->cell : layout->cell;
    region square = {every_other_bit(*next) * layout->cell, every_other_bit(*next >> 1) * layout->cell, side, side};
    *next += large ? 4 : 1;
    return square;
}

static texture atlas_create(gpu *g, size_t cells, int *cell)
{
    int columns = 1, rows = 1;
    while ((size_t)columns * rows < cells)
        *(columns == rows ? &columns : &rows) *= 2;
    *cell = cells == 0 ? 1 : LARGEST_ATLAS / columns < LARGEST_CELL ? LARGEST_ATLAS / columns : LARGEST_CELL;
    if (gpu_ok(g) && cells > 0 && *cell < 4 * FILTER_MARGIN)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/lights",
                        "too many lights cast shadows: set `shadows` to false on some");
    return texture_create(g, GL_DEPTH_COMPONENT32F, columns * *cell, rows * *cell);
}

static view_row draw_view(const job *j, const raster_target *target, camera c, region square, selection casters)
{
    float side = (float)square.width, widen = side / (side - 2 * FILTER_MARGIN);
    c.half_width *= widen;
    c.half_height *= widen;
    view v = {.camera = c, .width = square.width, .height = square.height};
    raster_draw(j, target, &v, square.x, square.y, casters);

    vec4s bounds = {{(float)square.x, (float)square.y, (float)square.x + side, (float)square.y + side}};
    mat4s to_atlas = glms_mat4_mul(glms_translate_make((vec3s){{bounds.x, bounds.y, 0}}), view_screen_matrix(&v));
    return (view_row){.rows = glms_mat4_transpose(to_atlas),
                      .square = bounds,
                      .texel = {{2 * fmaxf(c.half_width, c.half_height) / side}}};
}

static shadow_maps draw_views(const job *j, const shadow_views *chosen, selection casters)
{
    gpu *g = j->gpu;
    size_t large = 0, small = 0, next = j->lights.count;
    for (size_t i = 0; i < j->lights.count; i++) {
        large += (size_t)chosen[i].fitted;
        small += chosen[i].cube ? 6 : 0;
    }
    atlas_layout layout = {.next_small = 4 * large};
    shadow_maps maps = {.atlas = atlas_create(g, 4 * large + small, &layout.cell),
                        .table = texture_create_table(g, GL_RGBA32F, next + TEXELS(view_row) * (large + small), NULL)};
    raster_target target = {.mode = RASTER_DEPTH, .depth = maps.atlas};
    raster_begin(j, &target);
    for (size_t i = 0; i < j->lights.count && gpu_ok(g); i++) {
        const shadow_views *views = &chosen[i];
        vec4s head = {{(float)next, (float)views->fitted, views->cube}};
        texture_fill_table(g, maps.table, i, 1, &head);
        for (int k = 0; k < views->fitted + (views->cube ? 6 : 0); k++, next += TEXELS(view_row)) {
            view_row row = draw_view(j, &target, views->cameras[k], atlas_take(&layout, k < views->fitted), casters);
            texture_fill_table(g, maps.table, next, TEXELS(row), &row);
        }
    }
    return maps;
}

shadow_maps shadows_draw(const job *j, unsigned left_out)
{
    selection casters = {.with = INSTANCE_CASTS_SHADOW, .without = left_out};
    shadow_views *chosen = gpu_host_memory(j->gpu, j->lights.count, sizeof *chosen);
    if (!chosen)
        return (shadow_maps){0};
    for (size_t i = 0; i < j->lights.count; i++)
        chosen[i] = shadow_views_choose(&j->world, &j->lights.all[i], casters);
    shadow_maps maps = draw_views(j, chosen, casters);
    free(chosen);
    return maps;
}
