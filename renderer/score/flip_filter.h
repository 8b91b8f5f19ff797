/* FLIP's spatial filters and feature detectors (Andersson et al. 2020, "FLIP: A Difference Evaluator for Alternating
 * Images"). The picture is read a strip of columns at a time, so the filters work in the CPU's cache, and their memory
 * is the same for any size. Past a border, the border's pixels repeat. */
#ifndef GLISK_SCORE_FLIP_FILTER_H
#define GLISK_SCORE_FLIP_FILTER_H

#include "glisk/image.h"

enum {
    FLIP_LANES = 4,
    FLIP_STRIP = 256,
    FLIP_RADIUS = 10, /* holds three standard deviations of the widest filter */
    FLIP_TAPS = 2 * FLIP_RADIUS + 1,
};

/* Neighbours in a row, at any float's address. */
typedef float flip_lanes __attribute__((vector_size(4 * FLIP_LANES), aligned(4)));

typedef enum {
    FILTER_LUMINANCE,
    FILTER_RED_GREEN,
    FILTER_BLUE_WIDE,
    FILTER_BLUE_NARROW,
    FILTER_SMOOTH,
    FILTER_EDGE,
    FILTER_POINT,
    FILTER_COUNT,
} flip_kernel;

/* L*a*b*, with a* and b* scaled by lightness for the Hunt effect. */
typedef struct {
    flip_lanes l, a, b;
} flip_color;

typedef struct {
    flip_color color;
    flip_lanes edge_squared, point_squared;
} flip_sample;

typedef struct {
    const glisk_image *image;
    uint32_t left, columns; /* the strip */
    int64_t row;            /* the one that flip_sample_at reads */
    float linear[256];      /* of each sRGB byte */
    float kernels[FILTER_COUNT][FLIP_TAPS];
    float wide_share;                                  /* of the blue-yellow filter's two Gaussians */
    float across[FLIP_TAPS][FILTER_COUNT][FLIP_STRIP]; /* a ring of rows, filtered along x */
    const float *window[FLIP_TAPS];                    /* its rows, from the top */
} flip_filter;

/* `image` has 8-bit samples, and outlives `state`. */
void flip_init(flip_filter *state, const glisk_image *image);

/* Stands just above the first row of the strip that starts at column `left`. */
void flip_begin_strip(flip_filter *state, uint32_t left);
void flip_next_row(flip_filter *state);

/* `column` counts from the strip's left, and is a multiple of FLIP_LANES. */
flip_sample flip_sample_at(const flip_filter *state, uint32_t column);

/* For linear RGB, which is clipped to the unit cube. */
flip_color flip_color_of(const flip_lanes rgb[3]);

#endif
