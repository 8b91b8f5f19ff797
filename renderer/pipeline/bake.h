/* Lights the captured probes: direct light, then each bounce. */
#ifndef GLISK_PIPELINE_BAKE_H
#define GLISK_PIPELINE_BAKE_H

#include "gpu_scene/gpu_scene.h"
#include "resources/shadow_maps.h"
#include "techniques/probes/probes.h"

/* The result shares its surfaces with `captures`. */
probe_set bake_probes(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const probe_captures *captures,
                      int bounces);

/* A bake owns only its light. Its surfaces are the captures', which the cache may have dropped and made anew since. */
probe_set bake_rejoin(const probe_set *baked, const probe_captures *captures);

#endif
