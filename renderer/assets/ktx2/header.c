/* The header of a KTX2 file, and its index of the sections and levels. */
#include <string.h>

#include "assets/ktx2/parts.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a KTX2 header is copied as it lies");

static const char IDENTIFIER[] = "\xabKTX 20\xbb\r\n\x1a\n";
enum { MOST_LEVELS = 32 };

typedef struct {
    char identifier[12];
    uint32_t vk_format, type_size, width, height, depth, layer_count, face_count, level_count, scheme;
    uint32_t descriptor_offset, descriptor_size, pairs_offset, pairs_size;
    uint64_t global_offset, global_size;
} ktx2_header;

typedef struct {
    uint64_t offset, size, inflated_size;
} level_entry;

static bool find_section(const ktx2_file *file, uint64_t offset, uint64_t size, ktx2_span *section)
{
    return ktx2_span_part(file->whole, offset, size, section) || ktx2_refuse(file, "is cut short");
}

/* The largest level is the first in the index. The others are not read, but must be there. */
static bool find_levels(ktx2_file *file)
{
    if (file->level_count > MOST_LEVELS)
        return ktx2_damaged(file, "it claims %u levels", file->level_count);
    if (file->whole.size < sizeof(ktx2_header) + file->level_count * sizeof(level_entry))
        return ktx2_refuse(file, "is cut short");
    for (size_t level = file->level_count; level-- > 0;) {
        level_entry entry;
        memcpy(&entry, file->whole.bytes + sizeof(ktx2_header) + level * sizeof entry, sizeof entry);
        if (!find_section(file, entry.offset, entry.size, &file->level))
            return false;
        file->inflated_size = entry.inflated_size;
    }
    return true;
}

static bool check_flat(const ktx2_file *file, const ktx2_header *header)
{
    if (header->face_count == 6)
        return ktx2_refuse(file, "is a KTX2 cube map, not a flat picture");
    if (header->face_count != 1)
        return ktx2_damaged(file, "it claims %u faces", header->face_count);
    if (header->layer_count > 1)
        return ktx2_refuse(file, "is a KTX2 array of %u layers, not a flat picture", header->layer_count);
    return header->depth <= 1 || ktx2_refuse(file, "is a KTX2 3D texture, not a flat picture");
}

bool ktx2_open(ktx2_file *file)
{
    ktx2_header header;
    if (file->whole.size < sizeof header)
        return ktx2_refuse(file, "is cut short");
    memcpy(&header, file->whole.bytes, sizeof header);
    if (memcmp(header.identifier, IDENTIFIER, sizeof header.identifier) != 0)
        return ktx2_damaged(file, "its first bytes have been changed, as by a transfer as text");
    if (header.scheme > KTX2_ZLIB)
        return ktx2_refuse(file, "is a KTX2 file in supercompression scheme %u, which cannot be read", header.scheme);
    file->scheme = (ktx2_scheme)header.scheme;
    file->width = header.width;
    /* A 1D texture has a height of 0, and one that asks for mipmaps to be made has 0 levels. */
    file->height = header.height ? header.height : 1;
    file->level_count = header.level_count ? header.level_count : 1;

    ktx2_span descriptor = {0}, pairs = {0};
    return find_levels(file) && find_section(file, header.global_offset, header.global_size, &file->global_data) &&
           find_section(file, header.descriptor_offset, header.descriptor_size, &descriptor) &&
           find_section(file, header.pairs_offset, header.pairs_size, &pairs) &&
           ktx2_read_format(file, header.vk_format, descriptor) && ktx2_read_metadata(file, pairs) &&
           check_flat(file, &header);
}
