/* Temporal accumulation: pools a frame's picture with those of the frames before. */
#ifndef GLISK_TEMPORAL_TEMPORAL_H
#define GLISK_TEMPORAL_TEMPORAL_H

#include "resources/picture.h"
#include "techniques/temporal/motion.h"

/* The light of the frames so far. shaders/temporal/temporal_reproject.comp and temporal_blend.comp describe each. */
typedef struct {
    texture surface, reflection, cover, sources, noise;
    texture places, facings;
    texture unlit; /* as in a picture */
} temporal_history;

/* The greatest thing that has changed since the frame before. */
typedef enum { CHANGED_NOTHING, CHANGED_CAMERA, CHANGED_SHAPES, CHANGED_LIGHT, CHANGED_ALL } frame_change;

/* What a frame of a sequence leaves for the next. */
typedef struct {
    scene_pose pose;
    temporal_history light; /* has no textures if the frame made no picture, or a path-traced one */
    digest light_key, shape_key;
    frame_change change;
    int depth; /* how many earlier frames most of its pixels hold */
    texture_set textures;
} frame_record;

temporal_history temporal_history_create(gpu *g, int width, int height);

/* A frame's `depth`, from that of the one before. */
int temporal_depth(frame_change change, int depth_before);

/* Fills `now->light` from a picture of so many samples, and returns the pooled picture. A first frame gives its own
 * record as `before`. */
picture temporal_accumulate(gpu *g, const frame_record *now, const frame_record *before, const gbuffer *centres,
                            const motion_field *motion, picture shaded, int samples);

#endif
