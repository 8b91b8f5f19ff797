#include "gpu_scene/screens.h"

#include <stb_image_resize.h>
#include <stdlib.h>

#include "assets/image/mipmaps.h"
#include "scene/screen_pictures.h"

/* As screen_fetch() in shaders/gpu_scene/screens.glsl reads it. */
typedef struct {
    vec4s centre, right, up;
    uint32_t first_level, level_count, emitter_samples, mask_level;
    vec2s region;
    uint32_t uv_samples, unused;
    vec4s mask_ends;
} screen_row;

typedef struct {
    uint32_t first, width, height, unused;
} level_row;

/* A picture in the tables. Screens that show the same one share it. */
typedef struct {
    const hdr_image *pixels;
    uint32_t first_level, level_count;
} placed_picture;

typedef struct {
    placed_picture *pictures;
    level_row *levels;
    size_t picture_count, level_count, texel_count;
} layout;

void frames_hash(const job *j, hasher *hash)
{
    hasher_add(hash, j->world.origin, sizeof j->world.origin);
    for (size_t i = 0; i < j->world.screen_count && gpu_ok(j->gpu); i++) {
        const screen_spec *spec = j->world.screens[i].spec;
        digest keys[2] = {0};
        if (screen_frame_identify(j->decoded, spec, j->request->time, &keys[0], &j->gpu->error))
            screen_mask_identify(j->decoded, spec, &keys[1], &j->gpu->error);
        hasher_add(hash, keys, sizeof keys);
    }
}

static placed_picture place(layout *plan, const hdr_image *pixels)
{
    for (size_t i = 0; i < plan->picture_count; i++)
        if (plan->pictures[i].pixels == pixels)
            return plan->pictures[i];
    placed_picture placed = {pixels, (uint32_t)plan->level_count, 0};
    for (uint32_t width = (uint32_t)pixels->width, height = (uint32_t)pixels->height;;) {
        plan->levels[plan->level_count++] = (level_row){(uint32_t)plan->texel_count, width, height, 0};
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

static screen_row describe(const job *j, const screen *s, layout *plan)
{
    screen_frame frame;
    screen_mask mask;
    if (!screen_frame_load(j->decoded, s->spec, j->request->time, &frame, &j->gpu->error) ||
        !screen_mask_load(j->decoded, s->spec, &mask, &j->gpu->error))
        return (screen_row){0};
    uint32_t levels_start = (uint32_t)(TEXELS(screen_row) * j->world.screen_count);
    uint32_t samples = (uint32_t)s->spec->emitter_samples;
    placed_picture picture = place(plan, frame.pixels);
    vec2s shown = letterboxed(s->half_size, frame.aspect);
    return (screen_row){.centre = glms_vec4(s->centre, (float)s->spec->intensity),
                        .right = glms_vec4(s->axes.col[0], shown.x),
                        .up = glms_vec4(s->axes.col[1], shown.y),
                        .first_level = levels_start + picture.first_level,
                        .level_count = picture.level_count,
                        .emitter_samples = s->spec->diffuse_model == DIFFUSE_EMITTER_UV ? samples : 0,
                        .mask_level = levels_start + place(plan, mask.pixels).first_level,
                        .region = s->half_size,
                        .uv_samples = samples,
                        .mask_ends = {{mask.u_start, mask.u_end, mask.v_start, mask.v_end}}};
}

/* Each level has the mean of the one before, so a blurred screen gives as much light as a sharp one. */
static void upload_levels(job *j, const level_row *levels, placed_picture picture)
{
    const float *larger = picture.pixels->rgb;
    float *made = NULL;
    for (const level_row *to = levels; to < levels + picture.level_count && gpu_ok(j->gpu); to++) {
        size_t count = (size_t)to->width * to->height;
        if (to > levels) {
            float *smaller = gpu_host_memory(j->gpu, count, 3 * sizeof *smaller);
            if (smaller &&
                !stbir_resize_float_generic(larger, (int)to[-1].width, (int)to[-1].height, 0, smaller, (int)to->width,
                                            (int)to->height, 0, 3, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
                                            STBIR_FILTER_BOX, STBIR_COLORSPACE_LINEAR, NULL))
                glisk_error_set(&j->gpu->error, GLISK_ERROR_MEMORY, NULL, "out of memory for a screen's picture");
            free(made);
            larger = made = smaller;
        }
        texture_fill_table(j->gpu, j->frames.texels, to->first, count, larger);
    }
    free(made);
}

void frames_upload(job *j)
{
    gpu *g = j->gpu;
    size_t count = j->world.screen_count, levels_start = TEXELS(screen_row) * count;
    screen_row *rows = gpu_host_memory(g, count, sizeof *rows);
    layout plan = {.pictures = gpu_host_memory(g, 2 * count, sizeof *plan.pictures),
                   .levels = gpu_host_memory(g, 2 * count * MOST_MIP_LEVELS, sizeof *plan.levels)};
    for (size_t i = 0; i < count && gpu_ok(g); i++) {
        rows[i] = describe(j, &j->world.screens[i], &plan);
        if (gpu_ok(g) && plan.texel_count > j->limits->image_pixels)
            glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/screens",
                            "the screens' pictures, with their smaller copies, are past the limit `image_pixels`, "
                            "which is %llu",
                            (unsigned long long)j->limits->image_pixels);
    }
    j->frames.table = texture_create_table(g, GL_RGBA32UI, levels_start + plan.level_count, NULL);
    j->frames.texels = texture_create_table(g, GL_RGB32F, plan.texel_count, NULL);
    texture_fill_table(g, j->frames.table, 0, levels_start, rows);
    texture_fill_table(g, j->frames.table, levels_start, plan.level_count, plan.levels);
    for (size_t i = 0; i < plan.picture_count; i++)
        upload_levels(j, &plan.levels[plan.pictures[i].first_level], plan.pictures[i]);
    free(rows);
    free(plan.pictures);
    free(plan.levels);
}

const char *frames_macro(const job *j)
{
    return j->world.screen_count > 0 ? "SCREENS" : "";
}

void frames_bind(const job *j)
{
    uniform_texture(j->gpu, "screen_table", j->frames.table);
    uniform_texture(j->gpu, "frame_texels", j->frames.texels);
    uniform_number(j->gpu, "screen_count", (double)j->world.screen_count);
    uniform_number(j->gpu, "first_screen_id", (double)j->request->object_count + 1);
}
