/* Carries gathered diffuse light to every texel of a G-buffer that shows the same things more finely. */
#ifndef GLISK_PASSES_AMBIENT_H
#define GLISK_PASSES_AMBIENT_H

#include "resources/accumulation.h"
#include "techniques/diffuse/diffuse.h"

/* Fills the surfaces' `ambient`. With `sums`, it also adds the frame to them, all but its reflection rays. */
void ambient_spread(const job *j, const gathered_light *light, const surface_buffer *surfaces, vec2s jitter,
                    const frame_sums *sums);

#endif
