#include "base/encoding.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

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
