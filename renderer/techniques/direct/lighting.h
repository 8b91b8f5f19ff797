/* Direct light. */
#ifndef GLISK_PASSES_LIGHTING_H
#define GLISK_PASSES_LIGHTING_H

#include "pipeline/job.h"

/* Integrates the table of shaders/lib/bsdf.glsl. */
texture brdf_table_create(gpu *g);

/* Fills `lights`. The caller frees its list. */
void lights_upload(job *j);

/* Sets the uniforms of shaders/gpu_scene/lights.glsl and light_walk.glsl. The program needs the macro BOXES if
 * `lights.any_box`, and CULLED if `lights.grid` has levels. */
void lights_bind(const job *j);

/* Soft shadows are sampled anew in each of a picture's frames, and in each picture of a sequence. */
typedef struct {
    int index, count;
    uint32_t sequence_frame;
} shadow_turns;

/* The macros and the uniforms of shaders/resources/light_sums.glsl. */
typedef struct {
    char text[64];
} macro_list;
macro_list lighting_macros(const job *j);
void lighting_bind(const job *j, int shadow_taps, shadow_turns turns);

/* Fills `arriving`, and `for_picture` also `direct`. Soft shadows are sampled anew for each `frame`. */
void lighting_run(const job *j, const surface_buffer *surfaces, bool for_picture, int frame);

#endif
