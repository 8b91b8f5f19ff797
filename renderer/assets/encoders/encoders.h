/* Writers of the formats with integer samples. Given a valid image, they fail only for want of memory. */
#ifndef GLISK_ASSETS_ENCODERS_ENCODERS_H
#define GLISK_ASSETS_ENCODERS_ENCODERS_H

#include "base/encoding.h"
#include "glisk/image.h"

bool encode_png(const glisk_image *image, memory_file *file);
bool encode_jpeg(const glisk_image *image, memory_file *file);
bool encode_webp(const glisk_image *image, memory_file *file);

#endif
