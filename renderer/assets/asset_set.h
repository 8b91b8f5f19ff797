/* The assets of one request: each is looked at once, and decoded only if the cache lacks its content. */
#ifndef GLISK_ASSETS_ASSET_SET_H
#define GLISK_ASSETS_ASSET_SET_H

#include "assets/image/bitmap.h"
#include "assets/model/model.h"
#include "assets/store/asset_cache.h"
#include "base/digest_map.h"

typedef struct {
    const asset_ref *named; /* the first place that names it */
    digest content;         /* a model's covers its side files */
    const model *model;
    material_spec material; /* a material file's, its references made relative to the library */
} asset_entry;

/* Start with only `cache` and `error` set. */
typedef struct {
    asset_cache *cache;
    glisk_error *error;
    asset_entry **entries;
    size_t count;
    digest_map places;
    size_t absent_count;
    glisk_error absent;
    arena memory;
} asset_set;

/* Finds all that the request names, and reads its models and material files. All that is absent is listed at once. */
bool asset_set_open(asset_set *set, const glisk_request *request);
void asset_set_release(asset_set *set);

/* For an asset of that request, or a map in one of its material files. */
const asset_entry *asset_set_entry(const asset_set *set, const asset_ref *asset);

/* The digest of each file that was found by its path, as a JSON object by path; a model's covers its side files. The
 * caller frees it. NULL when out of memory. */
char *asset_set_describe(const asset_set *set);

/* The cache owns the pictures. NULL on failure. `content` is that of the bytes that were decoded. */
const bitmap *asset_set_image(asset_set *set, const asset_ref *asset, digest *content);
const bitmap *asset_set_model_image(asset_set *set, const asset_ref *model_asset, const model_image *image);

#endif
