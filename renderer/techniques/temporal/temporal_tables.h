/* What a frame of a sequence leaves for the next, and how the job sees the two. */
#ifndef GLISK_PASSES_TEMPORAL_TABLES_H
#define GLISK_PASSES_TEMPORAL_TABLES_H

#include "base/digest_map.h"
#include "gpu_scene/view.h"

typedef struct {
    mat4s transform;
    size_t first_vertex, vertex_count, triangle_count;
} instance_pose;

/* Where everything stood, in the coordinates of that frame's scene. */
typedef struct {
    view view;
    double origin[3];
    instance_pose *instances;
    digest_map places; /* in `instances`, by object name, node and part */
    texture vertices;
} scene_pose;

/* The light of the frames so far. shaders/temporal/temporal_reproject.comp and temporal_blend.comp say what each holds.
 */
typedef struct {
    texture surface, reflection, cover, sources, noise;
    texture places, facings;
} pooled_light;

/* The greatest thing that has changed since the frame before. */
typedef enum { CHANGED_NOTHING, CHANGED_CAMERA, CHANGED_SHAPES, CHANGED_LIGHT, CHANGED_ALL } frame_change;

typedef struct {
    scene_pose pose;
    pooled_light light; /* has no textures if the frame made no picture, or a path-traced one */
    digest light_key, shape_key;
    frame_change change;
    int depth; /* how many earlier frames most of its pixels hold */
    texture_set textures;
} frame_record;

/* Where the surface at each pixel's centre was a frame ago: see shaders/temporal/motion.comp. */
typedef struct {
    texture shifts, places, facings;
    double range; /* of the `motion` image in integer formats; 0 if that is not asked for */
} motion_field;

#endif
