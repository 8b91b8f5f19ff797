#include "assets/image/exr_channels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "assets/image/exr_file.h"

bool exr_channels_encode(const exr_channels *image, uint8_t **file, size_t *size, glisk_error *error)
{
    memory_file out = {0};
    bool done = exr_file_write(image, image->count, &out);
    if (!done) {
        free(out.bytes);
        out = (memory_file){0};
    }
    *file = out.bytes;
    *size = out.size;
    return done || glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory while encoding an EXR file");
}

static bool read_capture_point(exr_file *file, double position[3])
{
    exr_attr_v3d_t point;
    if (exr_attr_get_v3d(file->context, 0, CAPTURE_POINT_ATTRIBUTE, &point) || !isfinite(point.x + point.y + point.z))
        return decoding_refuse(file->d, "has no capture point: the attribute %s must be three finite doubles",
                               CAPTURE_POINT_ATTRIBUTE);
    position[0] = point.x;
    position[1] = point.y;
    position[2] = point.z;
    return true;
}

static bool read_channels(exr_file *file, exr_channels *image)
{
    if (!exr_file_check(file) || !read_capture_point(file, image->position))
        return false;
    for (size_t i = 0; i < image->count; i++) {
        const char *found = exr_file_channel(file, "", 0, image->names[i]);
        if (!found || strcmp(found, image->names[i]) != 0)
            return decoding_refuse(file->d, "has no channel \"%s\"", image->names[i]);
    }
    size_t count = (size_t)(file->width * file->height) * image->count;
    float *samples = count ? calloc(count, sizeof *samples) : NULL;
    if (!samples)
        return decoding_out_of_memory(file->d);
    if (!exr_file_read(file, image->names, image->count, samples)) {
        free(samples);
        return false;
    }
    floats_make_finite(samples, count);
    image->width = (int)file->width;
    image->height = (int)file->height;
    image->samples = samples;
    return true;
}

bool exr_channels_decode(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits,
                         exr_channels *image, glisk_error *error)
{
    *image = (exr_channels){.names = image->names, .count = image->count};
    glisk_error fault;
    decoding d = {.bytes = file->bytes, .size = file->size, .asset = asset, .limits = limits, .error = &fault};
    exr_file opened;
    /* A file with no readable header has no version. Whoever decodes it as a picture says what is wrong. */
    if (exr_file_open(&opened, &d))
        exr_attr_get_int(opened.context, 0, PROBE_VERSION_ATTRIBUTE, &image->version);
    d.error = error;
    bool done = image->version == 0 || read_channels(&opened, image);
    exr_file_close(&opened);
    return done;
}
