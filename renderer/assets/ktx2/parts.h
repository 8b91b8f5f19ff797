/* What the files of the KTX2 reader give each other. */
#ifndef GLISK_ASSETS_KTX2_PARTS_H
#define GLISK_ASSETS_KTX2_PARTS_H

#include "assets/ktx2/ktx2.h"

/* These set an error and are false. */
#define ktx2_refuse(file, ...) asset_fail((file)->asset, (file)->error, GLISK_ERROR_INVALID, __VA_ARGS__)
#define ktx2_damaged(file, ...) ktx2_refuse(file, "is a damaged KTX2 file: " __VA_ARGS__)

/* False if the part does not lie within the whole. */
static inline bool ktx2_span_part(ktx2_span whole, uint64_t offset, uint64_t size, ktx2_span *part)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (ktx2_span){whole.bytes + offset, size};
    return true;
}

/* Sets `encoding`, `format` and `swizzle` from vkFormat and the data format descriptor. */
bool ktx2_read_format(ktx2_file *file, uint32_t vk_format, ktx2_span descriptor);

/* Reads the key/value data: the orientation, and a swizzle that follows the format's own. */
bool ktx2_read_metadata(ktx2_file *file, ktx2_span pairs);

bool basis_lz_decode(const ktx2_file *file, const texel_target *target);

enum { UASTC_BLOCK_BYTES = 16 };

/* Fills `u8`. False for the reserved mode, and for a partition that does not exist. */
bool uastc_decode(const uint8_t *block, block_texels *out);

#endif
