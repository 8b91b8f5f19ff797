/* The DDS container. Only the largest level of the first picture, or of each face of the first cube, is decoded. */
#include <ctype.h>
#include <string.h>

#include "assets/image/bitmap_formats.h"
#include "assets/image/dds_format.h"

/* Where the fields are, from the start of the file. */
enum {
    AT_HEIGHT = 12,
    AT_WIDTH = 16,
    AT_LEVELS = 28,
    AT_FORMAT_FLAGS = 80,
    AT_CODE = 84,
    AT_BITS = 88,
    AT_MASKS = 92,
    AT_CAPS2 = 112,
    HEADER_BYTES = 128,
    AT_DXGI_FORMAT = 128,
    AT_DIMENSION = 132,
    AT_MISC_FLAGS = 136,
    AT_ALPHA_MODE = 144,
    DX10_HEADER_BYTES = 148,
};
enum { FORMAT_ALPHA = 0x1, FORMAT_CODE = 0x4, FORMAT_RGB = 0x40, FORMAT_LUMINANCE = 0x20000 };
enum { CAPS2_CUBE = 0x200, CAPS2_ALL_FACES = 0xfc00, CAPS2_VOLUME = 0x200000 };
enum { DIMENSION_VOLUME = 4, MISC_CUBE = 0x4, ALPHA_MODE_MASK = 7, ALPHA_PREMULTIPLIED = 2 };

typedef struct {
    dds_format format;
    size_t width, height, faces;
    size_t start; /* of the texels */
} dds_layout;

static uint32_t field(const decoding *d, size_t at)
{
    return little_endian(d->bytes + at, 4);
}

static bool read_dx10_format(decoding *d, dds_format *format)
{
    if (d->size < DX10_HEADER_BYTES)
        return decoding_cut_short(d);
    if ((field(d, AT_ALPHA_MODE) & ALPHA_MODE_MASK) == ALPHA_PREMULTIPLIED)
        return decoding_refuse(d, "is a DDS file with premultiplied alpha; save it with straight alpha");
    return dds_format_from_dxgi(field(d, AT_DXGI_FORMAT), format) ||
           decoding_refuse(d, "is a DDS file in DXGI format %u, which cannot be read", field(d, AT_DXGI_FORMAT));
}

static bool read_coded_format(decoding *d, dds_format *format)
{
    if (dds_format_from_code(field(d, AT_CODE), format))
        return true;
    const uint8_t *code = d->bytes + AT_CODE;
    if (isalnum(code[0]) && isalnum(code[1]) && isalnum(code[2]) && isalnum(code[3]))
        return decoding_refuse(d, "is a DDS file in the format %.4s, which cannot be read", (const char *)code);
    return decoding_refuse(d, "is a DDS file in Direct3D format %u, which cannot be read", field(d, AT_CODE));
}

static bool read_masked_format(decoding *d, dds_format *format)
{
    uint32_t flags = field(d, AT_FORMAT_FLAGS), masks[4];
    for (size_t c = 0; c < 4; c++)
        masks[c] = field(d, AT_MASKS + 4 * c);
    if (flags & FORMAT_LUMINANCE)
        masks[1] = masks[2] = masks[0];
    if (!(flags & FORMAT_ALPHA))
        masks[3] = 0;
    return (flags & (FORMAT_RGB | FORMAT_LUMINANCE) && dds_format_from_masks(field(d, AT_BITS), masks, format)) ||
           decoding_refuse(d, "is a DDS file whose pixels are neither RGB nor grey of 8 to 32 bits");
}

static bool read_layout(decoding *d, dds_layout *layout)
{
    if (d->size < HEADER_BYTES)
        return decoding_cut_short(d);
    bool coded = field(d, AT_FORMAT_FLAGS) & FORMAT_CODE, dx10 = coded && memcmp(d->bytes + AT_CODE, "DX10", 4) == 0;
    if (!(dx10 ? read_dx10_format : coded ? read_coded_format : read_masked_format)(d, &layout->format))
        return false;
    uint32_t caps = field(d, AT_CAPS2);
    d->cube = caps & CAPS2_CUBE || (dx10 && field(d, AT_MISC_FLAGS) & MISC_CUBE);
    layout->width = field(d, AT_WIDTH);
    layout->height = field(d, AT_HEIGHT);
    layout->faces = d->cube ? 6 : 1;
    layout->start = dx10 ? DX10_HEADER_BYTES : HEADER_BYTES;
    if (caps & CAPS2_VOLUME || (dx10 && field(d, AT_DIMENSION) == DIMENSION_VOLUME))
        return decoding_refuse(d, "is a DDS volume, not a flat picture");
    if (d->cube && !d->environment)
        return decoding_refuse(d, "is a cube map, which can only be an environment");
    if (d->cube && (layout->width != layout->height || (!dx10 && (caps & CAPS2_ALL_FACES) != CAPS2_ALL_FACES)))
        return decoding_refuse(d, "is a cube map without six square faces");
    return decoding_check_size(d, (int64_t)layout->width, (int64_t)(layout->height * layout->faces));
}

static size_t block_side(const dds_format *format)
{
    return format->decompress ? 4 : 1;
}

/* With all its levels. */
static size_t face_bytes(const decoding *d, const dds_layout *layout)
{
    uint32_t levels = field(d, AT_LEVELS);
    size_t side = block_side(&layout->format), blocks = 0;
    for (uint32_t level = 0; level == 0 || (level < levels && (layout->width | layout->height) >> level); level++) {
        size_t width = layout->width >> level, height = layout->height >> level;
        blocks += (width ? (width + side - 1) / side : 1) * (height ? (height + side - 1) / side : 1);
    }
    return blocks * (size_t)layout->format.block_bytes;
}

static void decode_face(decoding *d, const dds_layout *layout, const uint8_t *block, size_t face)
{
    size_t sample_bytes = sample_size(d->image.type), texel_bytes = decoding_samples(d) * sample_bytes;
    size_t side = block_side(&layout->format);
    uint8_t *texels = (uint8_t *)d->image.rgba + face * layout->width * layout->height * texel_bytes;
    block_texels decoded = {.floats = {{0}}};
    for (size_t top = 0; top < layout->height; top += side) {
        for (size_t left = 0; left < layout->width; left += side, block += layout->format.block_bytes) {
            dds_format_decode(&layout->format, block, &decoded);
            for (size_t y = 0; y < side && top + y < layout->height; y++)
                for (size_t x = 0; x < side && left + x < layout->width; x++)
                    memcpy(texels + ((top + y) * layout->width + left + x) * texel_bytes,
                           (const uint8_t *)&decoded + (4 * y + x) * 4 * sample_bytes, texel_bytes);
        }
    }
}

bool decode_dds(decoding *d)
{
    dds_layout layout = {0};
    if (!read_layout(d, &layout))
        return false;
    size_t stride = face_bytes(d, &layout);
    if (stride * layout.faces > d->size - layout.start)
        return decoding_cut_short(d);
    if (!decoding_allocate(d, (int64_t)layout.width, (int64_t)(layout.height * layout.faces), layout.format.type))
        return false;
    d->image.two_channel = layout.format.channels == 2;
    for (size_t face = 0; face < layout.faces; face++)
        decode_face(d, &layout, d->bytes + layout.start + face * stride, face);
    return true;
}
