/* The falloff masks of the `emitter_uv` model: the built-in one, and the bounds of the pattern in any other. */
#include <math.h>
#include <stdlib.h>

#include "base/dvec3.h"
#include "scene/screen_pictures.h"

typedef struct {
    hdr_image pixels;
    screen_mask found;
} kept_mask;

/* The built-in mask's side, and its margins in texels: beside the screen, and before and after the pattern. */
enum { SIDE = 256, SIDE_MARGIN = 64, END_MARGIN = 16 };

/* Shares of a mask's brightest value: what counts as black, as the sharp line, and as the ends of that line. */
static const float BLACK = 1e-5F, LINE = 0.5F, LINE_END = 0.02F;

/* The form factor from a floor to a 2.4:1 screen that stands on it, in widths from the middle of the screen's foot. */
static double floor_share(double across, double before)
{
    double slant = hypot(before, 1 / 2.4), left = -0.5 - across, right = 0.5 - across;
    double foot = atan2(right, before) - atan2(left, before), top = atan2(right, slant) - atan2(left, slant);
    return (foot - before / slant * top) / (2 * M_PI);
}

static bool draw_built_in(kept_mask *mask)
{
    float *rgb = calloc((size_t)SIDE * SIDE, sizeof(float[3]));
    for (size_t row = END_MARGIN; rgb && row < SIDE - END_MARGIN; row++) {
        double before = ((double)row + 0.5 - END_MARGIN) / (SIDE - 2 * END_MARGIN);
        for (size_t column = 0; column < SIDE; column++) {
            double across = ((double)column + 0.5 - SIDE / 2.0) / (SIDE - 2 * SIDE_MARGIN);
            float *texel = rgb + 3 * (row * SIDE + column);
            texel[0] = texel[1] = texel[2] = (float)(floor_share(across, before) * (1 - smoothstep(0.5, 1, before)) *
                                                     (1 - smoothstep(0.6, 0.95, fabs(across))));
        }
    }
    float side = (float)SIDE_MARGIN / SIDE, end = (float)END_MARGIN / SIDE;
    *mask = (kept_mask){{SIDE, SIDE, rgb}, {&mask->pixels, side, 1 - side, end, 1 - end}};
    return rgb != NULL;
}

static float brightest(const float *samples, size_t count)
{
    float most = 0;
    for (size_t i = 0; i < count; i++)
        most = samples[i] > most ? samples[i] : most;
    return most;
}

typedef struct {
    size_t first, end;
} span;

/* Of `count` runs of `length` samples, those from the first to the last that rises above `level`. */
static span span_above(const float *samples, size_t count, size_t length, float level)
{
    span found = {0, count};
    while (found.first + 1 < count && brightest(samples + found.first * length, length) <= level)
        found.first++;
    while (found.end > found.first + 1 && brightest(samples + (found.end - 1) * length, length) <= level)
        found.end--;
    return found;
}

/* The sharp line is the side of the pattern that fades sooner, so a mask may be upside down. False if all is black. */
static bool find_bounds(const hdr_image *map, screen_mask *out)
{
    size_t width = (size_t)map->width, height = (size_t)map->height;
    float peak = brightest(map->rgb, 3 * width * height);
    span lit = span_above(map->rgb, height, 3 * width, BLACK * peak);
    span strong = span_above(map->rgb, height, 3 * width, LINE * peak);
    bool upward = strong.first - lit.first > lit.end - strong.end;
    const float *row = map->rgb + 3 * width * (upward ? strong.end - 1 : strong.first);
    span line = span_above(row, width, 3, LINE_END * peak);
    *out = (screen_mask){.pixels = map,
                         .u_start = (float)line.first / (float)width,
                         .u_end = (float)line.end / (float)width,
                         .v_start = (float)(upward ? strong.end : strong.first) / (float)height,
                         .v_end = (float)(upward ? lit.first : lit.end) / (float)height};
    return peak > 0;
}

static bool read_mask(asset_cache *cache, const asset_ref *map, kept_mask *mask, digest *content, glisk_error *error)
{
    asset_bytes file;
    if (!asset_source_read(asset_cache_source(cache), map, &file, error))
        return false;
    *content = file.content;
    bool decoded = hdr_image_decode_flat(&file, map, asset_cache_limits(cache), false, &mask->pixels, error);
    free(file.bytes);
    return decoded && (find_bounds(&mask->pixels, &mask->found) ||
                       glisk_error_set(error, GLISK_ERROR_INVALID, map->pointer,
                                       "the mask \"%s\" is all black, so it has no falloff", asset_label(map)));
}

static void release_mask(void *value)
{
    free(((kept_mask *)value)->pixels.rgb);
    free(value);
}

static const kept_mask *make_mask(asset_cache *cache, const asset_ref *map, digest content, glisk_error *error)
{
    kept_mask *mask = calloc(1, sizeof *mask);
    if (mask && map->reference && !read_mask(cache, map, mask, &content, error)) {
        release_mask(mask);
        return NULL;
    }
    digest key = asset_cache_key("mask", &content, NULL, 0);
    if (mask && !map->reference && !draw_built_in(mask))
        free(mask);
    else if (mask && asset_cache_keep(cache, &key, mask, sizeof(float[3]) * mask->pixels.width * mask->pixels.height,
                                      release_mask))
        return mask;
    glisk_error_set(error, GLISK_ERROR_MEMORY, "/scene/screens", "there is not enough memory for a screen's mask");
    return NULL;
}

bool screen_mask_identify(asset_cache *cache, const screen_spec *spec, digest *key, glisk_error *error)
{
    const asset_ref *map = &spec->attenuation.map;
    if (map->reference)
        return asset_source_identify(asset_cache_source(cache), map, key, error);
    *key = asset_cache_key("built-in mask", &(digest){0}, NULL, 0);
    return true;
}

static float given_or(optional_number number, float found)
{
    return number.given ? (float)number.value : found;
}

bool screen_mask_load(asset_cache *cache, const screen_spec *spec, screen_mask *out, glisk_error *error)
{
    const attenuation_spec *wanted = &spec->attenuation;
    digest content;
    if (!screen_mask_identify(cache, spec, &content, error))
        return false;
    digest key = asset_cache_key("mask", &content, NULL, 0);
    const kept_mask *mask = asset_cache_find(cache, &key);
    if (!mask)
        mask = make_mask(cache, &wanted->map, content, error);
    if (!mask)
        return false;
    *out = (screen_mask){&mask->pixels, given_or(wanted->u_start, mask->found.u_start),
                         given_or(wanted->u_end, mask->found.u_end), given_or(wanted->v_start, mask->found.v_start),
                         given_or(wanted->v_end, mask->found.v_end)};
    if (out->u_start != out->u_end && out->v_start != out->v_end)
        return true;
    char axis = out->u_start == out->u_end ? 'u' : 'v';
    return glisk_error_set(error, GLISK_ERROR_INVALID, "/scene/screens",
                           "the attenuation of the screen \"%s\" has `%c_start` and `%c_end` both at %g", spec->name,
                           axis, axis, axis == 'u' ? out->u_end : out->v_end);
}
