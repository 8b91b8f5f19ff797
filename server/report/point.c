#include "report/point.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/error.h"
#include "common/result.h"
#include "glisk/store.h"
#include "report/thumbnail.h"

static const char ERROR_MAP[] = "flip";
enum { REFERENCE_ID_DIGITS = 12 };

typedef struct {
    output_file files[GLISK_IMAGE_KINDS + 3]; /* with the error map, the reference and the record */
    size_t count;
} file_list;

/* The colour picture stands for the point, or else the first. */
static void add_thumbnail(const point_saver *saver, const char *name, const output_file *file, cJSON *record)
{
    bool color = strcmp(name, "color") == 0;
    const char *key = strcmp(name, ERROR_MAP) == 0 ? "error_map" : "thumbnail";
    if (record_member(record, key) && !color)
        return;
    char *uri = thumbnail_make(file->bytes, file->size, color, glisk_sweep_total(saver->sweep), saver->limits);
    cJSON_DeleteItemFromObjectCaseSensitive(record, key);
    if (uri)
        cJSON_AddStringToObject(record, key, uri);
    free(uri);
}

static bool fail_unreadable(uint64_t index, glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_IO, NULL, "point %" PRIu64 " has a picture that glisk cannot read",
                           index);
}

static bool note_file(const output_file *file, cJSON *record, glisk_error *error)
{
    return cJSON_AddNumberToObject(record_member(record, "files"), basename(file->path), (double)file->size) ||
           fail_memory(error);
}

static bool add_picture(const point_saver *saver, uint64_t index, const cJSON *image, cJSON *record, file_list *list,
                        glisk_error *error)
{
    bool error_map = image->string && strcmp(image->string, ERROR_MAP) == 0;
    bool known = error_map || (image->string && picture_name(image->string));
    output_file file = {.size = 0};
    uint8_t *bytes = known && list->count <= GLISK_IMAGE_KINDS ? picture_decode(image, &file.size) : NULL;
    if (!bytes)
        return fail_unreadable(index, error);
    file.bytes = bytes;
    add_thumbnail(saver, image->string, &file, record);
    if (error_map && !glisk_sweep_settings_of(saver->sweep)->error_maps) {
        free(bytes);
        return true;
    }
    folder_path(file.path, saver->folder, "%" PRIu64 ".%s.%s", index, image->string,
                glisk_format_of_bytes(bytes, file.size)->extension + 1);
    list->files[list->count++] = file;
    return note_file(&file, record, error);
}

/* A reference is named by its content, so the points and shards that share it write it once. An image to compare with
 * is the user's own file, and gets only a thumbnail. */
static bool add_reference(const point_saver *saver, uint64_t index, const cJSON *png, cJSON *record, file_list *list,
                          glisk_error *error)
{
    output_file file = {.size = 0};
    uint8_t *bytes = picture_decode(png, &file.size);
    if (!bytes)
        return fail_unreadable(index, error);
    file.bytes = bytes;
    glisk_asset_id content = glisk_asset_id_of(bytes, file.size);
    char *id = strchr(content.text, ':') + 1;
    id[REFERENCE_ID_DIGITS] = '\0';
    folder_path(file.path, saver->folder, FOLDER_REFERENCE ".%s.png", id);
    char *uri = thumbnail_make(bytes, file.size, true, glisk_sweep_total(saver->sweep), saver->limits);
    if (uri && cJSON_AddStringToObject(record, "reference_thumbnail", uri))
        cJSON_AddStringToObject(record, "reference_id", id);
    free(uri);
    bool traced = !glisk_sweep_settings_of(saver->sweep)->compare_image;
    struct stat found;
    if (traced && (stat(file.path, &found) != 0 || (size_t)found.st_size != file.size))
        list->files[list->count++] = file;
    else
        free(bytes);
    return !traced || note_file(&file, record, error);
}

static bool add_record(const char *folder, uint64_t index, const cJSON *record, file_list *list, glisk_error *error)
{
    char *text = cJSON_PrintUnformatted(record);
    if (!text)
        return fail_memory(error);
    output_file *file = &list->files[list->count++];
    *file = (output_file){.bytes = text, .size = strlen(text)};
    folder_record_path(file->path, folder, index);
    return true;
}

bool point_save(const point_saver *saver, uint64_t index, cJSON *line, glisk_error *error)
{
    if (!folder_pin(saver->folder, line, error))
        return false;
    cJSON *images = cJSON_DetachItemFromObjectCaseSensitive(line, "images");
    cJSON *reference = cJSON_DetachItemFromObjectCaseSensitive(line, "reference_png");
    cJSON_DeleteItemFromObjectCaseSensitive(line, "values");
    file_list list = {.count = 0};
    bool ok = cJSON_AddObjectToObject(line, "files") || fail_memory(error);
    for (const cJSON *image = images ? images->child : NULL; ok && image; image = image->next)
        ok = add_picture(saver, index, image, line, &list, error);
    ok = ok && (!reference || add_reference(saver, index, reference, line, &list, error)) &&
         add_record(saver->folder, index, line, &list, error) &&
         folder_write(saver->folder, list.files, list.count, error);
    for (size_t i = 0; i < list.count; i++)
        free((void *)list.files[i].bytes);
    cJSON_Delete(images);
    cJSON_Delete(reference);
    return ok;
}
