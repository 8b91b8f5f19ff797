/* The pictures that a render returns, and their file formats. */
#ifndef GLISK_IMAGE_H
#define GLISK_IMAGE_H

#include <stddef.h>
#include <stdint.h>

#include "glisk/error.h"

typedef enum {
    GLISK_IMAGE_COLOR,
    GLISK_IMAGE_ALBEDO,
    GLISK_IMAGE_NORMAL,
    GLISK_IMAGE_POSITION,
    GLISK_IMAGE_DEPTH,
    GLISK_IMAGE_ROUGHNESS_METALLIC,
    GLISK_IMAGE_OBJECT_ID,
    GLISK_IMAGE_REFLECTION,
    GLISK_IMAGE_REFLECTION_SOURCE,
    GLISK_IMAGE_SCREEN_SPECULAR,
    GLISK_IMAGE_SCREEN_DIFFUSE,
    GLISK_IMAGE_EMITTER_UV,
    GLISK_IMAGE_ATTENUATION_UV,
    GLISK_IMAGE_MOTION,
    GLISK_IMAGE_NODE_ID,
    GLISK_IMAGE_LABEL_ID,
    GLISK_IMAGE_KINDS,
} glisk_image_kind;

typedef enum {
    GLISK_FORMAT_PNG,
    GLISK_FORMAT_PNG16,
    GLISK_FORMAT_EXR,
    GLISK_FORMAT_JPEG,
    GLISK_FORMAT_WEBP
} glisk_format;

typedef struct {
    const char *extension; /* a dot, and the name in requests of the first format that has it */
    const char *media_type;
    size_t sample_bytes; /* 1 or 2 for integers, which are tone mapped; 4 for floats, which are linear */
} glisk_format_info;

/* NULL for a number that is no format. */
const glisk_format_info *glisk_format_describe(glisk_format format);

/* The first format with the path's extension, in any letter case, or NULL. */
const glisk_format_info *glisk_format_of_name(const char *path);

/* The first format with the file's signature, or else PNG. */
const glisk_format_info *glisk_format_of_bytes(const uint8_t *bytes, size_t size);

/* Pixels ready to encode: rows from the top, always four samples a pixel, of uint8_t for PNG, JPEG and WebP,
 * host-order uint16_t for PNG16 and float for EXR. The file gets the first `channels` of them: 3 (RGB) or 4 (RGBA). */
typedef struct {
    glisk_image_kind kind;
    glisk_format format;
    uint32_t width, height, channels;
    void *pixels;
    int quality; /* of JPEG and WebP, from 1 to 100 */
} glisk_image;

enum { GLISK_MAX_WEBP_SIDE = 16383 };

/* The image's name in requests and replies. */
const char *glisk_image_name(glisk_image_kind kind);

/* Whether it is `object_id`, `node_id` or `label_id`. */
bool glisk_image_holds_ids(glisk_image_kind kind);

/* The size of `pixels`. */
size_t glisk_image_bytes(const glisk_image *image);

/* Makes the file; the caller frees `*file`. Needs no device, and is safe on any thread. */
bool glisk_image_encode(const glisk_image *image, uint8_t **file, size_t *size, glisk_error *error);

#endif
