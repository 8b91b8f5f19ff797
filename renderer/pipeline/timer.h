/* Times the passes of one request.
 *
 * One pass is always running, and starting the next ends it, so the times add up to the wall clock. A pass ends when
 * the host has queued it and the device has finished it (gpu/timeline.h), so `ms` is whole only after a lap or the end.
 */
#ifndef GLISK_TIMER_H
#define GLISK_TIMER_H

#include "gpu/gpu.h"

/* In the order that they are reported. Those up to PASS_PROBES run once for a request. */
// clang-format off
#define PASSES(X) \
    X(PASS_SCENE, "scene") X(PASS_MESHES, "meshes") X(PASS_MAPS, "maps") X(PASS_BVH, "trees") \
    X(PASS_FRAMES, "frames") X(PASS_ENVIRONMENT, "environment") X(PASS_LIGHT_GRID, "light_grid") X(PASS_SHADOWS, "shadows") \
    X(PASS_EMITTERS, "emitters") X(PASS_CAPTURES, "captures") X(PASS_PROBES, "probes") X(PASS_CACHE, "irradiance_cache") \
    X(PASS_DIFFUSE, "diffuse") \
    X(PASS_GBUFFER, "gbuffer") X(PASS_LIGHTING, "lighting") X(PASS_SCREENS, "screens") X(PASS_PLANAR, "planar") \
    X(PASS_REFRACTION, "refraction") \
    X(PASS_SSR, "ssr") X(PASS_RAYS, "rays") X(PASS_REFLECTIONS, "reflections") X(PASS_FILTER, "filter") \
    X(PASS_REFERENCE, "reference") X(PASS_TEMPORAL, "temporal") X(PASS_DEFOCUS, "defocus") X(PASS_OUTPUT, "output")
// clang-format on

#define PASS_ID(id, name) id,
typedef enum { PASSES(PASS_ID) PASS_COUNT } pass_id;

typedef struct {
    gpu *gpu;
    pass_id running;
    double ms[PASS_COUNT];
    uint32_t runs[PASS_COUNT];
    unsigned started, cached, compiled; /* a bit for each pass */
    unsigned first_runs;                /* the device's, when the running pass began */

    double *laps; /* `ms` at the end of each repeat */
    int repeats, lap_count;
} timer;

/* Starts with PASS_SCENE running. */
timer timer_begin(gpu *g, int repeats);
void timer_start(timer *t, pass_id pass);

/* Goes on with a pass that already ran, without counting another run. */
void timer_resume(timer *t, pass_id pass);

/* The same, and by the next lap `began_at` holds the time at which it did. */
void timer_resume_noting(timer *t, pass_id pass, double *began_at);

/* Ends one repeat of the per-view passes. */
void timer_lap(timer *t);

/* Fills the result's passes and frees the timer. */
void timer_end(timer *t, glisk_result *result);

#endif
