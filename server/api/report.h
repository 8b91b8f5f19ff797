/* Turns a result into files and `stats`, the same way for the daemon and the command line. */
#ifndef GLISK_API_REPORT_H
#define GLISK_API_REPORT_H

#include <cJSON.h>

#include "glisk/renderer.h"

typedef struct {
    uint8_t *bytes;
    size_t size;
    const char *name;
} image_file;

/* Encodes each image into the same place in `files`, which starts out zeroed, and frees its pixels. The caller calls
 * report_free_files, also on failure. */
bool report_encode(glisk_result *result, image_file files[GLISK_IMAGE_KINDS], glisk_error *error);
void report_free_files(image_file files[GLISK_IMAGE_KINDS]);

/* Writes `"images":{NAME:base64,...}` and a terminator, and returns where that lies. It is put together by hand, since
 * a JSON library would copy each image twice. */
char *report_write_images(char *text, const image_file *files, size_t count);
/* The most that it writes. */
size_t report_images_size(const image_file *files, size_t count);

/* Lists a step that ran outside the renderer, before or after the passes so far. */
typedef enum { STEP_BEFORE, STEP_AFTER } step_place;
void report_add_step(glisk_result *result, step_place place, const char *name, double ms);

/* NULL if memory ran out. */
cJSON *report_stats(const glisk_result *result, double total_ms, double queue_ms);

/* The value of the Server-Timing header. */
void report_server_timing(const glisk_result *result, char *text, size_t size);

#endif
