/* Decides how much work a picture gets. */
#ifndef GLISK_PIPELINE_QUALITY_H
#define GLISK_PIPELINE_QUALITY_H

#include "resources/quality.h"
#include "scene/scene.h"

/* For a picture that is `frame` of a sequence, in which its pixels will hold `pooled_frames`; else 0 and 1. */
quality quality_of(const glisk_request *request, const scene *world, uint32_t frame, int pooled_frames);

/* For the rays that light probes. It depends on nothing of the view. */
extern const quality BAKE_QUALITY;

#endif
