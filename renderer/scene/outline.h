/* Frames objects by their projected outline. */
#ifndef GLISK_SCENE_OUTLINE_H
#define GLISK_SCENE_OUTLINE_H

#include "scene/camera.h"

/* Moves a camera that has its axes and its lens, so that the outline is centred and fills 1 / (1 + margin) of the
 * picture's width or height, and focuses on `centre`. An orthographic camera keeps its depth and gets another size
 * instead.
 *
 * `framed` has an extent for each of the scene's objects, empty for those to leave out. `centre` is in world space: the
 * camera's `target`, which then stays in the middle of the picture, or else the middle of the framed objects. An orbit
 * goes round the vertical through it. An outline without a size leaves the camera as it is. */
void outline_frame(const camera_spec *spec, const scene *world, const extent *framed, dvec3 centre, camera *eye);

#endif
