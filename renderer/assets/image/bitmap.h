/* A decoded picture of any format, which is told from its bytes. */
#ifndef GLISK_ASSETS_IMAGE_BITMAP_H
#define GLISK_ASSETS_IMAGE_BITMAP_H

#include "assets/store/asset_cache.h"
#include "assets/texels/sample.h"

/* Always four samples a texel, rows from the top, alpha straight. Integers are as stored: whether they are sRGB depends
 * on what the picture is used for. Floats are linear and finite. One channel is repeated in red, green and blue. */
typedef struct {
    int width, height;
    sample_type type;
    void *rgba;       /* from malloc */
    bool two_channel; /* red and green only, as in BC5: a normal's Z must be rebuilt */
    bool translucent; /* some alpha is below 1 */
    bool turned;      /* by its EXIF orientation, or as a TGA or KTX2 header asks */
} bitmap;

/* Errors name `asset`. */
bool bitmap_decode(const uint8_t *bytes, size_t size, const asset_ref *asset, const glisk_limits *limits, bitmap *out,
                   glisk_error *error);

/* For asset_cache_load. The second ignores EXIF and KTX2 orientation, as glTF asks. */
extern const asset_decoder bitmap_upright, bitmap_as_stored;

/* Whether the name ends as an image file's does, even of a format that cannot be read. */
bool bitmap_has_image_extension(const char *path);

/* Sample `index` of `rgba`, with integers scaled to 0..1. */
static inline float bitmap_sample(const bitmap *image, size_t index)
{
    if (image->type == SAMPLE_U8)
        return (float)((const uint8_t *)image->rgba)[index] / 255;
    if (image->type == SAMPLE_U16)
        return (float)((const uint16_t *)image->rgba)[index] / 65535;
    return ((const float *)image->rgba)[index];
}

#endif
