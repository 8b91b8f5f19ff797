/* One frame, in order: gather diffuse light once, then for each layer add up the jittered samples and filter. */
#ifndef GLISK_PIPELINE_FRAME_H
#define GLISK_PIPELINE_FRAME_H

#include "pipeline/tiers.h"
#include "resources/picture.h"

/* Leaves the picture's `shares` unset. `recent_layers` carries from frame to frame how many blended layers to expect.
 */
picture frame_render(const light_transport *t, const view *v, const mirror_list *mirrors, timer *clock,
                     int *recent_layers);

/* Adds lines and points to a path-traced picture. */
void frame_overlay_hairlines(gpu *g, const gpu_scene *s, const view *v, const picture *traced);

#endif
