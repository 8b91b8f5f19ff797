#include "gpu_scene/screens.h"

#include <stb_image_resize.h>
#include <stdlib.h>

#include "assets/image/mipmaps.h"
#include "gpu/program.h"
#include "gpu/row.h"
#include "scene/screen_pictures.h"
#include "tables/images.h"

ROW(screen_row, SCREEN_ROW);
ROW(level_row, LEVEL_ROW);

/* A picture in the tables. Screens that show the same one share it. */
typedef struct {
    const hdr_image *pixels;
    int first_level, level_count;
} placed_picture;

typedef struct {
    placed_picture *pictures;
    level_row *levels;
    size_t picture_count, level_count, texel_count;
} layout;

void screens_hash(gpu *g, const scene *world, asset_cache *decoded, double time, hasher *hash)
{
    hasher_add(hash, world->origin, sizeof world->origin);
    for (size_t i = 0; i < world->screen_count && gpu_ok(g); i++) {
        const screen_spec *spec = world->screens[i].spec;
        digest keys[2] = {0};
        if (screen_frame_identify(decoded, spec, time, &keys[0], &g->error))
            screen_mask_identify(decoded, spec, &keys[1], &g->error);
        hasher_add(hash, keys, sizeof keys);
    }
}

static placed_picture place(layout *plan, const hdr_image *pixels)
{
    for (size_t i = 0; i < plan->picture_count; i++)
        if (plan->pictures[i].pixels == pixels)
            return plan->pictures[i];
    placed_picture placed = {pixels, (int)plan->level_count, 0};
    for (int width = pixels->width, height = pixels->height;;) {
        plan->levels[plan->level_count++] = (level_row){(int)plan->texel_count, width, height, 0};
        plan->texel_count += (size_t)width * height;
        placed.level_count++;
        if (width == 1 && height == 1)
            return plan->pictures[plan->picture_count++] = placed;
        width = (width + 1) / 2;
        height = (height + 1) / 2;
    }
}

static vec2s letterboxed(vec2s region, double aspect)
{
    double excess = aspect * region.y / region.x;
    if (fabs(excess - 1) < 1e-5)
        return region;
    return excess > 1 ? (vec2s){{region.x, (float)(region.y / excess)}}
                      : (vec2s){{(float)(region.x * excess), region.y}};
}

static screen_row describe(gpu *g, const scene *world, asset_cache *decoded, double time, const screen *s, layout *plan)
{
    screen_frame frame;
    screen_mask mask;
    if (!screen_frame_load(decoded, s->spec, time, &frame, &g->error) ||
        !screen_mask_load(decoded, s->spec, &mask, &g->error))
        return (screen_row){0};
    int levels_start = (int)(TEXELS(screen_row) * world->screen_count);
    int samples = s->spec->emitter_samples;
    placed_picture picture = place(plan, frame.pixels);
    vec2s shown = letterboxed(s->half_size, frame.aspect);
    return (screen_row){.centre = s->centre,
                        .intensity = (float)s->spec->intensity,
                        .right = s->axes.col[0],
                        .half_width = shown.x,
                        .up = s->axes.col[1],
                        .half_height = shown.y,
                        .first_level = levels_start + picture.first_level,
                        .level_count = picture.level_count,
                        .emitter_samples = s->spec->diffuse_model == DIFFUSE_EMITTER_UV ? samples : 0,
                        .mask_level = levels_start + place(plan, mask.pixels).first_level,
                        .region = s->half_size,
                        .uv_samples = samples,
                        .mask_ends = {{mask.u_start, mask.u_end, mask.v_start, mask.v_end}}};
}

/* Each level has the mean of the one before, so a blurred screen gives as much light as a sharp one. */
static void upload_levels(gpu *g, texture texels, const level_row *levels, placed_picture picture)
{
    const float *larger = picture.pixels->rgb;
    float *made = NULL;
    for (const level_row *to = levels; to < levels + picture.level_count && gpu_ok(g); to++) {
        size_t count = (size_t)to->width * to->height;
        if (to > levels) {
            float *smaller = gpu_host_memory(g, count, 3 * sizeof *smaller);
            if (smaller && !stbir_resize_float_generic(larger, to[-1].width, to[-1].height, 0, smaller, to->width,
                                                       to->height, 0, 3, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
                                                       STBIR_FILTER_BOX, STBIR_COLORSPACE_LINEAR, NULL))
                glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory for a screen's picture");
            free(made);
            larger = made = smaller;
        }
        texture_fill_table(g, texels, to->first, count, larger);
    }
    free(made);
}

screen_tables screens_upload(gpu *g, const scene *world, asset_cache *decoded, double time, const glisk_limits *limits)
{
    size_t count = world->screen_count, levels_start = TEXELS(screen_row) * count;
    screen_row *rows = gpu_host_memory(g, count, sizeof *rows);
    layout plan = {.pictures = gpu_host_memory(g, 2 * count, sizeof *plan.pictures),
                   .levels = gpu_host_memory(g, 2 * count * MOST_MIP_LEVELS, sizeof *plan.levels)};
    for (size_t i = 0; i < count && gpu_ok(g); i++) {
        rows[i] = describe(g, world, decoded, time, &world->screens[i], &plan);
        if (gpu_ok(g) && plan.texel_count > limits->image_pixels)
            glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/screens",
                            "the screens' pictures, with their smaller copies, are past the limit `image_pixels`, "
                            "which is %llu",
                            (unsigned long long)limits->image_pixels);
    }
    screen_tables tables = {texture_create_table(g, GL_RGBA32UI, levels_start + plan.level_count, NULL),
                            texture_create_table(g, GL_RGB32F, plan.texel_count, NULL)};
    texture_fill_table(g, tables.table, 0, levels_start, rows);
    texture_fill_table(g, tables.table, levels_start, plan.level_count, plan.levels);
    for (size_t i = 0; i < plan.picture_count; i++)
        upload_levels(g, tables.texels, &plan.levels[plan.pictures[i].first_level], plan.pictures[i]);
    free(rows);
    free(plan.pictures);
    free(plan.levels);
    return tables;
}

const char *screens_macro(const scene *world)
{
    return world->screen_count > 0 ? "SCREENS" : "";
}

void screens_bind(gpu *g, const screen_tables *screens, const scene *world)
{
    uniform_texture(g, "screen_table", screens->table);
    uniform_texture(g, "screen_texels", screens->texels);
    uniform_number(g, "screen_count", (double)world->screen_count);
    uniform_number(g, "first_screen_id", (double)(world->object_count - world->screen_count) + 1);
}
