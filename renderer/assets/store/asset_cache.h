/* Keeps what was decoded or made from assets, by a digest of all that went into it. */
#ifndef GLISK_ASSETS_STORE_ASSET_CACHE_H
#define GLISK_ASSETS_STORE_ASSET_CACHE_H

#include "assets/store/source.h"

typedef struct asset_cache asset_cache;

/* Both arguments must outlive it. NULL when out of memory. */
asset_cache *asset_cache_create(asset_source *source, const glisk_limits *limits);
void asset_cache_destroy(asset_cache **cache);

/* Drops the values that were used longest ago. Nothing else drops any, so a scene may point into the cache: call this
 * only between requests. */
void asset_cache_trim(asset_cache *cache, uint64_t budget_bytes);

uint64_t asset_cache_bytes(const asset_cache *cache);
asset_source *asset_cache_source(const asset_cache *cache);
const glisk_limits *asset_cache_limits(const asset_cache *cache);

/* The key for a kind of value that is made from `content`, with `size` bytes of settings. */
digest asset_cache_key(const char *kind, const digest *content, const void *settings, size_t size);

/* The latest value that was kept under the key, or NULL. */
void *asset_cache_find(asset_cache *cache, const digest *key);

/* Takes the value over. When out of memory it releases it at once, and returns false. */
bool asset_cache_keep(asset_cache *cache, const digest *key, void *value, size_t bytes, void (*release)(void *));

/* How a kind of value is made from a file. `decode` returns NULL on failure, and else says how many bytes it holds. */
typedef struct {
    const char *kind;
    void *(*decode)(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, size_t *bytes,
                    glisk_error *error);
    void (*release)(void *value);
} asset_decoder;

/* The value for the asset's `*content`, or NULL. Only if the cache lacks it is the asset decoded: from `file`, or
 * without one from the source, and `*content` then becomes that of what was read. */
void *asset_cache_load(asset_cache *cache, const asset_decoder *decoder, const asset_ref *asset,
                       const asset_bytes *file, digest *content, glisk_error *error);

typedef struct {
    asset_ref asset;
    asset_bytes file; /* without `bytes`, the asset is read from the source; `content` is needed either way */
} asset_wish;

/* Decodes, on all processors, what the cache lacks of some pictures that are about to be loaded. It leaves out any that
 * fail or are very large, and stops at `most_bytes`: asset_cache_load then meets those in its turn. */
void asset_cache_preload(asset_cache *cache, const asset_decoder *decoder, const asset_wish *wishes, size_t count,
                         uint64_t most_bytes);

/* For a value that has grown or shrunk since it was kept. */
void asset_cache_resize(asset_cache *cache, const digest *key, size_t bytes);

#endif
