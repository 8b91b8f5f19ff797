#include "report/folder.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "glisk/image.h"

enum { STATE_VERSION = 1, LONGEST_NAME = 128, MOST_PIN_BYTES = 128, MOST_STATE_BYTES = 1 << 28 };

void folder_path(char path[PATH_MAX], const char *folder, const char *format, ...)
{
    char name[LONGEST_NAME];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
}

void folder_record_path(char path[PATH_MAX], const char *folder, uint64_t index)
{
    folder_path(path, folder, FOLDER_STATE "/%" PRIu64 ".json", index);
}

bool folder_write(const char *folder, const output_file *files, size_t count, glisk_error *error)
{
    char state[PATH_MAX];
    folder_path(state, folder, FOLDER_STATE);
    return files_write(state, files, count, error);
}

int folder_lock(const char *folder)
{
    char path[PATH_MAX];
    folder_path(path, folder, FOLDER_STATE "/lock");
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (file < 0 || lockf(file, F_LOCK, 0) == 0)
        return file;
    close(file);
    return -1;
}

/* What follows the number that a name starts with; NULL if it starts otherwise. */
static const char *after_index(const char *name, uint64_t *index)
{
    char *end;
    *index = strtoull(name, &end, 10);
    return isdigit((unsigned char)name[0]) && (name[0] != '0' || end == name + 1) ? end : NULL;
}

/* In any letter case, since some storage ignores it. */
static bool is_output_name(const char *name)
{
    uint64_t index;
    const char *rest = after_index(name, &index);
    bool picture = glisk_format_of_name(name);
    if (strncasecmp(name, FOLDER_REFERENCE ".", strlen(FOLDER_REFERENCE ".")) == 0)
        rest = name + strlen(FOLDER_REFERENCE);
    return (picture && rest && *rest == '.' && strchr(rest + 1, '.')) || strcasecmp(name, "results.csv") == 0 ||
           strcasecmp(name, "report.html") == 0 || strcasecmp(name, FOLDER_CAMERAS) == 0 ||
           strcasecmp(name, FOLDER_COCO) == 0;
}

/* What the sweep may write must be none of its inputs, nor lie in a folder that no sweep has claimed. */
static bool check_contents(const char *folder, const char *identity, const glisk_inputs *inputs, glisk_error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot use the folder %s: %m", folder);
    bool ok = true;
    char path[PATH_MAX] = "";
    for (const struct dirent *entry; ok && (entry = readdir(listing));) {
        if (!is_output_name(entry->d_name))
            continue;
        folder_path(path, folder, "%s", entry->d_name);
        ok = inputs_check_output(inputs, path, error);
    }
    closedir(listing);
    /* The identity is looked for last: a shard that started alongside writes it before any picture. */
    return ok && inputs_check_output(inputs, identity, error) &&
           (!*path || access(identity, F_OK) == 0 ||
            glisk_error_set(error, GLISK_ERROR_IO, NULL,
                            "%s is no sweep's folder, and holds %s, which a sweep would overwrite; choose "
                            "another folder",
                            folder, basename(path)));
}

static int compare_assets(const void *a, const void *b)
{
    return strcmp(((const glisk_sweep_asset *)a)->pointer, ((const glisk_sweep_asset *)b)->pointer);
}

/* The assets are sorted, so that two identities can be compared in step. */
static cJSON *make_identity(const glisk_sweep_file *sweep)
{
    glisk_sweep_asset *sorted = calloc(sweep->asset_count + 1, sizeof *sorted);
    cJSON *identity = cJSON_CreateObject();
    bool ok = sorted && cJSON_AddNumberToObject(identity, "version", STATE_VERSION) &&
              cJSON_AddStringToObject(identity, "sweep", sweep->outline.text);
    cJSON *assets = cJSON_AddObjectToObject(identity, "assets");
    for (size_t i = 0; ok && i < sweep->asset_count; i++)
        sorted[i] = sweep->assets[i];
    if (ok)
        qsort(sorted, sweep->asset_count, sizeof *sorted, compare_assets);
    for (size_t i = 0; ok && i < sweep->asset_count; i++)
        ok = cJSON_AddStringToObject(assets, sorted[i].pointer, sorted[i].content);
    free(sorted);
    if (ok && assets)
        return identity;
    cJSON_Delete(identity);
    return NULL;
}

static bool is_id(const char *content)
{
    return strncmp(content, "sha256:", strlen("sha256:")) == 0;
}

static bool fail_changed(const char *folder, const char *asset, glisk_error *error)
{
    return glisk_error_set(
        error, GLISK_ERROR_IO, NULL,
        "%s was made from other assets: \"%s\", or a file that it names, has changed; restore it, or "
        "choose another folder",
        folder, asset);
}

/* A pin holds the digest of a file that the points read by path, so that a folder never holds pictures of two versions.
 * Digests come from the renderer, so they also cover a daemon's library, and a file that changes during a run. */
static void pin_path(char pin[PATH_MAX], const char *folder, const char *path)
{
    glisk_asset_id name = glisk_asset_id_of(path, strlen(path));
    folder_path(pin, folder, FOLDER_STATE "/pin-%s", strchr(name.text, ':') + 1);
}

/* Fails if `path` is pinned to another digest. */
static bool pins_check(const char *folder, const char *path, const char *digest, glisk_error *error)
{
    char pin[PATH_MAX];
    pin_path(pin, folder, path);
    if (access(pin, F_OK) != 0)
        return true;
    size_t size;
    char *pinned = file_read(pin, MOST_PIN_BYTES, &size, error);
    bool same = pinned && (strcmp(pinned, digest) == 0 || fail_changed(folder, path, error));
    free(pinned);
    return same;
}

/* Under the lock, since shards may meet a file at the same time. */
static bool pin_once(const char *folder, const char *path, const char *digest, glisk_error *error)
{
    output_file pin = {.bytes = digest, .size = strlen(digest)};
    pin_path(pin.path, folder, path);
    if (access(pin.path, F_OK) == 0)
        return pins_check(folder, path, digest, error);
    int lock = folder_lock(folder);
    bool ok = access(pin.path, F_OK) == 0 || folder_write(folder, &pin, 1, error);
    close(lock);
    return ok && pins_check(folder, path, digest, error);
}

bool folder_pin(const char *folder, const cJSON *line, glisk_error *error)
{
    const cJSON *files = record_member(record_member(line, "stats"), "files");
    const cJSON *first = cJSON_IsObject(files) ? files->child : NULL;
    /* All are checked first, so that a point that is refused pins nothing. */
    for (const cJSON *file = first; file; file = file->next)
        if (cJSON_IsString(file) && !pins_check(folder, file->string, file->valuestring, error))
            return false;
    for (const cJSON *file = first; file; file = file->next)
        if (cJSON_IsString(file) && !pin_once(folder, file->string, file->valuestring, error))
            return false;
    /* Pinned by its place in the sweep, since its name changes when it is uploaded. */
    const char *compared = cJSON_GetStringValue(record_member(line, "compared"));
    return !compared || pin_once(folder, "/compare", compared, error);
}

static const char *reference_at(const glisk_sweep_file *sweep, const char *pointer)
{
    for (size_t i = 0; i < sweep->asset_count; i++)
        if (strcmp(sweep->assets[i].pointer, pointer) == 0)
            return sweep->assets[i].reference;
    return pointer;
}

/* A file that could not be read may turn up, so that the points that failed for want of it can be run again. But a
 * daemon's library may have had it meanwhile, and then it must be the same. */
static bool check_assets(const char *folder, const glisk_sweep_file *sweep, const cJSON *before, const cJSON *now,
                         glisk_error *error)
{
    const cJSON *old = before ? before->child : NULL;
    for (const cJSON *asset = now->child; asset; asset = asset->next, old = old->next) {
        const char *was = old ? cJSON_GetStringValue(old) : NULL, *is = asset->valuestring;
        if (was && strcmp(was, is) == 0)
            continue;
        if (!was || is_id(was) || !is_id(is))
            return fail_changed(folder, reference_at(sweep, asset->string), error);
        if (!pins_check(folder, was, strchr(is, ':') + 1, error))
            return false;
    }
    return true;
}

static bool check_identity(const char *folder, const glisk_sweep_file *sweep, const cJSON *before, const cJSON *now,
                           glisk_error *error)
{
    const cJSON *version = record_member(before, "version");
    if (!cJSON_IsNumber(version))
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s/" FOLDER_STATE "/sweep.json cannot be read", folder);
    if (version->valuedouble != STATE_VERSION)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s has format version %g, and this glisk reads version %d",
                               folder, version->valuedouble, STATE_VERSION);
    if (!cJSON_Compare(record_member(before, "sweep"), record_member(now, "sweep"), true))
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s was made by another sweep; choose another folder",
                               folder);
    return check_assets(folder, sweep, record_member(before, "assets"), record_member(now, "assets"), error);
}

static bool settle_identity(const char *folder, const glisk_sweep_file *sweep, output_file *file, const cJSON *identity,
                            glisk_error *error)
{
    bool claimed = access(file->path, F_OK) == 0;
    cJSON *before = claimed ? file_read_json(file->path, MOST_STATE_BYTES) : NULL;
    bool ok = !claimed || check_identity(folder, sweep, before, identity, error);
    cJSON_Delete(before);
    if (!ok)
        return false;
    char *text = cJSON_Print(identity);
    if (!text)
        return fail_memory(error);
    file->bytes = text;
    file->size = strlen(text);
    ok = files_write(NULL, file, 1, error);
    free(text);
    return ok;
}

bool folder_claim(const char *folder, const glisk_sweep_file *sweep, const glisk_inputs *inputs, glisk_error *error)
{
    if (strlen(folder) + 1 + LONGEST_NAME > PATH_MAX)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "the folder's name is too long");
    output_file file;
    char state[PATH_MAX];
    folder_path(state, folder, FOLDER_STATE);
    folder_path(file.path, folder, FOLDER_STATE "/sweep.json");
    if (!file_make_folder(folder, error) || !check_contents(folder, file.path, inputs, error) ||
        !file_make_folder(state, error))
        return false;
    cJSON *identity = make_identity(sweep);
    if (!identity)
        return fail_memory(error);
    int lock = folder_lock(folder);
    bool ok = settle_identity(folder, sweep, &file, identity, error);
    close(lock);
    cJSON_Delete(identity);
    return ok;
}

bool folder_list(const char *folder, uint64_t **indices, size_t *count, glisk_error *error)
{
    char state[PATH_MAX];
    folder_path(state, folder, FOLDER_STATE);
    struct dirent **entries;
    int found = scandir(state, &entries, NULL, versionsort);
    if (found < 0)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot read %s: %m", state);
    *indices = allocated(calloc((size_t)found + 1, sizeof **indices), error);
    *count = 0;
    for (int i = 0; i < found; i++) {
        const char *rest = *indices ? after_index(entries[i]->d_name, &(*indices)[*count]) : NULL;
        *count += rest && strcmp(rest, ".json") == 0;
        free(entries[i]);
    }
    free(entries);
    return *indices != NULL;
}

static bool has_pictures(const char *folder, const cJSON *files)
{
    if (!cJSON_IsObject(files))
        return false;
    for (const cJSON *file = files->child; file; file = file->next) {
        char path[PATH_MAX];
        struct stat found;
        folder_path(path, folder, "%s", file->string);
        if (stat(path, &found) != 0 || (double)found.st_size != file->valuedouble)
            return false;
    }
    return true;
}

cJSON *folder_read_record(const char *folder, uint64_t index)
{
    char path[PATH_MAX];
    folder_record_path(path, folder, index);
    cJSON *record = file_read_json(path, MOST_STATE_BYTES);
    if (has_pictures(folder, record_member(record, "files")))
        return record;
    cJSON_Delete(record);
    return NULL;
}

bool record_is_ok(const cJSON *record)
{
    return strcmp(record_text(record, "status"), "ok") == 0;
}
