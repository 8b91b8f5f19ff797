#include "assets/image/mipmaps.h"

#include <math.h>
#include <pthread.h>
#include <stb_image_resize.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/srgb.h"

static const float LARGEST_SHARED = 511 << 7;

static mipmaps lay_out(const bitmap *image)
{
    mipmaps chain = {.gain = 1};
    for (mip_level level = {0, image->width, image->height};;) {
        chain.levels[chain.count++] = level;
        if (level.width == 1 && level.height == 1)
            return chain;
        level = (mip_level){level.first + (size_t)level.width * level.height, (level.width + 1) / 2,
                            (level.height + 1) / 2};
    }
}

size_t mipmaps_texel_count(const bitmap *image)
{
    mipmaps chain = lay_out(image);
    return chain.levels[chain.count - 1].first + 1;
}

/* At least 1. */
static float brightest(const bitmap *image)
{
    const float *samples = image->rgba;
    float most = 1;
    for (size_t i = 0; i < (size_t)4 * image->width * image->height; i++)
        most = i % 4 < 3 ? fmaxf(most, samples[i]) : most;
    return most;
}

static void quantize(const bitmap *image, bool light, float gain, size_t skipped, uint8_t *out)
{
    size_t count = (size_t)4 * image->width * image->height;
    if (image->type == SAMPLE_U8) {
        memcpy(out + 4 * skipped, (const uint8_t *)image->rgba + 4 * skipped, count - 4 * skipped);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        float value = bitmap_sample(image, i);
        if (light && i % 4 < 3)
            value = srgb_encode(value / gain);
        out[i] = (uint8_t)lrintf(255 * fminf(fmaxf(value, 0), 1));
    }
}

/* Three mantissas of 9 bits, red lowest, each times 2 to the power of the top 5 bits less 24. */
static uint32_t pack_shared_exponent(const float rgb[3], float gain)
{
    float channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = fminf(fmaxf(rgb[i] / gain, 0), LARGEST_SHARED);
    int power;
    frexpf(fmaxf(fmaxf(channels[0], channels[1]), fmaxf(channels[2], 0x1p-16F)), &power);
    uint32_t word = (uint32_t)(power + 15) << 27;
    for (int i = 0; i < 3; i++)
        word |= (uint32_t)lrintf(fminf(ldexpf(channels[i], 9 - power), 511)) << 9 * i;
    return word;
}

/* Returns new floats, or NULL when out of memory. */
static float *downsample_floats(const float *from, mip_level large, mip_level small)
{
    float *to = malloc(sizeof(float[4]) * small.width * small.height);
    if (to && stbir_resize_float_generic(from, large.width, large.height, 0, to, small.width, small.height, 0, 4,
                                         STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP, STBIR_FILTER_BOX,
                                         STBIR_COLORSPACE_LINEAR, NULL))
        return to;
    free(to);
    return NULL;
}

static bool fill_shared_exponent(const bitmap *image, const mipmaps *chain, uint8_t *texels)
{
    float *shrunk = NULL;
    for (int i = 0; i < chain->count; i++) {
        mip_level level = chain->levels[i];
        if (i > 0) {
            float *larger = shrunk;
            shrunk = downsample_floats(larger ? larger : image->rgba, chain->levels[i - 1], level);
            free(larger);
            if (!shrunk)
                return false;
        }
        const float *rgba = shrunk ? shrunk : image->rgba;
        for (size_t k = 0; k < (size_t)level.width * level.height; k++) {
            uint32_t word = pack_shared_exponent(&rgba[4 * k], chain->gain);
            memcpy(texels + 4 * (level.first + k), &word, sizeof word);
        }
    }
    free(shrunk);
    return true;
}

/* Light in steps so fine that sRGB's darkest levels are five apart, and the sRGB of the sum of four such. */
enum { LIGHT_STEPS = (1 << 14) - 1 };
static uint16_t light_of[256];
static uint8_t srgb_of_four[4 * LIGHT_STEPS + 1];

static void fill_srgb_tables(void)
{
    for (int level = 0, sum = 0; level < 256; level++) {
        light_of[level] = (uint16_t)lrint(LIGHT_STEPS * srgb_decode(level / 255.0));
        for (double end = 4 * LIGHT_STEPS * srgb_decode((level + 0.5) / 255); sum < end && sum <= 4 * LIGHT_STEPS;
             sum++)
            srgb_of_four[sum] = (uint8_t)level;
    }
}

typedef struct {
    const uint8_t *from;
    uint8_t *to;
    mip_level small;
    bool color;
} halving;

static bool halve_row(void *context, size_t y, bool on_calling_thread)
{
    (void)on_calling_thread;
    const halving h = *(const halving *)context;
    size_t size = 4 * (size_t)h.small.width;
    const uint8_t *upper = h.from + 4 * y * size, *lower = upper + 2 * size;
    for (uint8_t *to = h.to + y * size, *end = to + size; to < end; to += 4, upper += 8, lower += 8) {
        for (int c = 0; c < 3; c++)
            to[c] = h.color ? srgb_of_four[light_of[upper[c]] + light_of[upper[c + 4]] + light_of[lower[c]] +
                                           light_of[lower[c + 4]]]
                            : (uint8_t)((upper[c] + upper[c + 4] + lower[c] + lower[c + 4] + 2) / 4);
        to[3] = (uint8_t)((upper[3] + upper[7] + lower[3] + lower[7] + 2) / 4);
    }
    return true;
}

/* Nearly every level is the plain mean of 2 by 2 texels, which takes a tenth of the time of stb's general filter. */
static bool downsample(const uint8_t *from, uint8_t *to, mip_level large, mip_level small, bool color, bool weighted)
{
    enum { TEXELS_WORTH_A_THREAD = 1 << 17 };
    static pthread_once_t tables = PTHREAD_ONCE_INIT;
    if (weighted || large.width % 2 || large.height % 2)
        return stbir_resize_uint8_generic(from, large.width, large.height, 0, to, small.width, small.height, 0, 4, 3,
                                          weighted ? 0 : STBIR_FLAG_ALPHA_PREMULTIPLIED, STBIR_EDGE_CLAMP,
                                          STBIR_FILTER_BOX, color ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR,
                                          NULL);
    pthread_once(&tables, fill_srgb_tables);
    return parallel_for((size_t)small.height, (size_t)small.width * small.height / TEXELS_WORTH_A_THREAD, halve_row,
                        &(halving){from, to, small, color});
}

static void apply_cutoff(uint8_t *texels, mip_level level, float cutoff)
{
    for (size_t i = 0; i < (size_t)level.width * level.height; i++)
        texels[4 * i + 3] = (float)texels[4 * i + 3] / 255 >= cutoff ? 255 : 0;
}

/* Interpolation reads clear texels too, so they take the colour of what shows around them. */
static void fill_clear_texels(uint8_t *texels, mip_level large, mip_level small)
{
    for (int y = 0; y < large.height; y++) {
        for (int x = 0; x < large.width; x++) {
            uint8_t *texel = texels + 4 * (large.first + (size_t)y * large.width + x);
            if (texel[3] == 0)
                memcpy(texel, texels + 4 * (small.first + (size_t)(y / 2) * small.width + x / 2), 3);
        }
    }
}

static bool fill_bytes(const bitmap *image, bool color, float cutoff, const mipmaps *chain, size_t skipped,
                       uint8_t *texels)
{
    bool light = color && image->type == SAMPLE_FLOAT;
    quantize(image, light, chain->gain, skipped, texels);
    if (cutoff > 0)
        apply_cutoff(texels, chain->levels[0], cutoff);
    for (int i = 1; i < chain->count; i++) {
        mip_level large = chain->levels[i - 1], small = chain->levels[i];
        const uint8_t *from = i == 1 && skipped ? image->rgba : texels + 4 * large.first;
        if (!downsample(from, texels + 4 * small.first, large, small, color, cutoff != 0))
            return false;
    }
    for (int i = chain->count - 2; cutoff != 0 && i > 0; i--)
        fill_clear_texels(texels, chain->levels[i], chain->levels[i + 1]);
    /* Seen from near, the outline is where the interpolated alpha crosses the cutoff. */
    if (cutoff > 0)
        quantize(image, light, chain->gain, 0, texels);
    return true;
}

size_t mipmaps_texels_as_stored(const bitmap *image, float alpha_cutoff)
{
    return image->type == SAMPLE_U8 && alpha_cutoff <= 0 ? (size_t)image->width * image->height : 0;
}

bool mipmaps_build(const bitmap *image, bool color, float alpha_cutoff, size_t skipped, uint8_t *texels, mipmaps *out,
                   glisk_error *error)
{
    *out = lay_out(image);
    float most = color && image->type == SAMPLE_FLOAT ? brightest(image) : 1;
    out->shared_exponent = most > 1 && alpha_cutoff == 0;
    out->gain = out->shared_exponent ? fmaxf(most / LARGEST_SHARED, 1) : most;
    bool built = out->shared_exponent ? fill_shared_exponent(image, out, texels)
                                      : fill_bytes(image, color, alpha_cutoff, out, skipped, texels);
    return built || glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
}
