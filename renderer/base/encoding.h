/* What encoders of files share: a file in memory, and deflate. */
#ifndef GLISK_BASE_ENCODING_H
#define GLISK_BASE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A file that grows in memory. A zeroed one is empty; `bytes` comes from malloc. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} memory_file;

bool memory_file_write(memory_file *file, size_t offset, const void *bytes, size_t size);

/* Pieces are bare deflate blocks that end on a byte, so that they can be made apart and joined. */
typedef enum { DEFLATE_ZLIB_STREAM, DEFLATE_PIECE, DEFLATE_LAST_PIECE } deflate_form;

/* From malloc, or NULL. `size` is under 4 GB. With `runs_only`, matches reach two bytes back: in a filtered picture
 * those further away are mostly chance, and cost more bits than the bytes that they replace. */
uint8_t *deflate_bytes(uint8_t *bytes, size_t size, deflate_form form, bool runs_only, size_t *deflated_size);

#endif
