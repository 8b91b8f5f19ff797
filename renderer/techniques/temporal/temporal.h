/* Pools a frame's picture with those of the frames before. */
#ifndef GLISK_PASSES_TEMPORAL_H
#define GLISK_PASSES_TEMPORAL_H

#include "pipeline/job.h"

pooled_light pooled_light_create(gpu *g, int width, int height);

/* A frame's `depth`, from that of the one before. */
int temporal_depth(frame_change change, int depth_before);

/* Whether the job is a frame whose picture is pooled. */
bool temporal_pools(const job *j);

/* How many frames, and how many samples, a pixel will hold once this one is pooled. Filters narrow by them, so that a
 * sequence converges. */
int temporal_frames(const job *j);
int temporal_samples(const job *j);

/* Fills the record's light, and replaces the job's picture with it. It needs the job's motion. */
void temporal_pool(job *j, const surface_buffer *centres);

#endif
