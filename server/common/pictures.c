#include "common/pictures.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

glisk_image_kind picture_kind(const char *name)
{
    glisk_image_kind kind = 0;
    while (kind < GLISK_IMAGE_KINDS && strcmp(name, glisk_image_name(kind)) != 0)
        kind++;
    return kind;
}

uint8_t *picture_decode(const cJSON *image, size_t *size)
{
    if (!cJSON_IsString(image))
        return NULL;
    size_t length = strlen(image->valuestring);
    uint8_t *bytes = malloc(BASE64_DECODE_LENGTH(length) + 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (bytes && base64_decode_update(&decoder, size, bytes, length, image->valuestring) &&
        base64_decode_final(&decoder))
        return bytes;
    free(bytes);
    return NULL;
}
