#ifndef GLISK_ASSETS_MODEL_CURVE_H
#define GLISK_ASSETS_MODEL_CURVE_H

#include "assets/model/model.h"

/* The channel's `width` numbers at a time; its first and last keys hold beyond them. A rotation is not normalized. */
void curve_sample(const model_channel *channel, double time, double *out);

#endif
