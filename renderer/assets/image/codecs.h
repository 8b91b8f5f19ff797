/* The decoder of each image format, the encoder of EXR, and the state that a decoder works on. formats.c picks among
 * them. */
#ifndef GLISK_ASSETS_IMAGE_CODECS_H
#define GLISK_ASSETS_IMAGE_CODECS_H

#include "assets/image/bitmap.h"
#include "base/encoding.h"
#include "base/little_endian.h"
#include "glisk/image.h"

/* What makes stored pixels upright: the stored axes that run backwards, and then whether rows become columns. */
typedef struct {
    bool transposed, mirror_x, mirror_y;
} orientation;

/* Where the stored pixel (x, y) of a stored `width` by `height` lies in the upright image. */
static inline size_t upright_index(orientation turn, size_t x, size_t y, size_t width, size_t height)
{
    size_t u = turn.mirror_x ? width - 1 - x : x, v = turn.mirror_y ? height - 1 - y : y;
    return turn.transposed ? u * height + v : v * width + u;
}

typedef struct {
    const uint8_t *bytes;
    size_t size;
    const asset_ref *asset;
    const glisk_limits *limits;
    glisk_error *error;
    bool environment; /* floats come three a texel, without alpha, and a cube map is allowed */
    bool as_stored;   /* EXIF and KTX2 orientation are ignored */

    orientation turn;
    bitmap image;
    bool cube; /* `image` is six faces, one under the other: +X, -X, +Y, -Y, +Z, -Z */
} decoding;

bool decode_by_signature(decoding *d);
/* The same, with the image then upright and finite. On failure there are no texels to free. */
bool decoding_run(decoding *d);

/* These set an error that names the asset, as asset_fail does, and are false. */
#define decoding_refuse(d, ...) asset_fail((d)->asset, (d)->error, GLISK_ERROR_INVALID, __VA_ARGS__)
#define decoding_too_large(d, ...) asset_fail((d)->asset, (d)->error, GLISK_ERROR_TOO_LARGE, __VA_ARGS__)
#define decoding_cut_short(d) decoding_refuse(d, "is cut short")
#define decoding_out_of_memory(d) asset_fail_memory((d)->asset, (d)->error)

bool decoding_check_size(decoding *d, int64_t width, int64_t height);

/* Checks the size, and gives `image` zeroed texels. */
bool decoding_allocate(decoding *d, int64_t width, int64_t height, sample_type type);

/* Sets `turn` from EXIF data, with or without its header. Data that makes no sense turns nothing. */
bool decoding_read_exif(decoding *d, const uint8_t *bytes, size_t size);
bool exif_has_header(const uint8_t *bytes, size_t size);
bool decoding_turn_upright(decoding *d);

static inline size_t decoding_samples(const decoding *d)
{
    return d->environment && d->image.type == SAMPLE_FLOAT ? 3 : 4;
}

bool decode_png(decoding *d);
bool decode_jpeg(decoding *d);
bool decode_webp(decoding *d);
bool decode_radiance(decoding *d);
bool decode_exr(decoding *d);
bool decode_dds(decoding *d);
bool decode_ktx2(decoding *d);

/* TGA has no signature, so this asks whether the header makes sense. */
bool looks_like_tga(const uint8_t *bytes, size_t size);
bool decode_tga(decoding *d);

/* Given a valid image, it fails only for want of memory. */
bool encode_exr(const glisk_image *image, memory_file *file);

/* NaN becomes 0, and an infinity the largest half float. */
void floats_make_finite(float *values, size_t count);

#endif
