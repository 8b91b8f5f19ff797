#include "assets/store/asset_cache.h"

#include <stdatomic.h>

#include "base/digest_map.h"
#include "base/list.h"
#include "base/parallel.h"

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

typedef struct {
    asset_wish wish;
    bool owns_file;
    void *value;
    size_t bytes;
} preload;

typedef struct {
    const asset_decoder *decoder;
    glisk_limits limits;
    preload *all;
    uint64_t most_bytes;
    _Atomic uint64_t bytes;
} preload_batch;

static bool decode_preload(void *context, size_t index, bool on_calling_thread)
{
    (void)on_calling_thread;
    preload_batch *batch = context;
    preload *item = &batch->all[index];
    glisk_error ignored = {0};
    item->value = batch->decoder->decode(&item->wish.file, &item->wish.asset, &batch->limits, &item->bytes, &ignored);
    return atomic_fetch_add(&batch->bytes, item->bytes) + item->bytes < batch->most_bytes;
}

/* Those that the cache lacks, each once. */
static size_t list_lacking(asset_cache *cache, const preload_batch *batch, const asset_wish *wishes, size_t count)
{
    digest_map listed = {0};
    size_t lacking = 0;
    for (size_t i = 0; i < count; i++) {
        digest key = asset_cache_key(batch->decoder->kind, &wishes[i].file.content, NULL, 0);
        if (!asset_cache_find(cache, &key) && !digest_map_find(&listed, &key, &(size_t){0}) &&
            digest_map_put(&listed, &key, i))
            batch->all[lacking++].wish = wishes[i];
    }
    digest_map_release(&listed);
    return lacking;
}

void asset_cache_preload(asset_cache *cache, const asset_decoder *decoder, const asset_wish *wishes, size_t count,
                         uint64_t most_bytes)
{
    enum { MOST_PIXELS = 4096 * 4096 };
    preload_batch batch = {decoder, *cache->limits, count > 1 ? calloc(count, sizeof(preload)) : NULL, most_bytes, 0};
    batch.limits.image_pixels = batch.limits.image_pixels < MOST_PIXELS ? batch.limits.image_pixels : MOST_PIXELS;
    size_t lacking = batch.all ? list_lacking(cache, &batch, wishes, count) : 0, ready = 0;
    for (size_t i = 0; lacking > 1 && i < lacking; i++) {
        preload item = {batch.all[i].wish, .owns_file = !batch.all[i].wish.file.bytes};
        if (!item.owns_file || asset_source_read(cache->source, &item.wish.asset, &item.wish.file, &(glisk_error){0}))
            batch.all[ready++] = item;
    }
    if (ready)
        parallel_for(ready, ready - 1, decode_preload, &batch);
    for (size_t i = 0; i < ready; i++) {
        const preload *item = &batch.all[i];
        digest key = asset_cache_key(decoder->kind, &item->wish.file.content, NULL, 0);
        if (item->value)
            asset_cache_keep(cache, &key, item->value, item->bytes, decoder->release);
        if (item->owns_file)
            free(item->wish.file.bytes);
    }
    free(batch.all);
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
