/* Numbers by digest, with open addressing. A zeroed map is empty and ready. */
#ifndef GLISK_BASE_DIGEST_MAP_H
#define GLISK_BASE_DIGEST_MAP_H

#include "base/hash.h"

typedef struct {
    struct digest_slot *slots;
    size_t count, capacity;
} digest_map;

bool digest_map_find(const digest_map *map, const digest *key, size_t *value);

/* Replaces an earlier value. False when out of memory. */
bool digest_map_put(digest_map *map, const digest *key, size_t value);

/* Keeps the room, so that putting back as many as there were cannot fail. */
void digest_map_clear(digest_map *map);
void digest_map_release(digest_map *map);

#endif
