/* The path tracer's dispatches. shaders/pathtrace/reference.comp says how they work. */
#ifndef GLISK_PASSES_REFERENCE_H
#define GLISK_PASSES_REFERENCE_H

#include "pipeline/job.h"

/* What the scene has that the shader can be compiled without. */
typedef struct {
    bool maps, sheer, glass, coats, flagged, catchers;
} traced_features;

typedef struct {
    traced_features has;
    texture paths, unfinished;
    texture light_shadowed, instance_reflected;
    emitter_list emitters;
    int samples; /* that every pixel has */
} tracing;

/* Compiles the shader, and makes the job's picture unless it has a paused one. It holds sums until tracing_resolve().
 * The picture's textures are made before `*scratch`, and the others after it. */
tracing tracing_begin(job *j, texture_mark *scratch);

/* Brings every pixel up to `samples`. */
void tracing_advance(const job *j, tracing *work, int samples);

void tracing_resolve(job *j, const tracing *work);

/* Sets the picture's `noise`, which depends on the exposure and the tone map. One sample leaves it NaN. */
void tracing_measure_noise(job *j);

#endif
