#include "pipeline/cache.h"

#include <stdlib.h>
#include <string.h>

/* Charged for each entry, so that small ones cannot pile up GL objects without end. */
enum { ENTRY_BYTES = 1 << 20 };

/* Whatever the budget: every request walks the list. */
enum { MOST_ENTRIES = 4096 };

cache_entry *cache_find(cache *c, const digest *key)
{
    for (cache_entry **at = &c->first; *at; at = &(*at)->next) {
        cache_entry *entry = *at;
        if (digest_equal(&entry->key, key)) {
            *at = entry->next;
            entry->next = c->first;
            c->first = entry;
            return entry;
        }
    }
    return NULL;
}

const cache_entry *cache_latest(const cache *c, unsigned kind)
{
    const cache_entry *entry = c->first;
    while (entry && entry->kind != kind)
        entry = entry->next;
    return entry;
}

size_t cache_objects(const cache *c)
{
    size_t count = 0;
    for (const cache_entry *entry = c->first; entry; entry = entry->next)
        count += texture_set_objects(&entry->textures);
    return count;
}

cache_entry *cache_store(cache *c, gpu *g, const digest *key, const void *value, size_t size, texture_mark mark)
{
    cache_entry *entry = gpu_host_memory(g, 1, sizeof *entry + size);
    if (!entry)
        return NULL;
    entry->key = *key;
    memcpy(entry->value, value, size);
    textures_keep(g, mark, &entry->textures);
    entry->next = c->first;
    c->first = entry;
    return entry;
}

static void drop(gpu *g, cache_entry **at)
{
    cache_entry *entry = *at;
    *at = entry->next;
    texture_set_release(g, &entry->textures);
    free(entry);
}

void cache_trim_kind(cache *c, gpu *g, unsigned kind, size_t most)
{
    size_t seen = 0;
    for (cache_entry **at = &c->first; *at;) {
        if ((*at)->kind == kind && ++seen > most)
            drop(g, at);
        else
            at = &(*at)->next;
    }
}

size_t cache_trim(cache *c, gpu *g, size_t budget)
{
    size_t used = 0, count = 0;
    for (cache_entry **at = &c->first; *at;) {
        size_t bytes = (*at)->textures.bytes + ENTRY_BYTES;
        if (bytes > budget - used || count == MOST_ENTRIES) {
            drop(g, at);
        } else {
            used += bytes;
            count++;
            at = &(*at)->next;
        }
    }
    return used;
}
