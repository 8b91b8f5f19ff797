/* Finds the camera that `camera.name` asks for. */
#ifndef GLISK_SCENE_MODEL_CAMERA_H
#define GLISK_SCENE_MODEL_CAMERA_H

#include "scene/scene.h"

/* The camera of a marker, or NULL if it has none. */
const model_camera *marker_camera(const scene *world, const marker *place);

/* NULL, with the error set, if no model has it or several do. */
const marker *model_camera_find(const glisk_request *request, const scene *world, glisk_error *error);

#endif
