/* The layout of DDS files, and their pixel formats. */
#ifndef GLISK_ASSETS_IMAGE_DDS_H
#define GLISK_ASSETS_IMAGE_DDS_H

#include "assets/texels/texel_format.h"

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

/* These return false for a format that cannot be read. */
bool dds_format_from_dxgi(uint32_t number, texel_format *format);
bool dds_format_from_code(uint32_t four_characters, texel_format *format);
bool dds_format_from_masks(uint32_t bits, const uint32_t masks[4], texel_format *format);

#endif
