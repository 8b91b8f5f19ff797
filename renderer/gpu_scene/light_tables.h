/* The lights and their shadow maps, as the passes keep them. */
#ifndef GLISK_PASSES_LIGHT_TABLES_H
#define GLISK_PASSES_LIGHT_TABLES_H

#include "gpu/texture.h"
#include "scene/scene.h"

/* As scene/accel/light_cells.h describes. `sources` has the list's lights and then those of type `points`. */
typedef struct {
    texture sources, levels, starts, entries;
    int level_count;     /* 0 when the lights are too few to cull */
    size_t longest_walk; /* no point has more lights to look at */
} light_grid;

/* The scene's lights, then the skies' suns. */
typedef struct {
    light *all;
    size_t count;
    texture table;
    bool any_box, any_shadowed;
    light_grid grid;
} light_list;

typedef struct {
    texture atlas, table;
    texture veil_depth, veil_clearness; /* like the atlas, if any caster is blended */
    bool veiled;
} shadow_maps;

#endif
