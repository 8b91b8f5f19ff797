/* A texture set's folder as a zip, for a daemon to make the material from. */
#include <inttypes.h>
#include <stdlib.h>

#include "assets/bundle/bundle.h"
#include "assets/materials/set_files.h"

static bool read_images(const glisk_bundle_desc *desc, const set_files *set, bundle_entry *entries, glisk_error *error)
{
    if (set->count == 0)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "the folder holds no images");
    uint64_t total = 0;
    for (size_t i = 0; i < set->count; i++) {
        char *path = set->images[i].path;
        asset_bytes file;
        if (!bundle_file_read(desc, path, &(asset_ref){path, ""}, &file, error))
            return false;
        entries[i] = (bundle_entry){path, file.bytes, file.size};
        total += file.size;
        if (total > desc->limits.asset_bytes)
            return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                                   "the images together are over the limit asset_bytes, which is %" PRIu64,
                                   desc->limits.asset_bytes);
    }
    return true;
}

uint8_t *glisk_bundle_texture_set(const glisk_bundle_desc *desc, size_t *size, glisk_error *error)
{
    glisk_material_desc folder = {.folder = desc->folder, .limits = desc->limits};
    set_files set;
    bundle_entry entries[SET_MAX_IMAGES] = {0};
    bool read = set_files_open(&set, &folder, error) && read_images(desc, &set, entries, error);
    uint8_t *zip = read ? bundle_zip_make(entries, set.count, size, error) : NULL;
    for (size_t i = 0; i < set.count; i++)
        free(entries[i].bytes);
    set_files_close(&set);
    return zip;
}
