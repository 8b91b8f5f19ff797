/* Baked probes, as rays read them (shaders/resources/probe_march.glsl and probe_volumes.glsl). */
#ifndef GLISK_RESOURCES_PROBE_SET_H
#define GLISK_RESOURCES_PROBE_SET_H

#include "resources/gbuffer.h"

/* The scene's own probes first, in its order; then the automatic ones; then the capture for `bake_from`, if any. */
typedef struct {
    gbuffer atlas;
    texture centres;
    int count, columns, side;
    bounds box;     /* of all that they hold */
    float dimmest;  /* the mean luminance of ambient light around the probe that has least */
    bool any_plain; /* some are pictures with no distances */
    int pool;       /* the first so many may be marched */
    int global;     /* the index of the capture for `bake_from`, or -1 */
} probe_set;

/* The probes as one tier of the hierarchy. */
typedef struct {
    probe_set set;
    texture volumes; /* of the scene's own */
    int volume_count;
    bool everywhere;  /* automatic probes answer where those have no influence */
    bool own_lookups; /* some of the scene's own are looked up by direction, and not marched */
    bool any_loaded;  /* from a file, so it may hold things that the scene does not */
} probe_tier;

region probe_square(const probe_set *probes, int index);
void probe_set_bind(gpu *g, const probe_set *probes);
void probe_tier_bind(gpu *g, const probe_tier *tier);

#endif
