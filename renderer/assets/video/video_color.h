/* From the code values of a video to linear light with sRGB's primaries. */
#ifndef GLISK_ASSETS_VIDEO_VIDEO_COLOR_H
#define GLISK_ASSETS_VIDEO_VIDEO_COLOR_H

#include "assets/video/video_track.h"

enum { CURVE_STEPS = 4096 };

typedef struct {
    float zero[3], matrix[3][3];  /* the signal, from 0 to 1, is matrix * (codes - zero) */
    float curve[CURVE_STEPS + 2]; /* its light */
    bool hybrid_log;              /* which then still needs the gamma of an HLG display */
    const float (*gamut)[3];      /* NULL when the primaries are taken as sRGB's */
} video_color;

/* Goes by the frame's tags, then by the container's. */
bool video_color_choose(decoding *d, const AVFrame *frame, const AVCodecParameters *container, video_color *out);

/* In place, for `count` texels of Y, Cb and Cr, or of R, G and B. */
void video_color_apply(const video_color *color, float *texels, size_t count);

#endif
