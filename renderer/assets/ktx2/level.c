/* From the bytes of a level to its texels: undoes the supercompression, and then decodes the blocks. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "assets/ktx2/parts.h"

static bool inflate_zstandard(const ktx2_file *file, uint8_t *blocks, size_t size)
{
    size_t result = ZSTD_decompress(blocks, size, file->level.bytes, file->level.size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return asset_fail_memory(file->asset, file->error);
    return result == size || ktx2_damaged(file, "its Zstandard data do not inflate to %zu bytes", size);
}

static bool inflate_zlib(const ktx2_file *file, uint8_t *blocks, size_t size)
{
    uLongf made = size;
    int result = uncompress(blocks, &made, file->level.bytes, file->level.size);
    if (result == Z_MEM_ERROR)
        return asset_fail_memory(file->asset, file->error);
    return (result == Z_OK && made == size) || ktx2_damaged(file, "its zlib data do not inflate to %zu bytes", size);
}

static size_t level_bytes(const ktx2_file *file, size_t width, size_t height)
{
    return file->encoding == KTX2_UASTC ? (width + 3) / 4 * ((height + 3) / 4) * UASTC_BLOCK_BYTES
                                        : texel_format_bytes(&file->format, width, height);
}

static bool decode_uastc(const ktx2_file *file, const uint8_t *blocks, const texel_target *target)
{
    for (size_t top = 0; top < target->height; top += 4) {
        for (size_t left = 0; left < target->width; left += 4, blocks += UASTC_BLOCK_BYTES) {
            block_texels texels;
            if (!uastc_decode(blocks, &texels))
                return ktx2_damaged(file, "its UASTC block at texel (%zu, %zu) is invalid", left, top);
            texel_target_store(target, left, top, 4, &texels);
        }
    }
    return true;
}

static bool decode_blocks(const ktx2_file *file, const uint8_t *blocks, const texel_target *target)
{
    if (file->encoding == KTX2_UASTC)
        return decode_uastc(file, blocks, target);
    texel_format_decode(&file->format, blocks, target);
    return true;
}

bool ktx2_decode(const ktx2_file *file, void *texels, size_t samples)
{
    texel_target target = {texels,       file->width,
                           file->height, file->format.type,
                           samples,      .swizzle = strcmp(file->swizzle, "rgba") == 0 ? NULL : file->swizzle};
    if (file->scheme == KTX2_BASIS_LZ)
        return basis_lz_decode(file, &target);

    size_t size = level_bytes(file, target.width, target.height);
    uint64_t found = file->scheme == KTX2_UNCOMPRESSED ? file->level.size : file->inflated_size;
    if (found != size)
        return ktx2_damaged(file, "its %u x %u texels take %zu bytes, but it has %" PRIu64, file->width, file->height,
                            size, found);
    if (file->scheme == KTX2_UNCOMPRESSED)
        return decode_blocks(file, file->level.bytes, &target);

    uint8_t *blocks = malloc(size);
    if (!blocks)
        return asset_fail_memory(file->asset, file->error);
    bool done = (file->scheme == KTX2_ZSTANDARD ? inflate_zstandard : inflate_zlib)(file, blocks, size) &&
                decode_blocks(file, blocks, &target);
    free(blocks);
    return done;
}
