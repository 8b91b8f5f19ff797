/* Chooses the instances that may be drawn by their rough stand-ins. The camera has no say, so bakes do not follow it.
 */
#ifndef GLISK_SCENE_BUILDER_LOD_H
#define GLISK_SCENE_BUILDER_LOD_H

#include "scene/builder/builder.h"

/* Sets INSTANCE_LOW_LOD, once the instances and lights are known, and holds what is left to draw to the limit. */
bool lod_choose(builder *b);

#endif
