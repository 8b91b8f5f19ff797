/* stb_image decodes the pixels, but only of a file whose length has been checked here: it would make up the rest of a
 * truncated one. */
#include <limits.h>
#include <stb_image.h>

#include "assets/image/codecs.h"

enum { HEADER_BYTES = 18 };
enum { TYPE_PALETTE = 1, TYPE_COLOR = 2, TYPE_GREY = 3, TYPE_RUNS = 8 };
enum { ALPHA_BITS = 15, RIGHT_TO_LEFT = 16 };

typedef struct {
    uint32_t id_bytes, has_palette, type, palette_start, palette_count, palette_bits, width, height, bits, flags;
} tga_header;

static tga_header read_header(const uint8_t *bytes)
{
    return (tga_header){
        .id_bytes = bytes[0],
        .has_palette = bytes[1],
        .type = bytes[2],
        .palette_start = little_endian(bytes + 3, 2),
        .palette_count = little_endian(bytes + 5, 2),
        .palette_bits = bytes[7],
        .width = little_endian(bytes + 12, 2),
        .height = little_endian(bytes + 14, 2),
        .bits = bytes[16],
        .flags = bytes[17],
    };
}

static bool is_color_depth(uint32_t bits)
{
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

bool looks_like_tga(const uint8_t *bytes, size_t size)
{
    if (size < HEADER_BYTES)
        return false;
    tga_header header = read_header(bytes);
    uint32_t kind = header.type & ~TYPE_RUNS;
    if (kind == TYPE_COLOR)
        return !header.has_palette && is_color_depth(header.bits);
    if (header.bits != 8 && header.bits != 16)
        return false;
    if (kind == TYPE_PALETTE)
        return header.has_palette == 1 && header.palette_count > 0 && is_color_depth(header.palette_bits);
    return kind == TYPE_GREY && !header.has_palette;
}

static bool is_complete(const decoding *d, const tga_header *header)
{
    size_t at = HEADER_BYTES + header->id_bytes, pixel_bytes = (header->bits + 7) / 8;
    size_t pixels = (size_t)header->width * header->height;
    if (header->has_palette)
        at += header->palette_count * ((header->palette_bits + 7) / 8);
    if (!(header->type & TYPE_RUNS))
        return at + pixels * pixel_bytes <= d->size;
    for (size_t done = 0; done < pixels;) {
        if (at >= d->size)
            return false;
        size_t count = (d->bytes[at] & 127U) + 1;
        at += 1 + (d->bytes[at] & 128 ? 1 : count) * pixel_bytes;
        done += count;
    }
    return at <= d->size;
}

/* Some programs declare no alpha bits and still fill them. Others mean it, and leave zeros. */
static void fill_unused_alpha(bitmap *image)
{
    uint8_t *samples = image->rgba;
    size_t count = (size_t)image->width * (size_t)image->height * 4;
    for (size_t i = 3; i < count; i += 4)
        if (samples[i])
            return;
    for (size_t i = 3; i < count; i += 4)
        samples[i] = 255;
}

bool decode_tga(decoding *d)
{
    tga_header header = read_header(d->bytes);
    if (!decoding_check_size(d, header.width, header.height))
        return false;
    if (header.has_palette && header.palette_start != 0)
        return decoding_refuse(d, "is a TGA file whose palette does not start at index 0");
    if (!is_complete(d, &header))
        return decoding_cut_short(d);
    if (d->size > INT_MAX)
        return decoding_refuse(d, "is a TGA file of more than 2 GiB");
    d->image.rgba = stbi_load_from_memory(d->bytes, (int)d->size, &d->image.width, &d->image.height, NULL, 4);
    if (!d->image.rgba)
        return decoding_refuse(d, "is a TGA file that cannot be read: %s", stbi_failure_reason());
    d->turn.mirror_x = header.flags & RIGHT_TO_LEFT;
    if (!(header.flags & ALPHA_BITS))
        fill_unused_alpha(&d->image);
    return true;
}
