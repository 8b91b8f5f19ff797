/* Many allocations with one owner, freed together. A zeroed arena is empty and ready. */
#ifndef GLISK_BASE_ARENA_H
#define GLISK_BASE_ARENA_H

#include <stddef.h>

typedef struct {
    struct arena_block *newest;
} arena;

/* Zeroed memory for `count` items, aligned for any type; NULL only when out of memory. */
void *arena_allocate(arena *memory, size_t count, size_t item_size);
/* NULL when out of memory, and for NULL. */
char *arena_copy_text(arena *memory, const char *text);
void arena_free(arena *memory);

#endif
