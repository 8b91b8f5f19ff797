/* A path is followed just as a local render follows it. What is judged is the file that was opened, so no link and no
 * rename in between can pass one file off as another. */
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assets/bundle/bundle.h"
#include "assets/store/library.h"

static bool lies_openly_in(const char *file, const char *folder)
{
    char top[PATH_MAX];
    if (!realpath(folder, top))
        return false;
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    return strncmp(file, top, length) == 0 && file[length] == '/' && !strstr(file + length, "/.");
}

static bool was_typed(const glisk_bundle_desc *desc, const char *path)
{
    for (size_t i = 0; i < desc->typed_path_count; i++)
        if (strcmp(path, desc->typed_paths[i]) == 0)
            return true;
    return false;
}

static bool may_send(const glisk_bundle_desc *desc, const char *origin, const char *file)
{
    if (desc->any_folder || lies_openly_in(file, desc->folder))
        return true;
    for (size_t i = 0; i < desc->more_folder_count; i++)
        if (lies_openly_in(file, desc->more_folders[i]))
            return true;
    if (!was_typed(desc, origin))
        return false;
    /* Not the typed name wherever it leads: a stranger's link could bear the name of some other value, such as png. */
    char typed[2 * PATH_MAX];
    (void)snprintf(typed, sizeof typed, "%s/%s", origin[0] == '/' ? "" : desc->folder, origin);
    return lies_openly_in(file, dirname(typed));
}

static bool check_place(const glisk_bundle_desc *desc, const char *origin, const asset_ref *asset, int file,
                        glisk_error *error)
{
    char link[64], path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) < 0)
        return glisk_error_set(error, GLISK_ERROR_IO, asset->pointer, "cannot tell where \"%s\" lies: %m",
                               asset->reference);
    return may_send(desc, origin, path) ||
           glisk_error_set(error, GLISK_ERROR_INVALID, asset->pointer,
                           "\"%.300s\" is %.400s, which is hidden or outside the folder that you named, so it is not "
                           "uploaded; --upload-from DIR allows another folder",
                           asset->reference, path);
}

bool bundle_file_read(const glisk_bundle_desc *desc, const char *origin, const asset_ref *asset, asset_bytes *out,
                      glisk_error *error)
{
    *out = (asset_bytes){0};
    int file = library_open(desc->folder, true, asset, error);
    if (file < 0)
        return false;
    bool ok = check_place(desc, origin, asset, file, error) &&
              asset_file_read(file, asset, desc->limits.asset_bytes, out, error);
    close(file);
    return ok;
}
