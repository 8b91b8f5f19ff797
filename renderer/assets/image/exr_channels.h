/* EXR files with any named float channels, as a baked probe needs. */
#ifndef GLISK_ASSETS_IMAGE_EXR_CHANNELS_H
#define GLISK_ASSETS_IMAGE_EXR_CHANNELS_H

#include "assets/store/source.h"

typedef struct {
    int width, height;
    const char *const *names;
    size_t count;
    float *samples;     /* `count` a texel, in the order of `names`; rows from the top */
    int version;        /* the attribute `gliskProbeVersion`; 0 if the file has none */
    double position[3]; /* the attribute `gliskCapturePoint` */
} exr_channels;

/* Lossless and single-part. The caller frees `*file`. */
bool exr_channels_encode(const exr_channels *image, uint8_t **file, size_t *size, glisk_error *error);

/* The caller sets `names` and `count`. Any file without a version, EXR or not, succeeds with `version` 0 and no
 * samples. Otherwise a missing channel is an error, the samples are finite, and the caller frees them. */
bool exr_channels_decode(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits,
                         exr_channels *image, glisk_error *error);

#endif
