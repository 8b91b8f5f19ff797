/* The layout of DDS files, and their pixel formats. */
#ifndef GLISK_ASSETS_IMAGE_DDS_H
#define GLISK_ASSETS_IMAGE_DDS_H

#include "assets/bcn/bcn.h"
#include "assets/image/bitmap.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a DDS header is copied as it lies");

/* The magic number, DDS_HEADER and, only if `four_cc` is "DX10", DDS_HEADER_DXT10. */
typedef struct {
    char magic[4];
    uint32_t size, flags, height, width, pitch_or_linear_size, depth, mip_count, reserved[11];
    uint32_t format_size, format_flags, four_cc, bit_count, masks[4];
    uint32_t caps, caps2, unused[3];
    uint32_t dxgi_format, dimension, misc_flags, array_size, alpha_mode;
} dds_header;

enum { DDS_HEADER_BYTES = offsetof(dds_header, dxgi_format) };
enum { DDPF_ALPHAPIXELS = 0x1, DDPF_FOURCC = 0x4, DDPF_RGB = 0x40, DDPF_LUMINANCE = 0x20000 };

/* A block is 4 x 4 texels if the format is compressed, and else one. */
typedef struct {
    int block_bytes;
    sample_type type;
    int channels;
    bcn_decoder *decompress;
    bool is_signed;
    uint32_t masks[4]; /* of R, G, B and A in a packed texel; all 0 if the samples simply follow each other */
} dds_format;

/* These return false for a format that cannot be read. */
bool dds_format_from_dxgi(uint32_t number, dds_format *format);
bool dds_format_from_code(uint32_t four_characters, dds_format *format);
bool dds_format_from_masks(uint32_t bits, const uint32_t masks[4], dds_format *format);

/* Fills each texel of the block. `out` starts zeroed, which gives a format of two channels its blue. */
void dds_format_decode(const dds_format *format, const uint8_t *block, block_texels *out);

#endif
