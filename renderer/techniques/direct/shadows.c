#include "techniques/direct/shadows.h"

#include <stdlib.h>

#include "gpu/row.h"
#include "tables/lights.h"
#include "techniques/direct/shadow_views.h"

/* The atlas is a Z-order run of square cells, the largest squares first. A cube's face takes one and a fitted view
 * four. With many lights the cells shrink, so that none loses its shadow, and a distant light's view takes more of
 * them. */
enum { LARGEST_CELL = 1024, LARGEST_ATLAS = 8192, FILTER_MARGIN = 5, SMALLEST_CELL = 32 };

/* Of the scene's size: how far the rasteriser may misplace a vast triangle in a view of small things. */
static const float ROUNDING = 6e-7F;

typedef enum { SQUARE_DISTANT, SQUARE_FITTED, SQUARE_FACE, SQUARE_KINDS } square_kind;

/* The table starts with one texel for each light, and an empty one for those of type `points`. */
ROW(view_row, SHADOW_VIEW_ROW);

typedef struct {
    int cell;
    int span[SQUARE_KINDS];    /* the cells along a square's side */
    size_t next[SQUARE_KINDS]; /* the first free cell */
    size_t cells;
} atlas_layout;

static int every_other_bit(size_t bits)
{
    int packed = 0;
    for (int i = 0; bits; i++, bits >>= 2)
        packed |= (int)(bits & 1) << i;
    return packed;
}

static square_kind kind_of_view(const shadow_views *views, int index)
{
    return index >= views->fitted ? SQUARE_FACE : views->distant ? SQUARE_DISTANT : SQUARE_FITTED;
}

static int count_views(const shadow_views *views)
{
    return views->fitted + (views->cube ? 6 : 0);
}

static region atlas_take(atlas_layout *layout, square_kind kind)
{
    size_t first = layout->next[kind];
    int span = layout->span[kind], side = span * layout->cell;
    layout->next[kind] += (size_t)span * span;
    return (region){every_other_bit(first) * layout->cell, every_other_bit(first >> 1) * layout->cell, side, side};
}

/* Distant lights may keep a quarter of the atlas, however many others there are. */
static atlas_layout atlas_plan(const size_t counts[SQUARE_KINDS], int cell)
{
    int distant = 2 * LARGEST_CELL;
    while (distant > 2 * cell && counts[SQUARE_DISTANT] * distant * distant > (size_t)LARGEST_ATLAS * LARGEST_ATLAS / 4)
        distant /= 2;
    atlas_layout layout = {.cell = cell, .span = {distant / cell, 2, 1}};
    for (int kind = 0; kind < SQUARE_KINDS; kind++) {
        layout.next[kind] = layout.cells;
        layout.cells += counts[kind] * layout.span[kind] * layout.span[kind];
    }
    return layout;
}

static atlas_layout atlas_fit(gpu *g, const size_t counts[SQUARE_KINDS])
{
    for (int cell = LARGEST_CELL; cell >= SMALLEST_CELL; cell /= 2) {
        atlas_layout layout = atlas_plan(counts, cell);
        size_t side = (size_t)(LARGEST_ATLAS / cell);
        if (layout.cells <= side * side)
            return layout;
    }
    if (gpu_ok(g))
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/lights",
                        "too many lights cast shadows: set `shadows` to false on some");
    return (atlas_layout){0};
}

static texture atlas_create(gpu *g, const atlas_layout *layout)
{
    int columns = 1, rows = 1, cell = layout->cells ? layout->cell : 1;
    while ((size_t)columns * rows < layout->cells)
        *(columns == rows ? &columns : &rows) *= 2;
    return texture_create(g, GL_DEPTH_COMPONENT32F, columns * cell, rows * cell);
}

static view_row draw_view(gpu *g, const gpu_scene *s, const raster_target *target, camera c, region square,
                          selection casters)
{
    float side = (float)square.width, widen = side / (side - 2 * FILTER_MARGIN);
    c.half_width *= widen;
    c.half_height *= widen;
    view v = view_of(c, square.width, square.height);
    raster_draw(g, s, target, &v, square.x, square.y, casters);

    vec4s bounds = {{(float)square.x, (float)square.y, (float)square.x + side, (float)square.y + side}};
    mat4s to_atlas = glms_mat4_mul(glms_translate_make((vec3s){{bounds.x, bounds.y, 0}}), view_screen_matrix(&v));
    mat4s to = glms_mat4_transpose(to_atlas);
    return (view_row){to.col[0],
                      to.col[1],
                      to.col[2],
                      to.col[3],
                      bounds,
                      2 * fmaxf(c.half_width, c.half_height) / side,
                      c.orthographic ? -1 / view_depth(&v).y : 0,
                      ROUNDING * bounds_radius(s->world->box)};
}

static void draw_views(gpu *g, const gpu_scene *s, const shadow_views *chosen, atlas_layout layout,
                       const raster_target *target, selection casters, texture table)
{
    uint32_t *room = gpu_host_memory(g, s->world->instance_count, sizeof *room);
    size_t next = s->lights.count + 1;
    raster_begin(g, s, target);
    for (size_t i = 0; i < s->lights.count && gpu_ok(g); i++) {
        const shadow_views *views = &chosen[i];
        selection reached = shadow_casters_of(s, &s->lights.all[i], casters, room);
        int head[4] = {(int)next, views->fitted, views->cube};
        texture_fill_table(g, table, i, 1, head);
        for (int k = 0; k < count_views(views); k++, next += TEXELS(view_row)) {
            region square = atlas_take(&layout, kind_of_view(views, k));
            view_row row = draw_view(g, s, target, views->cameras[k], square, reached);
            texture_fill_table(g, table, next, TEXELS(row), &row);
        }
    }
    texture_fill_table(g, table, s->lights.count, 1, &(vec4s){0});
    free(room);
}

static shadow_maps draw_atlas(gpu *g, const gpu_scene *s, const shadow_views *chosen, selection casters)
{
    size_t counts[SQUARE_KINDS] = {0}, views = 0;
    for (size_t i = 0; i < s->lights.count; i++)
        for (int k = 0; k < count_views(&chosen[i]); k++, views++)
            counts[kind_of_view(&chosen[i], k)]++;
    atlas_layout layout = atlas_fit(g, counts);
    selection opaque = {.with = casters.with | INSTANCE_OPAQUE, .without = casters.without},
              blended = {.with = casters.with | INSTANCE_BLENDED, .without = casters.without};
    shadow_maps maps = {.atlas = atlas_create(g, &layout),
                        .table =
                            texture_create_table(g, GL_RGBA32UI, s->lights.count + 1 + TEXELS(view_row) * views, NULL),
                        .translucent = selection_any(blended, s->world)};
    draw_views(g, s, chosen, layout, &(raster_target){.mode = RASTER_DEPTH, .depth = maps.atlas}, opaque, maps.table);
    if (maps.translucent) {
        maps.translucent_depth = texture_create(g, GL_R32F, maps.atlas.width, maps.atlas.height);
        maps.translucent_transmittance = texture_create(g, GL_R16, maps.atlas.width, maps.atlas.height);
        raster_target layer = {RASTER_TRANSMITTANCE, maps.atlas, maps.translucent_depth, maps.translucent_transmittance,
                               .samples = 1};
        draw_views(g, s, chosen, layout, &layer, blended, maps.table);
    }
    return maps;
}

shadow_maps shadows_draw(gpu *g, const gpu_scene *s, unsigned left_out)
{
    selection casters = {.with = INSTANCE_CASTS_SHADOW, .without = left_out};
    shadow_views *chosen = gpu_host_memory(g, s->lights.count, sizeof *chosen);
    uint32_t *room = gpu_host_memory(g, s->world->instance_count, sizeof *room);
    for (size_t i = 0; room && i < s->lights.count; i++) {
        const light *l = &s->lights.all[i];
        chosen[i] = shadow_views_choose(s->world, l, shadow_casters_of(s, l, casters, room));
    }
    shadow_maps maps = room ? draw_atlas(g, s, chosen, casters) : (shadow_maps){0};
    free(room);
    free(chosen);
    return maps;
}
