#include "cli/material_record.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "glisk/store.h"

enum { MOST_RECORD_BYTES = 1 << 16 };

static const char *name_of(const output_file *file)
{
    return strrchr(file->path, '/') + 1;
}

char *material_record_make(const output_file *files, size_t count)
{
    cJSON *record = cJSON_CreateObject();
    bool ok = record != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = cJSON_AddStringToObject(record, name_of(&files[i]), glisk_asset_id_of(files[i].bytes, files[i].size).text);
    char *text = ok ? cJSON_Print(record) : NULL;
    cJSON_Delete(record);
    return text;
}

static bool check_replaceable(const cJSON *record, const output_file *file, glisk_error *error)
{
    struct stat status;
    if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    size_t size;
    char *old = file_read(file->path, (uint64_t)status.st_size, &size, error);
    if (!old)
        return false;
    const char *written = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, name_of(file)));
    bool replaceable = (size == file->size && memcmp(old, file->bytes, size) == 0) ||
                       (written && strcmp(written, glisk_asset_id_of(old, size).text) == 0);
    free(old);
    return replaceable ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL,
                           "%s %s, so it is kept and nothing was written; choose another folder with -o, or overwrite "
                           "it with --force",
                           file->path, written ? "has been edited" : "may be your own work");
}

bool material_record_check(const char *path, const output_file *files, size_t count, glisk_error *error)
{
    size_t size;
    char *text = file_read(path, MOST_RECORD_BYTES, &size, &(glisk_error){0});
    cJSON *record = text ? cJSON_ParseWithLength(text, size) : NULL;
    free(text);
    bool ok = true;
    for (size_t i = count; ok && i-- > 0;) /* material.json is last, and the one to name first */
        ok = check_replaceable(record, &files[i], error);
    cJSON_Delete(record);
    return ok;
}
