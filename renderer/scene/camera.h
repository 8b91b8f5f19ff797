/* Where a view is taken from. */
#ifndef GLISK_SCENE_CAMERA_H
#define GLISK_SCENE_CAMERA_H

#include "scene/scene.h"

typedef struct {
    vec3s position;           /* in the scene's coordinates */
    vec3s right, up, forward; /* unit and at right angles */
    bool orthographic;
    float half_width, half_height; /* metres if orthographic, else at a depth of 1 */
    vec2s shift;     /* of the picture's middle from the axis, right and up, at a depth of 1; 0 if orthographic */
    float near, far; /* depths along `forward` that enclose all that it can see of the scene */
    float aperture, focus_distance; /* of a thin lens; a pinhole has no aperture */
    bool panorama;                  /* it is equirectangular, and its depths are distances */
} camera;

/* The request's camera, framing the scene when it has no position. */
bool camera_place(const glisk_request *request, const scene *world, camera *out, glisk_error *error);

/* World-space, column-major matrices in OpenGL's usual convention (clip z from -1 to 1), for `stats`. */
void camera_matrices(const camera *eye, const scene *world, double view[16], double projection[16]);

/* The matrix from camera to world, column-major. */
void camera_pose(const camera *eye, const scene *world, axes_kind axes, double pose[16]);

/* Of the request's perspective camera. */
intrinsics_spec camera_intrinsics(const camera *eye, const glisk_request *request);

/* Of the largest part of the picture that is centred on the axis, in which objects are framed. */
vec2s camera_centred_half_size(const camera *eye);

/* The tangent of the angle between the axis and the farthest corner's ray; in metres if orthographic. */
float camera_corner_radius(const camera *eye);

/* The camera of a locator, or NULL if it has none. */
const model_camera *locator_camera(const scene *world, const locator *place);

/* The one that `camera.name` asks for. NULL, with the error set, if no model has it or several do. */
const locator *model_camera_find(const glisk_request *request, const scene *world, glisk_error *error);

#endif
