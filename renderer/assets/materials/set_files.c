#include "assets/materials/set_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "assets/materials/job.h"

enum { MAX_DEPTH = 4 };

/* Whether the image is a DDS beside a material.json: the result of an earlier run, and no part of the set. */
static bool was_generated(const set_files *set, const char *path)
{
    if (strcasecmp(strrchr(path, '.'), ".dds") != 0)
        return false;
    const char *slash = strrchr(path, '/'), *top = set->zip ? "" : set->desc->folder;
    char beside[PATH_MAX];
    (void)snprintf(beside, sizeof beside, "%s%s%.*smaterial.json", top, set->zip ? "" : "/",
                   slash ? (int)(slash - path + 1) : 0, path);
    glisk_error absent;
    return set->zip ? archive_find(set->zip, beside, &absent) != NULL : access(beside, F_OK) == 0;
}

static bool offer(set_files *set, const char *path, const archive_entry *entry, glisk_error *error)
{
    if (!bitmap_has_image_extension(path) || was_generated(set, path))
        return true;
    if (set->count == SET_MAX_IMAGES)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL,
                               "there are more than %d images; give one texture set at a time", SET_MAX_IMAGES);
    char *copy = strdup(path);
    if (!copy)
        return material_fail_memory(error);
    set->images[set->count++] = (set_file){.path = copy, .entry = entry};
    return true;
}

/* `inside` is empty or ends with a slash. Links to folders are not followed, so the walk has no cycles. */
static bool list_folder(set_files *set, const char *inside, int depth, glisk_error *error)
{
    char path[PATH_MAX], cause[100];
    (void)snprintf(path, sizeof path, "%s%s%s", set->desc->folder, depth ? "/" : "", inside);
    DIR *folder = opendir(path);
    if (!folder)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "the folder \"%.600s\" cannot be read: %s", path,
                               strerror_r(errno, cause, sizeof cause));
    bool listed = true;
    for (const struct dirent *entry; listed && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        struct stat status;
        bool nested =
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
        (void)snprintf(path, sizeof path, "%s%s%s", inside, entry->d_name, nested ? "/" : "");
        listed =
            nested ? depth == MAX_DEPTH || list_folder(set, path, depth + 1, error) : offer(set, path, NULL, error);
    }
    closedir(folder);
    return listed;
}

static bool list_zip(set_files *set, glisk_error *error)
{
    set->zip = archive_open(set->desc->zip, set->desc->zip_size, &set->desc->limits, error);
    if (!set->zip)
        return false;
    size_t count;
    const archive_entry *entries = archive_entries(set->zip, &count);
    for (size_t i = 0; i < count; i++)
        if (!offer(set, entries[i].path, &entries[i], error))
            return false;
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const set_file *)a)->path, ((const set_file *)b)->path);
}

bool set_files_open(set_files *set, const glisk_material_desc *desc, glisk_error *error)
{
    *set = (set_files){.desc = desc};
    if (!(desc->folder ? list_folder(set, "", 0, error) : list_zip(set, error)))
        return false;
    qsort(set->images, set->count, sizeof *set->images, compare_paths);
    if (desc->folder)
        set->folder = asset_source_create(desc->folder, NULL, true, &desc->limits, error);
    return set->folder || set->zip;
}

void set_files_close(set_files *set)
{
    while (set->count > 0)
        free(set->images[--set->count].path);
    archive_close(&set->zip);
    asset_source_destroy(&set->folder);
}

bool set_files_decode(set_files *set, const set_file *file, bitmap *out, glisk_error *error)
{
    const asset_ref asset = {.reference = file->path, .pointer = ""};
    asset_bytes content = {0};
    if (file->entry)
        content = (asset_bytes){.bytes = archive_read(set->zip, file->entry, error), .size = file->entry->size};
    if (file->entry ? !content.bytes : !asset_source_read(set->folder, &asset, &content, error))
        return false;
    bool decoded = bitmap_decode(content.bytes, content.size, &asset, &set->desc->limits, out, error);
    free(content.bytes);
    return decoded;
}
