/* The lights and their shadow maps, as the passes keep them. */
#ifndef GLISK_PASSES_LIGHT_TABLES_H
#define GLISK_PASSES_LIGHT_TABLES_H

#include "gpu/texture.h"
#include "scene/scene.h"

/* The scene's lights, then the skies' suns. */
typedef struct {
    light *all;
    size_t count;
    texture table;
} light_list;

typedef struct {
    texture atlas, table;
    texture veil_depth, veil_clearness; /* like the atlas, if any caster is blended */
    bool veiled;
} shadow_maps;

#endif
