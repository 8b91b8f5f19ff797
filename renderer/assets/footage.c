#include "assets/footage.h"

#include <stdlib.h>

typedef struct {
    digest content;
    hdr_image still;
} footage;

static void release_footage(void *value)
{
    footage *doomed = value;
    free(doomed->still.rgb);
    free(doomed);
}

static footage *fail_memory(const asset_ref *asset, glisk_error *error)
{
    glisk_error_set(error, GLISK_ERROR_MEMORY, asset->pointer, "there is not enough memory for \"%s\"",
                    asset_label(asset));
    return NULL;
}

static footage *read_footage(asset_cache *cache, const asset_ref *asset, glisk_error *error)
{
    asset_bytes file;
    if (!asset_source_read(asset_cache_source(cache), asset, &file, error))
        return NULL;
    footage read = {.content = file.content};
    bool done = hdr_image_decode_flat(&file, asset, asset_cache_limits(cache), true, &read.still, error);
    free(file.bytes);
    if (!done)
        return NULL;
    footage *kept = malloc(sizeof *kept);
    if (!kept) {
        free(read.still.rgb);
        return fail_memory(asset, error);
    }
    *kept = read;
    digest key = asset_cache_key("footage", &read.content, NULL, 0);
    size_t bytes = sizeof(float[3]) * read.still.width * read.still.height;
    return asset_cache_keep(cache, &key, kept, bytes, release_footage) ? kept : fail_memory(asset, error);
}

static footage *find_footage(asset_cache *cache, const asset_ref *asset, glisk_error *error)
{
    digest content;
    if (!asset_source_identify(asset_cache_source(cache), asset, &content, error))
        return NULL;
    digest key = asset_cache_key("footage", &content, NULL, 0);
    footage *known = asset_cache_find(cache, &key);
    return known ? known : read_footage(cache, asset, error);
}

bool footage_identify(asset_cache *cache, const asset_ref *asset, double time, digest *key, glisk_error *error)
{
    (void)time;
    const footage *found = find_footage(cache, asset, error);
    if (found)
        *key = found->content;
    return found != NULL;
}

const hdr_image *footage_load(asset_cache *cache, const asset_ref *asset, double time, double *aspect,
                              glisk_error *error)
{
    (void)time;
    const footage *found = find_footage(cache, asset, error);
    if (!found)
        return NULL;
    *aspect = (double)found->still.width / found->still.height;
    return &found->still;
}
