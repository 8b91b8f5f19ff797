/* Makes the scene's materials and images, each when it is first used. */
#ifndef GLISK_SCENE_BUILDER_MATERIALS_H
#define GLISK_SCENE_BUILDER_MATERIALS_H

#include "scene/builder/builder.h"

enum { MATERIAL_LAYERS = 3 };

typedef struct {
    const asset_entry *file; /* the model whose material it starts from, or NULL to start from a plain one */
    uint32_t embedded;
    bool translucent_vertices;
    bool black;                                   /* it starts from a material that reflects nothing */
    const material_spec *layers[MATERIAL_LAYERS]; /* each overrides those before it; any may be NULL */
} material_recipe;

bool materials_find(builder *b, const material_recipe *recipe, uint32_t *index);

#endif
