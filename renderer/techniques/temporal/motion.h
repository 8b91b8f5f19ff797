/* Finds where each pixel's surface was in the frame before. */
#ifndef GLISK_TEMPORAL_MOTION_H
#define GLISK_TEMPORAL_MOTION_H

#include "base/digest_map.h"
#include "gpu_scene/gpu_scene.h"
#include "resources/gbuffer.h"

typedef struct {
    mat4s transform;
    size_t first_vertex, vertex_count, triangle_count;
} instance_pose;

/* Where everything stood, in the coordinates of that frame's scene. */
typedef struct {
    view view;
    double origin[3];
    instance_pose *instances;
    digest *names;     /* of those, by object name, node and part */
    digest_map places; /* in `instances`, by name */
    texture vertices;
} scene_pose;

/* Where the surface at each pixel's centre was a frame ago: see shaders/temporal/motion.comp. */
typedef struct {
    texture shifts, places, facings;
} motion_field;

/* Leaves a table on the stack of textures. Release the pose after a failure too. */
scene_pose scene_pose_take(gpu *g, const gpu_scene *s, const glisk_request *request, const view *v);
void scene_pose_release(scene_pose *pose);

/* `visibility` holds the triangles that `centres` shows. A first frame gives its own pose as `before`. */
motion_field motion_find(gpu *g, const gpu_scene *s, const scene_pose *now, const scene_pose *before,
                         const gbuffer *centres, texture visibility);

/* The whole number of pixels, at least 1, that no shift exceeds in x or y. */
double motion_range(gpu *g, const motion_field *motion);

/* Sets the uniforms of shaders/temporal/motion.glsl. */
void motion_bind(gpu *g, const scene_pose *now, const scene_pose *before);

#endif
