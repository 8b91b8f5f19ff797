/* Reading and writing OpenEXR, for pictures and for baked probes. */
#ifndef GLISK_ASSETS_IMAGE_EXR_FILE_H
#define GLISK_ASSETS_IMAGE_EXR_FILE_H

#include <openexr.h>

#include "assets/image/codecs.h"
#include "assets/image/exr_channels.h"

#define PROBE_VERSION_ATTRIBUTE "gliskProbeVersion"
#define CAPTURE_POINT_ATTRIBUTE "gliskCapturePoint"

/* A file whose header has been read. It must not move while it is open. */
typedef struct {
    decoding *d;
    exr_context_t context;
    const exr_attr_chlist_t *channels; /* of the first part */
    int64_t width, height;             /* of its display window */
    bool cut_short;
    char message[256];
} exr_file;

/* Close the file even if this fails. */
bool exr_file_open(exr_file *file, decoding *d);
void exr_file_close(exr_file *file);

/* Call this before allocating for, or reading, the pixels. */
bool exr_file_check(exr_file *file);

/* The file's own spelling of a channel's name, or NULL. */
const char *exr_file_channel(const exr_file *file, const char *layer, size_t layer_length, const char *name);

/* See exr_pixels for the arguments. */
bool exr_file_read(exr_file *file, const char *const *names, size_t count, float *samples);

/* Texels are `stride` samples apart. Given a valid image, this fails only for want of memory. */
bool exr_file_write(const exr_channels *image, size_t stride, memory_file *file);

#endif
