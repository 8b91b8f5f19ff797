/* Turns a result into files and `stats`, the same way for the daemon and the command line. */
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

/* Writes `"images":{NAME:base64,...}` and a terminator, and returns where that lies. It is put together by hand, since
 * a JSON library would copy each image twice. */
char *result_write_images(char *text, const image_file *files, size_t count);
/* The most that it writes. */
size_t result_images_size(const image_file *files, size_t count);

/* Lists a step that ran outside the renderer, before or after the passes so far. */
typedef enum { STEP_BEFORE, STEP_AFTER } step_place;
void result_add_step(glisk_result *result, step_place place, const char *name, double ms);

/* NULL if memory ran out. */
cJSON *result_stats(const glisk_result *result, double total_ms, double queue_ms);

/* The value of the Server-Timing header. */
void result_server_timing(const glisk_result *result, char *text, size_t size);

#endif
