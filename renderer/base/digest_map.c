#include "base/digest_map.h"

#include <stdlib.h>
#include <string.h>

typedef struct digest_slot {
    digest key;
    size_t value;
    bool used;
} digest_slot;

/* A map is never more than half full, so the search ends. */
static digest_slot *slot_of(const digest_map *map, const digest *key)
{
    size_t at;
    memcpy(&at, key->bytes, sizeof at);
    at %= map->capacity;
    while (map->slots[at].used && !digest_equal(&map->slots[at].key, key))
        at = (at + 1) % map->capacity;
    return &map->slots[at];
}

bool digest_map_find(const digest_map *map, const digest *key, size_t *value)
{
    const digest_slot *slot = map->count ? slot_of(map, key) : NULL;
    if (!slot || !slot->used)
        return false;
    *value = slot->value;
    return true;
}

static bool grow(digest_map *map)
{
    digest_map larger = {.count = map->count, .capacity = 2 * map->capacity + 16};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].used)
            *slot_of(&larger, &map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

bool digest_map_put(digest_map *map, const digest *key, size_t value)
{
    if (2 * (map->count + 1) > map->capacity && !grow(map))
        return false;
    digest_slot *slot = slot_of(map, key);
    map->count += !slot->used;
    *slot = (digest_slot){*key, value, true};
    return true;
}

void digest_map_clear(digest_map *map)
{
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void digest_map_release(digest_map *map)
{
    free(map->slots);
    *map = (digest_map){0};
}
