/* What FLIP's observer sees of a picture (Andersson et al. 2020, "FLIP: A Difference Evaluator for Alternating
 * Images"). The picture is read a strip of columns at a time, so the filters work in the CPU's cache, and their memory
 * is the same for any size. Past a border, the border's pixels repeat. */
#ifndef GLISK_SCORE_VISION_H
#define GLISK_SCORE_VISION_H

#include "glisk/image.h"

enum {
    VISION_LANES = 4,
    VISION_STRIP = 256,
    VISION_RADIUS = 10, /* holds three standard deviations of the widest filter */
    VISION_TAPS = 2 * VISION_RADIUS + 1,
};

/* Neighbours in a row, at any float's address. */
typedef float vision_lanes __attribute__((vector_size(4 * VISION_LANES), aligned(4)));

typedef enum {
    FILTER_LUMINANCE,
    FILTER_RED_GREEN,
    FILTER_BLUE_WIDE,
    FILTER_BLUE_NARROW,
    FILTER_SMOOTH,
    FILTER_EDGE,
    FILTER_POINT,
    FILTER_COUNT,
} vision_filter;

/* L*a*b*, with a* and b* scaled by lightness for the Hunt effect. */
typedef struct {
    vision_lanes l, a, b;
} vision_color;

typedef struct {
    vision_color color;
    vision_lanes edge_squared, point_squared;
} vision_sample;

typedef struct {
    const glisk_image *image;
    uint32_t left, columns; /* the strip */
    int64_t row;            /* the one that vision_sample_at reads */
    float linear[256];      /* of each sRGB byte */
    float kernels[FILTER_COUNT][VISION_TAPS];
    float wide_share;                                      /* of the blue-yellow filter's two Gaussians */
    float across[VISION_TAPS][FILTER_COUNT][VISION_STRIP]; /* a ring of rows, filtered along x */
    const float *window[VISION_TAPS];                      /* its rows, from the top */
} vision;

/* `image` has 8-bit samples, and outlives `eye`. */
void vision_init(vision *eye, const glisk_image *image);

/* Stands just above the first row of the strip that starts at column `left`. */
void vision_begin_strip(vision *eye, uint32_t left);
void vision_next_row(vision *eye);

/* `column` counts from the strip's left, and is a multiple of VISION_LANES. */
vision_sample vision_sample_at(const vision *eye, uint32_t column);

/* For linear RGB, which is clipped to the unit cube. */
vision_color vision_color_of(const vision_lanes rgb[3]);

#endif
