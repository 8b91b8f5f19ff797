/* Chooses the instances that may be drawn by their rough stand-ins. The camera has no say, so bakes do not follow it.
 */
#ifndef GLISK_SCENE_CROWDS_H
#define GLISK_SCENE_CROWDS_H

#include "scene/builder.h"

/* Sets INSTANCE_IN_CROWD, once the instances and lights are known, and holds what is left to draw to the limit. */
bool crowds_mark(builder *b);

#endif
