/* The results of passes, by a hash of what they read, within a budget of bytes. */
#ifndef GLISK_CACHE_H
#define GLISK_CACHE_H

#include "base/hash.h"
#include "gpu/texture.h"

typedef struct cache_entry {
    struct cache_entry *next;
    digest key;
    unsigned kind;
    texture_set textures;
    unsigned passes; /* that made it, as bits of pass_id */
    _Alignas(max_align_t) unsigned char value[];
} cache_entry;

/* The most recently used entry comes first. */
typedef struct {
    cache_entry *first;
} cache;

cache_entry *cache_find(cache *c, const digest *key);

/* The most recently used entry of a kind, or NULL. */
const cache_entry *cache_latest(const cache *c, unsigned kind);

/* How many textures and buffers the entries own. */
size_t cache_objects(const cache *c);

/* Keeps a copy of `value`, and the textures made since `mark`, which it refers to. NULL once the device has failed. */
cache_entry *cache_store(cache *c, gpu *g, const digest *key, const void *value, size_t size, texture_mark mark);

/* These drop the least recently used entries, so no request may be using those. */
void cache_trim_kind(cache *c, gpu *g, unsigned kind, size_t most);
/* Returns the bytes that are left in use. */
size_t cache_trim(cache *c, gpu *g, size_t budget);

#endif
