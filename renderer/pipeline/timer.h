/* Times the passes of one request.
 *
 * One pass is always running, and starting the next ends it, so the times add up to the wall clock. The clock is read
 * after the device has finished: llvmpipe's timer queries report next to nothing for compute work. */
#ifndef GLISK_TIMER_H
#define GLISK_TIMER_H

#include "gpu/gpu.h"

/* In the order that they are reported. */
typedef enum {
    PASS_SCENE,
    PASS_MESHES,
    PASS_MAPS,
    PASS_BVH,
    PASS_FRAMES,
    PASS_ENVIRONMENT,
    PASS_LIGHT_GRID,
    PASS_SHADOWS,
    PASS_EMITTERS,
    PASS_CAPTURES,
    PASS_PROBES,
    PASS_DIFFUSE,
    PASS_GBUFFER,
    PASS_LIGHTING,
    PASS_SCREENS,
    PASS_PLANAR,
    PASS_SSR,
    PASS_RAYS,
    PASS_REFLECTIONS,
    PASS_FILTER,
    PASS_REFERENCE,
    PASS_TEMPORAL,
    PASS_OUTPUT,
    PASS_COUNT,
} pass_id;

typedef struct {
    gpu *gpu;
    pass_id running;
    double since;
    double ms[PASS_COUNT];
    uint32_t runs[PASS_COUNT];
    unsigned started, cached; /* a bit for each pass */

    double *laps; /* `ms` at the end of each repeat */
    int repeats, lap_count;
} timer;

/* Starts with PASS_SCENE running. */
timer timer_begin(gpu *g, int repeats);
void timer_start(timer *t, pass_id pass);

/* Goes on with a pass that already ran, without counting another run. */
void timer_resume(timer *t, pass_id pass);

/* Ends one repeat of the per-view passes. */
void timer_lap(timer *t);

/* Fills the result's passes and frees the timer. */
void timer_end(timer *t, glisk_result *result);

#endif
