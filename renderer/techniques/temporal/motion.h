/* Finds where each pixel's surface was in the frame before. */
#ifndef GLISK_PASSES_MOTION_H
#define GLISK_PASSES_MOTION_H

#include "pipeline/job.h"

/* Leaves a table on the stack of textures. Release the pose after a failure too. */
void scene_pose_take(const job *j, scene_pose *out);
void scene_pose_release(scene_pose *pose);

/* For a frame of a sequence. `visibility` holds the triangles that `centres` shows. */
motion_field motion_find(const job *j, const surface_buffer *centres, texture visibility);

/* The whole number of pixels, at least 1, that no shift exceeds in x or y. */
double motion_range(gpu *g, const motion_field *motion);

/* The pose of the frame before; in a first frame, its own. */
const scene_pose *pose_before(const job *j);

/* Sets the uniforms of shaders/temporal/motion.glsl. */
void motion_bind(const job *j);

#endif
