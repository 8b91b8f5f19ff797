/* BasisLZ supercompression: finds the codebooks and the slices of the largest level, and joins colour and alpha. */
#include <stdlib.h>
#include <string.h>

#include "assets/ktx2/etc1s.h"
#include "assets/ktx2/parts.h"

/* The global data are this header, an `image_slices` for each level, and the three sections whose sizes it gives. */
typedef struct {
    uint16_t endpoint_count, selector_count;
    uint32_t endpoints_size, selectors_size, tables_size, extended_size;
} global_header;

typedef struct {
    uint32_t flags, color_offset, color_size, alpha_offset, alpha_size;
} image_slices;

enum { IS_P_FRAME = 2 };

static bool read_codebooks(const ktx2_file *file, const global_header *header, etc1s_codebooks *books)
{
    uint64_t endpoints_at = sizeof *header + file->level_count * sizeof(image_slices);
    uint64_t selectors_at = endpoints_at + header->endpoints_size, tables_at = selectors_at + header->selectors_size;
    ktx2_span endpoints, selectors, tables;
    if (!ktx2_span_part(file->global_data, endpoints_at, header->endpoints_size, &endpoints) ||
        !ktx2_span_part(file->global_data, selectors_at, header->selectors_size, &selectors) ||
        !ktx2_span_part(file->global_data, tables_at, header->tables_size, &tables))
        return ktx2_damaged(file, "its codebooks lie outside its global data");
    books->endpoint_count = header->endpoint_count;
    books->selector_count = header->selector_count;
    if (books->endpoint_count == 0 || !etc1s_read_endpoints(books, endpoints))
        return ktx2_damaged(file, "its ETC1S endpoints cannot be decoded");
    if (books->selector_count == 0 || !etc1s_read_selectors(books, selectors))
        return ktx2_damaged(file, "its ETC1S selectors cannot be decoded");
    return etc1s_read_tables(books, tables) || ktx2_damaged(file, "its Huffman tables cannot be decoded");
}

/* `alpha` may be NULL. Its slice is grey, and its green counts. */
static bool join_slices(const ktx2_file *file, etc1s_slice *color, etc1s_slice *alpha, const texel_target *target)
{
    for (size_t top = 0; top < target->height; top += 4) {
        for (size_t left = 0; left < target->width; left += 4) {
            block_texels texels, grey;
            if (!etc1s_slice_next(color, &texels) || (alpha && !etc1s_slice_next(alpha, &grey)))
                return ktx2_damaged(file, "its ETC1S block at texel (%zu, %zu) cannot be decoded", left, top);
            for (int i = 0; alpha && i < 16; i++)
                texels.u8[i][3] = grey.u8[i][1];
            texel_target_store(target, left, top, 4, &texels);
        }
    }
    return true;
}

static bool decode_image(const ktx2_file *file, const image_slices *image, const etc1s_codebooks *books,
                         const texel_target *target)
{
    bool has_alpha = file->format.channels == 4;
    ktx2_span color_data, alpha_data = {0};
    if (image->flags & IS_P_FRAME)
        return ktx2_damaged(file, "its picture refers to an earlier frame");
    if (!ktx2_span_part(file->level, image->color_offset, image->color_size, &color_data) ||
        (has_alpha && !ktx2_span_part(file->level, image->alpha_offset, image->alpha_size, &alpha_data)))
        return ktx2_damaged(file, "an ETC1S slice lies outside its level");
    size_t columns = (target->width + 3) / 4;
    etc1s_slice *color = etc1s_slice_open(books, color_data, columns);
    etc1s_slice *alpha = has_alpha ? etc1s_slice_open(books, alpha_data, columns) : NULL;
    bool done = color && (alpha || !has_alpha) ? join_slices(file, color, alpha, target)
                                               : asset_fail_memory(file->asset, file->error);
    free(color);
    free(alpha);
    return done;
}

bool basis_lz_decode(const ktx2_file *file, const texel_target *target)
{
    global_header header;
    image_slices image;
    if (file->global_data.size < sizeof header + sizeof image)
        return ktx2_damaged(file, "it lacks the global data of BasisLZ");
    memcpy(&header, file->global_data.bytes, sizeof header);
    memcpy(&image, file->global_data.bytes + sizeof header, sizeof image);
    etc1s_codebooks *books = malloc(sizeof *books);
    if (!books)
        return asset_fail_memory(file->asset, file->error);
    bool done = read_codebooks(file, &header, books) && decode_image(file, &image, books, target);
    free(books);
    return done;
}
