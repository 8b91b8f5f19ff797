/* `glisk material`: a texture set becomes a folder with material.json and its maps. */
#include "cli/material.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "log.h"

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

static bool place(const char *folder, const char *name, output_file *file, glisk_error *error)
{
    return snprintf(file->path, sizeof file->path, "%s/%s", folder, name) < (int)sizeof file->path ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL, "the output's name is too long");
}

/* A map beside no material.json is not from an earlier run, and may well be one of the set's own files. */
static bool check_replaceable(const output_file *map, const output_file *json, glisk_error *error)
{
    return access(map->path, F_OK) != 0 || access(json->path, F_OK) == 0 ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s would be overwritten; choose another folder with -o",
                           map->path);
}

static bool save(const char *folder, const glisk_material *material, glisk_error *error)
{
    char *text = glisk_material_json(material, NULL);
    if (!text)
        return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    output_file files[GLISK_MAX_MATERIAL_MAPS + 1], *json = &files[material->map_count];
    *json = (output_file){.bytes = text, .size = strlen(text) + 1};
    text[json->size - 1] = '\n';
    bool ok = place(folder, "material.json", json, error);
    for (size_t i = 0; ok && i < material->map_count; i++) {
        files[i] = (output_file){.bytes = material->maps[i].bytes, .size = material->maps[i].size};
        ok = place(folder, material->maps[i].name, &files[i], error) && check_replaceable(&files[i], json, error);
    }
    ok = ok && file_make_folder(folder, error) && files_write(files, material->map_count + 1, error);
    free(text);
    return ok;
}

int command_material(const options *given)
{
    if (!given->output)
        return status_of_usage("material", "name the folder to write with -o DIR");
    glisk_error error = {0};
    glisk_material material = {0};
    bool ok = generate(given, &material, &error) && save(given->output, &material, &error);
    cJSON *warnings = cJSON_Parse(material.warnings);
    log_warnings(warnings);
    cJSON_Delete(warnings);
    glisk_material_release(&material);
    return ok ? STATUS_DONE : status_of_error(given, &error);
}
