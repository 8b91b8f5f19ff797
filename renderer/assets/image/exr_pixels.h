/* The one call into OpenEXR's C++ library. */
#ifndef GLISK_ASSETS_IMAGE_EXR_PIXELS_H
#define GLISK_ASSETS_IMAGE_EXR_PIXELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const uint8_t *bytes;
    size_t size;
    /* The channel of each sample, or NULL to leave it 0. Without `names`, the file holds luminance and chroma, and the
     * samples are the first `count` of R, G, B and A. */
    const char *const *names;
    size_t count;
    float *samples;    /* zeroed; `count` a texel. Texels outside the data window are left alone. */
    int width, height; /* of the display window */

    bool cut_short, out_of_memory;
    char message[256];
} exr_pixels;

bool exr_pixels_read(exr_pixels *job);

#ifdef __cplusplus
}
#endif

#endif
