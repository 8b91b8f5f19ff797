/* The DDS container. Only the largest level of the first picture, or of each face of the first cube, is decoded. */
#include <ctype.h>
#include <string.h>

#include "assets/image/codecs.h"
#include "assets/image/dds.h"

enum { CAPS2_CUBE = 0x200, CAPS2_ALL_FACES = 0xfc00, CAPS2_VOLUME = 0x200000 };
enum { DIMENSION_VOLUME = 4, MISC_CUBE = 0x4, ALPHA_MODE_MASK = 7, ALPHA_PREMULTIPLIED = 2 };

typedef struct {
    dds_header header;
    texel_format format;
    size_t width, height, faces;
    size_t start; /* of the texels */
} dds_layout;

static bool read_dx10_format(decoding *d, const dds_header *header, texel_format *format)
{
    if (d->size < sizeof *header)
        return decoding_cut_short(d);
    if ((header->alpha_mode & ALPHA_MODE_MASK) == ALPHA_PREMULTIPLIED)
        return decoding_refuse(d, "is a DDS file with premultiplied alpha; save it with straight alpha");
    return dds_format_from_dxgi(header->dxgi_format, format) ||
           decoding_refuse(d, "is a DDS file in DXGI format %u, which cannot be read", header->dxgi_format);
}

static bool read_coded_format(decoding *d, const dds_header *header, texel_format *format)
{
    if (dds_format_from_code(header->four_cc, format))
        return true;
    const uint8_t *code = (const uint8_t *)&header->four_cc;
    if (isalnum(code[0]) && isalnum(code[1]) && isalnum(code[2]) && isalnum(code[3]))
        return decoding_refuse(d, "is a DDS file in the format %.4s, which cannot be read", (const char *)code);
    return decoding_refuse(d, "is a DDS file in Direct3D format %u, which cannot be read", header->four_cc);
}

static bool read_masked_format(decoding *d, const dds_header *header, texel_format *format)
{
    uint32_t flags = header->format_flags, masks[4];
    memcpy(masks, header->masks, sizeof masks);
    if (flags & DDPF_LUMINANCE)
        masks[1] = masks[2] = masks[0];
    if (!(flags & DDPF_ALPHAPIXELS))
        masks[3] = 0;
    return (flags & (DDPF_RGB | DDPF_LUMINANCE) && dds_format_from_masks(header->bit_count, masks, format)) ||
           decoding_refuse(d, "is a DDS file whose pixels are neither RGB nor grey of 8 to 32 bits");
}

static bool read_layout(decoding *d, dds_layout *layout)
{
    if (d->size < DDS_HEADER_BYTES)
        return decoding_cut_short(d);
    const dds_header *header = memcpy(&layout->header, d->bytes, d->size < sizeof *header ? d->size : sizeof *header);
    bool coded = header->format_flags & DDPF_FOURCC, dx10 = coded && memcmp(&header->four_cc, "DX10", 4) == 0;
    if (!(dx10 ? read_dx10_format : coded ? read_coded_format : read_masked_format)(d, header, &layout->format))
        return false;
    uint32_t caps = header->caps2;
    d->cube = caps & CAPS2_CUBE || (dx10 && header->misc_flags & MISC_CUBE);
    layout->width = header->width;
    layout->height = header->height;
    layout->faces = d->cube ? 6 : 1;
    layout->start = dx10 ? sizeof *header : DDS_HEADER_BYTES;
    if (caps & CAPS2_VOLUME || (dx10 && header->dimension == DIMENSION_VOLUME))
        return decoding_refuse(d, "is a DDS volume, not a flat picture");
    if (d->cube && !d->environment)
        return decoding_refuse(d, "is a cube map, which can only be an environment");
    if (d->cube && (layout->width != layout->height || (!dx10 && (caps & CAPS2_ALL_FACES) != CAPS2_ALL_FACES)))
        return decoding_refuse(d, "is a cube map without six square faces");
    return decoding_check_size(d, (int64_t)layout->width, (int64_t)(layout->height * layout->faces));
}

/* A side of 0 counts as 1. */
static size_t level_bytes(const texel_format *format, size_t width, size_t height)
{
    return texel_format_bytes(format, width ? width : 1, height ? height : 1);
}

/* With all its levels. */
static size_t face_bytes(const dds_layout *layout)
{
    size_t bytes = level_bytes(&layout->format, layout->width, layout->height);
    for (uint32_t level = 1; level < layout->header.mip_count && (layout->width | layout->height) >> level; level++)
        bytes += level_bytes(&layout->format, layout->width >> level, layout->height >> level);
    return bytes;
}

static void decode_face(decoding *d, const dds_layout *layout, const uint8_t *blocks, size_t face)
{
    size_t samples = decoding_samples(d), bytes = layout->width * layout->height * samples * sample_size(d->image.type);
    texel_target target = {(uint8_t *)d->image.rgba + face * bytes,
                           layout->width,
                           layout->height,
                           d->image.type,
                           samples,
                           .swizzle = NULL};
    texel_format_decode(&layout->format, blocks, &target);
}

bool decode_dds(decoding *d)
{
    dds_layout layout = {0};
    if (!read_layout(d, &layout))
        return false;
    size_t stride = face_bytes(&layout);
    if (stride * layout.faces > d->size - layout.start)
        return decoding_cut_short(d);
    if (!decoding_allocate(d, (int64_t)layout.width, (int64_t)(layout.height * layout.faces), layout.format.type))
        return false;
    d->image.two_channel = layout.format.channels == 2;
    for (size_t face = 0; face < layout.faces; face++)
        decode_face(d, &layout, d->bytes + layout.start + face * stride, face);
    return true;
}
