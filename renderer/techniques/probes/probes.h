/* Describes captured probes to the rays that read them. */
#ifndef GLISK_PROBES_PROBES_H
#define GLISK_PROBES_PROBES_H

#include "gpu_scene/gpu_scene.h"
#include "resources/probe_set.h"

typedef struct {
    vec3s centre;
    bool loaded;
    bool plain; /* it holds a picture with no distances */
} probe_place;

/* The probes' surfaces. Only those that were loaded from a file have their light yet. */
typedef struct {
    probe_set fine, coarse;
} probe_captures;

/* Makes an atlas of empty probes, `side` texels each way. */
probe_set probes_create(gpu *g, int count, int side);

/* Fills both sets' `centres` and completes their `box`, once both have captured those places. */
void probes_describe(gpu *g, probe_set *probes, probe_set *coarse, const probe_place *places);

void probe_copy_light(gpu *g, const probe_set *from, const probe_set *to, int index);

/* Sets `dimmest`, once they are lit. */
void probes_measure(gpu *g, probe_set *probes);

/* Adds the volumes of the scene's own probes, and which probes can see the camera. */
probe_tier probes_for_camera(gpu *g, probe_set probes, const gpu_scene *s, const probe_settings *settings, vec3s eye);

vec3s probe_centre(gpu *g, const probe_set *probes, int index);

#endif
