/* The encoders behind glisk_image_encode. */
#ifndef GLISK_ASSETS_IMAGE_FILE_H
#define GLISK_ASSETS_IMAGE_FILE_H

#include "glisk/image.h"

/* A file that grows in memory. A zeroed one is empty; `bytes` comes from malloc. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} memory_file;

bool memory_file_write(memory_file *file, size_t offset, const void *bytes, size_t size);

/* A zlib stream from malloc, or NULL. `size` is under 4 GB. */
uint8_t *deflate_bytes(uint8_t *bytes, size_t size, size_t *deflated_size);

/* Given a valid image, these fail only for want of memory. */
bool image_encode_png(const glisk_image *image, memory_file *file);
bool image_encode_exr(const glisk_image *image, memory_file *file);

#endif
