#include "passes/shadows.h"

#include <stdlib.h>

#include "passes/shadow_views.h"

/* The atlas is a Z-order run of square cells. A cube's face takes one and a fitted view four. With many lights the
 * cells shrink, so that none loses its shadow. */
enum { LARGEST_CELL = 1024, LARGEST_ATLAS = 8192, FILTER_MARGIN = 5 };

/* As shadow_view() in shaders/lib/shadows.glsl reads it. The table starts with one texel for each light. */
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
    view v = view_of(c, square.width, square.height);
    raster_draw(j, target, &v, square.x, square.y, casters);

    vec4s bounds = {{(float)square.x, (float)square.y, (float)square.x + side, (float)square.y + side}};
    mat4s to_atlas = glms_mat4_mul(glms_translate_make((vec3s){{bounds.x, bounds.y, 0}}), view_screen_matrix(&v));
    return (view_row){
        .rows = glms_mat4_transpose(to_atlas),
        .square = bounds,
        .texel = {{2 * fmaxf(c.half_width, c.half_height) / side, c.orthographic ? -1 / view_depth(&v).y : 0}}};
}

static void draw_views(const job *j, const shadow_views *chosen, atlas_layout layout, const raster_target *target,
                       selection casters, texture table)
{
    size_t next = j->lights.count;
    raster_begin(j, target);
    for (size_t i = 0; i < j->lights.count && gpu_ok(j->gpu); i++) {
        const shadow_views *views = &chosen[i];
        vec4s head = {{(float)next, (float)views->fitted, views->cube}};
        texture_fill_table(j->gpu, table, i, 1, &head);
        for (int k = 0; k < views->fitted + (views->cube ? 6 : 0); k++, next += TEXELS(view_row)) {
            view_row row = draw_view(j, target, views->cameras[k], atlas_take(&layout, k < views->fitted), casters);
            texture_fill_table(j->gpu, table, next, TEXELS(row), &row);
        }
    }
}

static shadow_maps draw_atlas(const job *j, const shadow_views *chosen, selection casters)
{
    gpu *g = j->gpu;
    size_t large = 0, small = 0;
    for (size_t i = 0; i < j->lights.count; i++) {
        large += (size_t)chosen[i].fitted;
        small += chosen[i].cube ? 6 : 0;
    }
    atlas_layout layout = {.next_small = 4 * large};
    selection opaque = {.with = casters.with | INSTANCE_OPAQUE, .without = casters.without},
              blended = {.with = casters.with | INSTANCE_BLENDED, .without = casters.without};
    shadow_maps maps = {
        .atlas = atlas_create(g, 4 * large + small, &layout.cell),
        .table = texture_create_table(g, GL_RGBA32F, j->lights.count + TEXELS(view_row) * (large + small), NULL),
        .veiled = selection_any(blended, &j->world)};
    draw_views(j, chosen, layout, &(raster_target){.mode = RASTER_DEPTH, .depth = maps.atlas}, opaque, maps.table);
    if (maps.veiled) {
        maps.veil_depth = texture_create(g, GL_R32F, maps.atlas.width, maps.atlas.height);
        maps.veil_clearness = texture_create(g, GL_R16, maps.atlas.width, maps.atlas.height);
        raster_target veils = {RASTER_VEILS, maps.atlas, maps.veil_depth, maps.veil_clearness};
        draw_views(j, chosen, layout, &veils, blended, maps.table);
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
    shadow_maps maps = draw_atlas(j, chosen, casters);
    free(chosen);
    return maps;
}
