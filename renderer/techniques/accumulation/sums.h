/* The sums that only some scenes need. Each is added to once a frame, after adaptive_frame(). */
#ifndef GLISK_ACCUMULATION_SUMS_H
#define GLISK_ACCUMULATION_SUMS_H

#include "resources/accumulation.h"
#include "resources/gbuffer.h"

void sums_add_weights(gpu *g, const accumulation *sums, texture front_transmittance, int index);
void sums_add_unlit(gpu *g, const accumulation *sums, const gbuffer *surfaces);

#endif
