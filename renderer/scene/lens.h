/* Gives a placed camera its aperture, its focus and a panorama's projection. */
#ifndef GLISK_SCENE_LENS_H
#define GLISK_SCENE_LENS_H

#include "scene/camera.h"

void lens_fit(const camera_spec *spec, const scene *world, camera *eye);

#endif
