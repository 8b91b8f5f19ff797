#include "assets/image/codecs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_SIDE = 65536, LARGEST_HALF = 65504 };

bool decoding_check_size(decoding *d, int64_t width, int64_t height)
{
    if (width < 1 || height < 1)
        return decoding_refuse(d, "gives its size as %" PRId64 " x %" PRId64 " pixels", width, height);
    if ((double)width * (double)height > (double)d->limits->image_pixels)
        return decoding_too_large(d, "has %" PRId64 " x %" PRId64 " pixels, more than the limit image_pixels, %" PRIu64,
                                  width, height, d->limits->image_pixels);
    if (width > MAX_SIDE || height > MAX_SIDE)
        return decoding_too_large(d, "has %" PRId64 " x %" PRId64 " pixels, but no side may be longer than %d", width,
                                  height, MAX_SIDE);
    return true;
}

bool decoding_allocate(decoding *d, int64_t width, int64_t height, sample_type type)
{
    if (!decoding_check_size(d, width, height))
        return false;
    d->image = (bitmap){.width = (int)width, .height = (int)height, .type = type};
    d->image.rgba = calloc((size_t)(width * height), decoding_samples(d) * sample_size(type));
    return d->image.rgba || decoding_out_of_memory(d);
}

void floats_make_finite(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            values[i] = isnan(values[i]) ? 0 : copysignf(LARGEST_HALF, values[i]);
}

bool decoding_run(decoding *d)
{
    if (!decode_by_signature(d) || !decoding_turn_upright(d)) {
        free(d->image.rgba);
        d->image = (bitmap){0};
        return false;
    }
    if (d->image.type == SAMPLE_FLOAT)
        floats_make_finite(d->image.rgba, (size_t)d->image.width * (size_t)d->image.height * decoding_samples(d));
    return true;
}

static bool is_translucent(const bitmap *image)
{
    size_t count = (size_t)image->width * (size_t)image->height;
    if (image->type == SAMPLE_U8) {
        uint8_t all = UINT8_MAX;
        for (size_t i = 0; i < count; i++)
            all &= ((const uint8_t *)image->rgba)[4 * i + 3];
        return all < UINT8_MAX;
    }
    for (size_t i = 0; i < count; i++)
        if (bitmap_sample(image, 4 * i + 3) < 1)
            return true;
    return false;
}

static bool decode_bitmap(decoding *d, bitmap *out)
{
    bool done = decoding_run(d);
    *out = d->image;
    out->translucent = done && is_translucent(out);
    return done;
}

bool bitmap_decode(const uint8_t *bytes, size_t size, const asset_ref *asset, const glisk_limits *limits, bitmap *out,
                   glisk_error *error)
{
    decoding d = {.bytes = bytes, .size = size, .asset = asset, .limits = limits, .error = error};
    return decode_bitmap(&d, out);
}

static void *new_bitmap(decoding d, size_t *bytes)
{
    bitmap *image = malloc(sizeof *image);
    if (!(image ? decode_bitmap(&d, image) : decoding_out_of_memory(&d))) {
        free(image);
        return NULL;
    }
    *bytes = 4 * sample_size(d.image.type) * d.image.width * d.image.height;
    return image;
}

static void *new_upright(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, size_t *bytes,
                         glisk_error *error)
{
    return new_bitmap((decoding){file->bytes, file->size, asset, limits, error, .as_stored = false}, bytes);
}

static void *new_as_stored(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, size_t *bytes,
                           glisk_error *error)
{
    return new_bitmap((decoding){file->bytes, file->size, asset, limits, error, .as_stored = true}, bytes);
}

static void release_bitmap(void *value)
{
    free(((bitmap *)value)->rgba);
    free(value);
}

const asset_decoder bitmap_upright = {"upright image", new_upright, release_bitmap};
const asset_decoder bitmap_as_stored = {"stored image", new_as_stored, release_bitmap};
