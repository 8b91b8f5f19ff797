/* Breaks a model into parts, and notes where its lights and cameras are. */
#ifndef GLISK_SCENE_BUILDER_MODEL_PARTS_H
#define GLISK_SCENE_BUILDER_MODEL_PARTS_H

#include "scene/builder/builder.h"

bool model_parts_add(builder *b, uint32_t object);

#endif
