#include "assets/image/image_file.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 16384 };

bool memory_file_write(memory_file *file, size_t offset, const void *bytes, size_t size)
{
    if (size == 0)
        return true;
    size_t end = offset + size;
    if (end > file->capacity) {
        uint8_t *grown = realloc(file->bytes, end + end / 2);
        if (!grown)
            return false;
        file->bytes = grown;
        file->capacity = end + end / 2;
    }
    if (offset > file->size)
        memset(file->bytes + file->size, 0, offset - file->size);
    memcpy(file->bytes + offset, bytes, size);
    if (end > file->size)
        file->size = end;
    return true;
}

uint8_t *deflate_bytes(uint8_t *bytes, size_t size, deflate_form form, bool runs_only, size_t *deflated_size)
{
    /* Room for stored blocks, which ISA-L falls back to when the data does not compress. */
    size_t capacity = size + size / 1000 + 1024;
    struct {
        struct isal_zstream stream;
        uint8_t level[ISAL_DEF_LVL1_DEFAULT];
    } *work = calloc(1, sizeof *work);
    uint8_t *out = work ? malloc(capacity) : NULL;
    if (out) {
        struct isal_zstream *stream = &work->stream;
        isal_deflate_stateless_init(stream);
        stream->level = 1;
        stream->hist_bits = runs_only ? 1 : 0;
        stream->level_buf = work->level;
        stream->level_buf_size = sizeof work->level;
        stream->gzip_flag = form == DEFLATE_ZLIB_STREAM ? IGZIP_ZLIB : IGZIP_DEFLATE;
        stream->end_of_stream = form != DEFLATE_PIECE;
        stream->flush = form == DEFLATE_PIECE ? FULL_FLUSH : NO_FLUSH;
        stream->next_in = bytes;
        stream->avail_in = (uint32_t)size;
        stream->next_out = out;
        stream->avail_out = (uint32_t)capacity;
        if (isal_deflate_stateless(stream) != COMP_OK) {
            free(out);
            out = NULL;
        }
        *deflated_size = stream->total_out;
    }
    free(work);
    return out;
}

size_t glisk_image_bytes(const glisk_image *image)
{
    static const size_t sample_bytes[] = {[GLISK_FORMAT_PNG] = 1, [GLISK_FORMAT_PNG16] = 2, [GLISK_FORMAT_EXR] = 4};
    return (size_t)image->width * image->height * 4 * sample_bytes[image->format];
}

bool glisk_image_encode(const glisk_image *image, uint8_t **file, size_t *size, glisk_error *error)
{
    *file = NULL;
    *size = 0;
    if (image->width < 1 || image->width > MAX_SIDE || image->height < 1 || image->height > MAX_SIDE ||
        image->channels < 3 || image->channels > 4)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "cannot encode %u x %u pixels of %u channels",
                               image->width, image->height, image->channels);
    memory_file out = {0};
    if (!(image->format == GLISK_FORMAT_EXR ? image_encode_exr(image, &out) : image_encode_png(image, &out))) {
        free(out.bytes);
        return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory while encoding the %s image",
                               glisk_image_name(image->kind));
    }
    *file = out.bytes;
    *size = out.size;
    return true;
}
