/* Breaks a model into parts, and notes where its lights and cameras are. */
#ifndef GLISK_SCENE_MODEL_PARTS_H
#define GLISK_SCENE_MODEL_PARTS_H

#include "scene/builder.h"

bool model_parts_add(builder *b, uint32_t object);

#endif
