/* The decoders behind bitmap_decode and hdr_image_decode. */
#ifndef GLISK_ASSETS_IMAGE_BITMAP_FORMATS_H
#define GLISK_ASSETS_IMAGE_BITMAP_FORMATS_H

#include "assets/image/bitmap.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
    const asset_ref *asset;
    const glisk_limits *limits;
    glisk_error *error;
    bool environment; /* floats come three a texel, without alpha, and a cube map is allowed */
    bool as_stored;   /* EXIF orientation is ignored */

    int orientation; /* as EXIF numbers it, or 0 */
    bitmap image;
    bool cube; /* `image` is six faces, one under the other: +X, -X, +Y, -Y, +Z, -Z */
} decoding;

/* Picks the decoder. On failure there are no texels to free. */
bool decoding_run(decoding *d);

/* Sets an error that reads: "NAME" and then the words given. Returns false. */
bool decoding_refuse(decoding *d, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool decoding_cut_short(decoding *d);
bool decoding_out_of_memory(decoding *d);

bool decoding_check_size(decoding *d, int64_t width, int64_t height);

/* Checks the size, and gives `image` zeroed texels. */
bool decoding_allocate(decoding *d, int64_t width, int64_t height, sample_type type);

/* Sets `orientation` from EXIF data, with or without its header. Data that makes no sense turns nothing. */
bool decoding_read_exif(decoding *d, const uint8_t *bytes, size_t size);
bool exif_has_header(const uint8_t *bytes, size_t size);
bool decoding_turn_upright(decoding *d);

static inline size_t sample_size(sample_type type)
{
    return type == SAMPLE_U8 ? 1 : type == SAMPLE_U16 ? 2 : 4;
}

static inline size_t decoding_samples(const decoding *d)
{
    return d->environment && d->image.type == SAMPLE_FLOAT ? 3 : 4;
}

static inline uint32_t little_endian(const uint8_t *bytes, int count)
{
    uint32_t value = 0;
    for (int i = 0; i < count; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

bool decode_png(decoding *d);
bool decode_jpeg(decoding *d);
bool decode_webp(decoding *d);
bool decode_radiance(decoding *d);
bool decode_exr(decoding *d);
bool decode_dds(decoding *d);

/* TGA has no signature, so this asks whether the header makes sense. */
bool looks_like_tga(const uint8_t *bytes, size_t size);
bool decode_tga(decoding *d);

/* NaN becomes 0, and an infinity the largest half float. */
void floats_make_finite(float *values, size_t count);

#endif
