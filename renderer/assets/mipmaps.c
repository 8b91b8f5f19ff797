#include "assets/mipmaps.h"

#include <math.h>
#include <stb_image_resize.h>
#include <string.h>

#include "base/srgb.h"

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

/* Returns the gain. */
static float narrow(const bitmap *image, bool color, uint8_t *out)
{
    size_t count = (size_t)4 * image->width * image->height;
    if (image->type == SAMPLE_U8) {
        memcpy(out, image->rgba, count);
        return 1;
    }
    bool light = color && image->type == SAMPLE_FLOAT;
    float gain = 1;
    for (size_t i = 0; light && i < count; i++)
        gain = i % 4 < 3 ? fmaxf(gain, bitmap_sample(image, i)) : gain;
    for (size_t i = 0; i < count; i++) {
        float value = bitmap_sample(image, i);
        if (light && i % 4 < 3)
            value = srgb_encode(value / gain);
        out[i] = (uint8_t)lrintf(255 * fminf(fmaxf(value, 0), 1));
    }
    return gain;
}

static bool shrink(const uint8_t *from, mip_level large, uint8_t *to, mip_level small, bool color)
{
    /* Alpha may be data, or ignored, so it does not weigh the colour. */
    return stbir_resize_uint8_generic(from, large.width, large.height, 0, to, small.width, small.height, 0, 4, 3,
                                      STBIR_FLAG_ALPHA_PREMULTIPLIED, STBIR_EDGE_CLAMP, STBIR_FILTER_BOX,
                                      color ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, NULL);
}

bool mipmaps_build(const bitmap *image, bool color, uint8_t *texels, mipmaps *out, glisk_error *error)
{
    *out = lay_out(image);
    out->gain = narrow(image, color, texels);
    bool built = true;
    for (int i = 1; built && i < out->count; i++) {
        mip_level large = out->levels[i - 1], small = out->levels[i];
        built = shrink(texels + 4 * large.first, large, texels + 4 * small.first, small, color);
    }
    return built || glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
}
