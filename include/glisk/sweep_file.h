/* A sweep as it lies on a user's disk: `base` may be the path of a request, and each asset path starts in the folder of
 * the file that names it. */
#ifndef GLISK_SWEEP_FILE_H
#define GLISK_SWEEP_FILE_H

#include "glisk/bundle.h"
#include "glisk/inputs.h"

typedef struct {
    char *pointer;   /* into the sweep */
    char *reference; /* as `local` has it */
    char *content;   /* an asset id, or the path of a file that cannot be read here */
    char *fault;     /* why that file, which only some points use, cannot be sent; or NULL */
} glisk_sweep_asset;

typedef struct {
    char *local;          /* the sweep with `base` in place, and every path starting in the sweep's folder */
    char *sent;           /* the same with the bundle's ids for the paths */
    glisk_bundle *bundle; /* supplies those ids */

    /* Together these say whether two files are the same sweep. The outline leaves out the layout, the order of keys,
     * `indices` and the assets. */
    glisk_asset_id outline;
    glisk_sweep_asset *assets;
    size_t asset_count;
} glisk_sweep_file;

/* Does not check that the result is a valid sweep. What `desc` points to must outlive `file`. The caller calls
 * glisk_sweep_file_release, also on failure. Every file that a point may read is added to `inputs`. */
bool glisk_sweep_file_read(const glisk_bundle_desc *desc, const char *json, size_t size, glisk_sweep_file *file,
                           glisk_inputs *inputs, glisk_error *error);
void glisk_sweep_file_release(glisk_sweep_file *file);

#endif
