/* A sweep's folder: the pictures, and under .glisk-sweep the state, which is the sweep's identity and a record for each
 * point. A record is written after its pictures, so any number of processes can share the folder, and die at any time.
 */
#ifndef GLISK_REPORT_FOLDER_H
#define GLISK_REPORT_FOLDER_H

#include "common/files.h"
#include "glisk/sweep_file.h"

#define FOLDER_STATE ".glisk-sweep"
#define FOLDER_REFERENCE "reference" /* a reference's file is this, its id and ".png" */
#define FOLDER_CAMERAS "cameras.json"
#define FOLDER_COCO "annotations.json"

/* Makes the folder and claims it, or checks that it is this sweep's already. No file that the sweep may write there may
 * be one of the inputs. */
bool folder_claim(const char *folder, const glisk_sweep_file *sweep, const glisk_inputs *inputs, glisk_error *error);

/* Pins the files that a point read, and the pixels that it was scored against. Fails if one differs from its pin. */
bool folder_pin(const char *folder, const cJSON *line, glisk_error *error);

/* Waits until no other process holds the folder. Closing the descriptor lets go. It is -1 on storage without locks. */
int folder_lock(const char *folder);

/* Sets the path of a file in the folder. */
void folder_path(char path[PATH_MAX], const char *folder, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void folder_record_path(char path[PATH_MAX], const char *folder, uint64_t index);

/* As files_write. What a killed process leaves half written lies with the state, not among the pictures. */
bool folder_write(const char *folder, const output_file *files, size_t count, glisk_error *error);

/* The points that have a record, in rising order. The caller frees `*indices`. */
bool folder_list(const char *folder, uint64_t **indices, size_t *count, glisk_error *error);

/* A record is the point's line less `values` and its pictures, with `files` (name to size), `thumbnail`, `error_map`,
 * `reference_id` and `reference_thumbnail`. NULL if there is none that can be read, or a picture of it is gone or cut
 * short. */
cJSON *folder_read_record(const char *folder, uint64_t index);

static inline cJSON *record_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Empty if it is not a string. */
static inline const char *record_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(record_member(object, key));
    return text ? text : "";
}

bool record_is_ok(const cJSON *record);

#endif
