#include "assets/image/bitmap_formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 65536, LARGEST_HALF = 65504 };

#define SIGNATURE(text) text, sizeof(text) - 1

/* Formats without a decoder are listed so that the message can name them. */
static const struct {
    const char *signature;
    size_t length;
    const char *name;
    bool (*decode)(decoding *d);
} formats[] = {
    {SIGNATURE("\x89PNG"), "PNG", decode_png},
    {SIGNATURE("\xff\xd8\xff"), "JPEG", decode_jpeg},
    {SIGNATURE("RIFF"), "WebP", decode_webp},
    {SIGNATURE("#?"), "Radiance", decode_radiance},
    {SIGNATURE("v/1\1"), "OpenEXR", decode_exr},
    {SIGNATURE("DDS "), "DDS", decode_dds},
    {SIGNATURE("II*\0"), "TIFF", NULL},
    {SIGNATURE("MM\0*"), "TIFF", NULL},
    {SIGNATURE("GIF8"), "GIF", NULL},
    {SIGNATURE("BM"), "BMP", NULL},
    {SIGNATURE("8BPS"), "Photoshop", NULL},
    {SIGNATURE("\xabKTX"), "KTX", NULL},
    {SIGNATURE("PK\3\4"), "zip", NULL},
    {SIGNATURE("version https://git-lfs"), "Git LFS pointer", NULL},
};

static const char readable[] = "PNG, JPEG, WebP, TGA, Radiance, OpenEXR or DDS";

bool decoding_refuse(decoding *d, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return glisk_error_set(d->error, GLISK_ERROR_INVALID, d->asset->pointer, "\"%.200s\" %s", asset_label(d->asset),
                           cause);
}

bool decoding_cut_short(decoding *d)
{
    return decoding_refuse(d, "is cut short");
}

bool decoding_out_of_memory(decoding *d)
{
    return glisk_error_set(d->error, GLISK_ERROR_MEMORY, d->asset->pointer, "out of memory while decoding \"%.200s\"",
                           asset_label(d->asset));
}

bool decoding_check_size(decoding *d, int64_t width, int64_t height)
{
    if (width < 1 || height < 1)
        return decoding_refuse(d, "gives its size as %" PRId64 " x %" PRId64 " pixels", width, height);
    if ((double)width * (double)height > (double)d->limits->image_pixels)
        return glisk_error_set(d->error, GLISK_ERROR_TOO_LARGE, d->asset->pointer,
                               "\"%.200s\" has %" PRId64 " x %" PRId64
                               " pixels, more than the limit image_pixels, %" PRIu64,
                               asset_label(d->asset), width, height, d->limits->image_pixels);
    if (width > MAX_SIDE || height > MAX_SIDE)
        return glisk_error_set(d->error, GLISK_ERROR_TOO_LARGE, d->asset->pointer,
                               "\"%.200s\" has %" PRId64 " x %" PRId64 " pixels, but no side may be longer than %d",
                               asset_label(d->asset), width, height, MAX_SIDE);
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

static bool decode_by_signature(decoding *d)
{
    if (d->size == 0)
        return decoding_refuse(d, "is empty");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (d->size < formats[i].length || memcmp(d->bytes, formats[i].signature, formats[i].length) != 0)
            continue;
        if (formats[i].decode)
            return formats[i].decode(d);
        return decoding_refuse(d, "is a %s file; a picture must be %s", formats[i].name, readable);
    }
    return looks_like_tga(d->bytes, d->size) ? decode_tga(d) : decoding_refuse(d, "is not a %s picture", readable);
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

bool bitmap_decode_as_stored(const uint8_t *bytes, size_t size, const asset_ref *asset, const glisk_limits *limits,
                             bitmap *out, glisk_error *error)
{
    decoding d = {.bytes = bytes, .size = size, .asset = asset, .limits = limits, .error = error, .as_stored = true};
    return decode_bitmap(&d, out);
}
