/* Makes a request that names local files fit to send to a daemon: each path becomes the id of an asset that the bundle
 * can supply. A model with side files becomes one zip, and a material file names its maps by id. The same files always
 * give the same ids.
 *
 * Requests and models may come from strangers, so a file is bundled only if it lies, with every link resolved, inside
 * one of the given folders and under no name that starts with a dot. */
#ifndef GLISK_BUNDLE_H
#define GLISK_BUNDLE_H

#include "glisk/store.h"

typedef struct glisk_bundle glisk_bundle;

typedef struct {
    const char *folder;              /* where relative paths start; its files may be sent */
    const char *const *more_folders; /* so may theirs */
    size_t more_folder_count;
    const char *const *typed_paths; /* what the user typed: each opens its own folder, for itself and what it names */
    size_t typed_path_count;
    bool any_folder; /* for a bundle that is only asked for ids, and sends nothing */
    glisk_limits limits;
} glisk_bundle_desc;

/* What `desc` points to must outlive the bundle. */
glisk_bundle *glisk_bundle_create(const glisk_bundle_desc *desc, const char *json, size_t size, glisk_error *error);
void glisk_bundle_destroy(glisk_bundle **bundle);

/* The request to send. */
const char *glisk_bundle_request(const glisk_bundle *bundle);

/* Lists by index the paths that were not found here, and were left for the daemon's library; NULL past the last. */
const char *glisk_bundle_absent(const glisk_bundle *bundle, size_t index);

/* Lists by index the ids that the bundle can supply; NULL past the last. */
const glisk_asset_id *glisk_bundle_id(const glisk_bundle *bundle, size_t index);

/* The path that an id stands for; NULL if it is not one of the bundle's. */
const char *glisk_bundle_path(const glisk_bundle *bundle, const glisk_asset_id *id);

/* The content of one of the bundle's ids, read again from its files. The caller frees it. */
uint8_t *glisk_bundle_read(glisk_bundle *bundle, const glisk_asset_id *id, size_t *size, glisk_error *error);

/* A zip of the images that the material generator would read from `desc->folder`. The caller frees it. */
uint8_t *glisk_bundle_texture_set(const glisk_bundle_desc *desc, size_t *size, glisk_error *error);

#endif
