#include "assets/image/mipmaps.h"

#include <math.h>
#include <stb_image_resize.h>
#include <stdlib.h>
#include <string.h>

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

static void quantize(const bitmap *image, bool light, float gain, uint8_t *out)
{
    size_t count = (size_t)4 * image->width * image->height;
    if (image->type == SAMPLE_U8) {
        memcpy(out, image->rgba, count);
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

static bool downsample(uint8_t *texels, mip_level large, mip_level small, bool color, bool weighted)
{
    return stbir_resize_uint8_generic(texels + 4 * large.first, large.width, large.height, 0, texels + 4 * small.first,
                                      small.width, small.height, 0, 4, 3, weighted ? 0 : STBIR_FLAG_ALPHA_PREMULTIPLIED,
                                      STBIR_EDGE_CLAMP, STBIR_FILTER_BOX,
                                      color ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, NULL);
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

static bool fill_bytes(const bitmap *image, bool color, float cutoff, const mipmaps *chain, uint8_t *texels)
{
    bool light = color && image->type == SAMPLE_FLOAT;
    quantize(image, light, chain->gain, texels);
    if (cutoff > 0)
        apply_cutoff(texels, chain->levels[0], cutoff);
    for (int i = 1; i < chain->count; i++)
        if (!downsample(texels, chain->levels[i - 1], chain->levels[i], color, cutoff != 0))
            return false;
    for (int i = chain->count - 2; cutoff != 0 && i > 0; i--)
        fill_clear_texels(texels, chain->levels[i], chain->levels[i + 1]);
    /* Seen from near, the outline is where the interpolated alpha crosses the cutoff. */
    if (cutoff > 0)
        quantize(image, light, chain->gain, texels);
    return true;
}

bool mipmaps_build(const bitmap *image, bool color, float alpha_cutoff, uint8_t *texels, mipmaps *out,
                   glisk_error *error)
{
    *out = lay_out(image);
    float most = color && image->type == SAMPLE_FLOAT ? brightest(image) : 1;
    out->shared_exponent = most > 1 && alpha_cutoff == 0;
    out->gain = out->shared_exponent ? fmaxf(most / LARGEST_SHARED, 1) : most;
    bool built = out->shared_exponent ? fill_shared_exponent(image, out, texels)
                                      : fill_bytes(image, color, alpha_cutoff, out, texels);
    return built || glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
}
