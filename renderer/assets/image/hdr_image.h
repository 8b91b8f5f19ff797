/* Images in linear RGB. */
#ifndef GLISK_ASSETS_IMAGE_HDR_IMAGE_H
#define GLISK_ASSETS_IMAGE_HDR_IMAGE_H

#include "assets/store/source.h"

typedef struct {
    int width, height;
    float *rgb; /* rows from the top; finite and not negative; from malloc */
} hdr_image;

/* Takes every format that bitmap_decode does. Integers are sRGB, alpha is dropped, and a cube map becomes
 * equirectangular. Errors name `asset`. */
bool hdr_image_decode(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, hdr_image *image,
                      glisk_error *error);

/* The same for a picture that is laid over black, and is no cube map. Without `srgb`, integers are linear. */
bool hdr_image_decode_flat(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, bool srgb,
                           hdr_image *image, glisk_error *error);

#endif
