#ifndef GLISK_GLTF_CURVE_H
#define GLISK_GLTF_CURVE_H

#include "assets/model.h"

/* The channel's `width` numbers at a time; its first and last keys hold beyond them. A rotation is not normalized. */
void curve_sample(const model_channel *channel, double time, double *out);

#endif
