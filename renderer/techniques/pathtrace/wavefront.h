/* Traces a batch of paths a bounce at a time, with a pass for each kind of work and queues between them (Laine, Karras
 * and Aila 2013). No lane waits for a path that has ended, and the camera's rays go side by side. */
#ifndef GLISK_PATHTRACE_WAVEFRONT_H
#define GLISK_PATHTRACE_WAVEFRONT_H

#include "gpu_scene/gpu_scene.h"
#include "gpu_scene/view.h"
#include "resources/quality.h"

/* What the scene has that the shaders can be compiled without. */
typedef struct {
    bool maps, translucent, coats, flagged, catchers, unlit, lamps;
} traced_features;

typedef struct {
    texture trees;
    double cell_pixels; /* how wide a cell is in the picture */
} path_guide;

typedef struct {
    const gpu_scene *scene;
    const view *view;
    const quality *quality;
    traced_features has;
    int capacity; /* the most paths in a batch */
    texture slots, queues, queue_lengths, lengths_read;
    texture instance_reflected;
    texture sky_pool;
    path_guide guide;
} wavefront;

enum { SAMPLE_SPAN = 64 }; /* so many samples share a pool of points of the sky */

/* The same run of samples, within one span, for each of some pixels, which are counted along the rows. */
typedef struct {
    int first_pixel, pixel_stride, pixel_count;
    int first_sample, run_length;
    bool learning; /* it is for the guide, and has random numbers apart from the picture's */
} path_batch;

wavefront wavefront_create(gpu *g, const gpu_scene *s, const view *v, const quality *q, path_guide guide);

/* Leaves the light of each path in its slot. */
void wavefront_trace(gpu *g, const wavefront *w, const path_batch *batch);

/* Runs the current program, which includes shaders/pathtrace/batch.glsl, over so many jobs. */
void wavefront_run(gpu *g, const wavefront *w, const path_batch *batch, int jobs);

#endif
