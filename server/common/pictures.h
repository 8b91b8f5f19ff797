/* The `images` of a daemon's answer. */
#ifndef GLISK_COMMON_PICTURES_H
#define GLISK_COMMON_PICTURES_H

#include <cJSON.h>

#include "glisk/image.h"

/* GLISK_IMAGE_KINDS for an unknown name. A name becomes part of a file's, so only a known one may be taken. */
glisk_image_kind picture_kind(const char *name);

/* The file in a base64 string, for the caller to free; NULL if it is anything else. */
uint8_t *picture_decode(const cJSON *image, size_t *size);

#endif
