#include "assets/store/asset_cache.h"

#include "base/digest_map.h"
#include "base/list.h"

typedef struct {
    digest key;
    void *value;
    void (*release)(void *);
    size_t bytes;
    uint64_t last_use; /* 0 once another has taken its key */
} entry;

struct asset_cache {
    asset_source *source;
    const glisk_limits *limits;
    entry *entries;
    size_t count;
    digest_map places;
    uint64_t bytes, uses;
};

/* What the list and the map spend on an entry, at most. */
enum { ENTRY_OVERHEAD = 5 * sizeof(entry) };

asset_cache *asset_cache_create(asset_source *source, const glisk_limits *limits)
{
    asset_cache *cache = calloc(1, sizeof *cache);
    if (cache)
        *cache = (asset_cache){.source = source, .limits = limits};
    return cache;
}

void asset_cache_destroy(asset_cache **cache)
{
    if (!*cache)
        return;
    asset_cache_trim(*cache, 0);
    digest_map_release(&(*cache)->places);
    free((*cache)->entries);
    free(*cache);
    *cache = NULL;
}

static int latest_first(const void *a, const void *b)
{
    uint64_t left = ((const entry *)a)->last_use, right = ((const entry *)b)->last_use;
    return (left < right) - (left > right);
}

void asset_cache_trim(asset_cache *cache, uint64_t budget_bytes)
{
    if (cache->bytes <= budget_bytes)
        return;
    qsort(cache->entries, cache->count, sizeof *cache->entries, latest_first);
    while (cache->count && (cache->bytes > budget_bytes || !cache->entries[cache->count - 1].last_use)) {
        const entry *oldest = &cache->entries[--cache->count];
        oldest->release(oldest->value);
        cache->bytes -= oldest->bytes;
    }
    digest_map_clear(&cache->places);
    for (size_t i = 0; i < cache->count; i++)
        digest_map_put(&cache->places, &cache->entries[i].key, i);
}

uint64_t asset_cache_bytes(const asset_cache *cache)
{
    return cache->bytes;
}

asset_source *asset_cache_source(const asset_cache *cache)
{
    return cache->source;
}

const glisk_limits *asset_cache_limits(const asset_cache *cache)
{
    return cache->limits;
}

digest asset_cache_key(const char *kind, const digest *content, const void *settings, size_t size)
{
    hasher hash = hasher_begin();
    hasher_add_text(&hash, kind);
    hasher_add(&hash, content, sizeof *content);
    if (size)
        hasher_add(&hash, settings, size);
    return hasher_end(&hash);
}

void *asset_cache_find(asset_cache *cache, const digest *key)
{
    size_t place;
    if (!digest_map_find(&cache->places, key, &place))
        return NULL;
    cache->entries[place].last_use = ++cache->uses;
    return cache->entries[place].value;
}

bool asset_cache_keep(asset_cache *cache, const digest *key, void *value, size_t bytes, void (*release)(void *))
{
    size_t earlier;
    bool replaces = digest_map_find(&cache->places, key, &earlier);
    if (!list_reserve(&cache->entries, cache->count, sizeof(entry)) ||
        !digest_map_put(&cache->places, key, cache->count)) {
        release(value);
        return false;
    }
    if (replaces)
        cache->entries[earlier].last_use = 0;
    cache->entries[cache->count++] = (entry){*key, value, release, bytes + ENTRY_OVERHEAD, ++cache->uses};
    cache->bytes += bytes + ENTRY_OVERHEAD;
    return true;
}

void *asset_cache_load(asset_cache *cache, const asset_decoder *decoder, const asset_ref *asset,
                       const asset_bytes *file, digest *content, glisk_error *error)
{
    digest key = asset_cache_key(decoder->kind, content, NULL, 0);
    void *value = asset_cache_find(cache, &key);
    asset_bytes read = {.content = *content};
    if (value || (!file && !asset_source_read(cache->source, asset, &read, error)))
        return value;
    size_t bytes = 0;
    value = decoder->decode(file ? file : &read, asset, cache->limits, &bytes, error);
    free(read.bytes);
    *content = read.content;
    key = asset_cache_key(decoder->kind, content, NULL, 0);
    if (!value || asset_cache_keep(cache, &key, value, bytes, decoder->release))
        return value;
    asset_fail_memory(asset, error);
    return NULL;
}

void asset_cache_resize(asset_cache *cache, const digest *key, size_t bytes)
{
    size_t place;
    if (!digest_map_find(&cache->places, key, &place))
        return;
    cache->bytes -= cache->entries[place].bytes;
    cache->entries[place].bytes = bytes + ENTRY_OVERHEAD;
    cache->bytes += cache->entries[place].bytes;
}
