/* Reads the largest level of a flat KTX 2.0 texture, after Khronos's KTX File Format Specification. */
#ifndef GLISK_ASSETS_KTX2_KTX2_H
#define GLISK_ASSETS_KTX2_KTX2_H

#include "assets/store/source.h"
#include "assets/texels/texel_format.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} ktx2_span;

typedef enum { KTX2_VK_FORMAT, KTX2_ETC1S, KTX2_UASTC } ktx2_encoding;

/* The values of supercompressionScheme. */
typedef enum { KTX2_UNCOMPRESSED, KTX2_BASIS_LZ, KTX2_ZSTANDARD, KTX2_ZLIB } ktx2_scheme;

typedef struct {
    /* The caller sets these three. Errors name `asset`. */
    ktx2_span whole;
    const asset_ref *asset;
    glisk_error *error;

    uint32_t width, height, level_count;
    ktx2_encoding encoding;
    texel_format format;   /* of ETC1S and UASTC, only `type` and `channels` */
    char swizzle[5];       /* from the decoded blocks to the picture */
    bool two_channel;      /* the picture has red and green, but no blue */
    bool leftward, upward; /* how its columns and rows run */

    ktx2_scheme scheme;
    ktx2_span level, global_data;
    uint64_t inflated_size; /* of the level, as the file claims it */
} ktx2_file;

/* Reads all but the texels, and allocates nothing. */
bool ktx2_open(ktx2_file *file);

/* Fills `texels`, in the order stored, with 3 or 4 samples each of `format.type`. The caller has limited the size. */
bool ktx2_decode(const ktx2_file *file, void *texels, size_t samples);

#endif
