/* Makes the scene's materials and images, each when it is first used. */
#ifndef GLISK_SCENE_LOOKS_H
#define GLISK_SCENE_LOOKS_H

#include "scene/builder.h"

enum { LOOK_LAYERS = 3 };

typedef struct {
    const asset_entry *file; /* the model whose material it starts from, or NULL to start from a plain one */
    uint32_t embedded;
    bool translucent_vertices;
    bool black;                               /* it starts from a material that reflects nothing */
    const material_spec *layers[LOOK_LAYERS]; /* each overrides those before it; any may be NULL */
} look_recipe;

bool looks_find(builder *b, const look_recipe *recipe, uint32_t *index);

#endif
