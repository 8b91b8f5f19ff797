/* `glisk material`: a texture set becomes a folder with material.json and its maps. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/task.h"
#include "client/material_fetch.h"
#include "common/error.h"
#include "common/log.h"
#include "glisk/store.h"

enum { MOST_RECORD_BYTES = 1 << 16 };
enum { MAX_SUFFIX_BYTES = 16 << 10 }; /* escaped, it still fits the URL of a call */

static char *read_within(const char *path, uint64_t most, size_t *size, glisk_error *error)
{
    char *content = file_read(path, most, size, error);
    if (!content || *size <= most)
        return content;
    free(content);
    glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s is over its limit of %" PRIu64 " bytes", path, most);
    return NULL;
}

static bool generate(const options *given, glisk_material *material, glisk_error *error)
{
    const char *set = given->operands.items[0];
    struct stat status;
    glisk_material_desc desc = {.folder = stat(set, &status) == 0 && S_ISDIR(status.st_mode) ? set : NULL,
                                .limits = given->limits};
    char *suffixes =
        given->suffixes ? read_within(given->suffixes, MAX_SUFFIX_BYTES, &desc.suffixes_size, error) : NULL;
    if (given->suffixes && !suffixes)
        return false;
    char *zip = desc.folder ? NULL : read_within(set, given->limits.asset_bytes, &desc.zip_size, error);
    desc.suffixes = suffixes;
    desc.zip = (const uint8_t *)zip;
    bool ok = (desc.folder || zip) && (given->server ? material_fetch(given, &desc, material, error)
                                                     : glisk_material_generate(&desc, NULL, material, error));
    free(zip);
    free(suffixes);
    return ok;
}

/* A hidden record beside the files holds the id of each as it was written, which tells them from those that a user
 * wrote or edited. The caller frees the text. */
static char *material_record_make(const output_file *files, size_t count)
{
    cJSON *record = cJSON_CreateObject();
    bool ok = record != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = cJSON_AddStringToObject(record, basename(files[i].path),
                                     glisk_asset_id_of(files[i].bytes, files[i].size).text);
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
    const char *written = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, basename(file->path)));
    bool replaceable = (size == file->size && memcmp(old, file->bytes, size) == 0) ||
                       (written && strcmp(written, glisk_asset_id_of(old, size).text) == 0);
    free(old);
    return replaceable ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL,
                           "%s %s, so it is kept and nothing was written; choose another folder with -o, or overwrite "
                           "it with --force",
                           file->path, written ? "has been edited" : "may be your own work");
}

/* Fails if writing one of the files would lose content that is neither the new one nor in the record at `path`. */
static bool material_record_check(const char *path, const output_file *files, size_t count, glisk_error *error)
{
    cJSON *record = file_read_json(path, MOST_RECORD_BYTES);
    bool ok = true;
    for (size_t i = count; ok && i-- > 0;) /* material.json is last, and the one to name first */
        ok = check_replaceable(record, &files[i], error);
    cJSON_Delete(record);
    return ok;
}

static bool place(const char *folder, const char *name, output_file *file, glisk_error *error)
{
    return snprintf(file->path, sizeof file->path, "%s/%s", folder, name) < (int)sizeof file->path ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL, "the output's name is too long");
}

static bool spares_inputs(const options *given, const output_file *files, size_t count, glisk_error *error)
{
    glisk_inputs inputs;
    bool ok = inputs_begin(given, &inputs, error) &&
              glisk_inputs_add_texture_set(&inputs, given->operands.items[0], &given->limits, error) &&
              inputs_check_outputs(&inputs, files, count, error);
    glisk_inputs_release(&inputs);
    return ok;
}

/* `files` has room for one more. */
static bool write_with_record(const options *given, output_file *files, size_t count, glisk_error *error)
{
    char *text = material_record_make(files, count);
    if (!text)
        return fail_memory(error);
    output_file *record = &files[count];
    *record = (output_file){.bytes = text, .size = strlen(text)};
    bool ok = place(given->output, ".glisk-material", record, error) && spares_inputs(given, files, count + 1, error) &&
              (given->force || material_record_check(record->path, files, count, error)) &&
              file_make_folder(given->output, error) && files_write(NULL, files, count + 1, error);
    free(text);
    return ok;
}

static bool save(const options *given, const glisk_material *material, glisk_error *error)
{
    char *text = glisk_material_json(material, NULL);
    if (!text)
        return fail_memory(error);
    output_file files[GLISK_MAX_MATERIAL_MAPS + 2], *json = &files[material->map_count];
    *json = (output_file){.bytes = text, .size = strlen(text) + 1};
    text[json->size - 1] = '\n';
    bool ok = place(given->output, "material.json", json, error);
    for (size_t i = 0; ok && i < material->map_count; i++) {
        files[i] = (output_file){.bytes = material->maps[i].bytes, .size = material->maps[i].size};
        ok = place(given->output, material->maps[i].name, &files[i], error);
    }
    ok = ok && write_with_record(given, files, material->map_count + 1, error);
    free(text);
    return ok;
}

int command_material(const options *given)
{
    if (!given->output)
        return status_of_usage("material", "name the folder to write with -o DIR");
    glisk_error error = {0};
    glisk_material material = {0};
    bool ok = generate(given, &material, &error) && save(given, &material, &error);
    cJSON *warnings = cJSON_Parse(material.warnings);
    log_warnings(warnings);
    cJSON_Delete(warnings);
    glisk_material_release(&material);
    return ok ? STATUS_DONE : status_of_error(given, &error);
}
