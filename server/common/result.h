/* A result as the daemon and the command line pass it on: its files, their base64, and `stats`. */
#ifndef GLISK_COMMON_RESULT_H
#define GLISK_COMMON_RESULT_H

#include <cJSON.h>

#include "glisk/renderer.h"

typedef struct {
    uint8_t *bytes;
    size_t size;
    const char *name;
} image_file;

/* Encodes each image into the same place in `files`, which starts out zeroed, and frees its pixels. The caller calls
 * result_free_files, also on failure. */
bool result_encode(glisk_result *result, image_file files[GLISK_IMAGE_KINDS], glisk_error *error);
void result_free_files(image_file files[GLISK_IMAGE_KINDS]);

/* `"images":{NAME:base64,...}` between two texts, for the caller to free; NULL if memory ran out. It is put together by
 * hand, since a JSON library would copy each image twice. */
char *result_json_with_images(const char *before, const image_file *files, size_t count, const char *after);

/* Lists a step that ran outside the renderer, before or after the passes so far. */
typedef enum { STEP_BEFORE, STEP_AFTER } step_place;
void result_add_step(glisk_result *result, step_place place, const char *name, double ms);

/* NULL if memory ran out. */
cJSON *result_stats(const glisk_result *result, double total_ms, double queue_ms);

/* The value of the Server-Timing header. */
void result_server_timing(const glisk_result *result, char *text, size_t size);

/* The lasting copy of a known image's name, or NULL. A name becomes part of a file's, so no other may be taken. */
const char *picture_name(const char *name);

/* The caller frees the text; NULL if memory ran out. */
char *picture_in_base64(const char *prefix, const void *file, size_t size);

/* The file in a base64 string, for the caller to free; NULL if it is anything else. */
uint8_t *picture_decode(const cJSON *image, size_t *size);

#endif
