/* The sRGB transfer curve (IEC 61966-2-1), for values from 0 to 1. */
#ifndef GLISK_BASE_SRGB_H
#define GLISK_BASE_SRGB_H

#include <math.h>

static inline double srgb_decode(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

/* In single precision, since it runs on every texel of a picture. */
static inline float srgb_encode(float linear)
{
    return linear <= 0.0031308F ? 12.92F * linear : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

#endif
