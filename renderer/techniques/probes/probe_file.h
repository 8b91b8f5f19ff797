/* Probes as files: exported from the atlas, and loaded into it. docs/guide/baked-probes.md describes the format. */
#ifndef GLISK_PASSES_PROBE_FILE_H
#define GLISK_PASSES_PROBE_FILE_H

#include "gpu_scene/gpu_scene.h"
#include "resources/probe_set.h"

typedef struct {
    texture content; /* none for a probe that is baked now */
    int side;        /* of its square; 0 for a plain picture, which has no distances */
} loaded_probe;

/* Reads the probe's `map`, if it has one, and moves it to where that was captured. */
loaded_probe probe_file_load(gpu *g, const scene *world, asset_source *assets, const glisk_limits *limits, probe *p);

/* Fills one square of an atlas, light included. */
void probe_file_unfold(gpu *g, const loaded_probe *file, vec3s centre, const probe_set *probes, int index);

/* Makes the EXR of one of the scene's own probes; the caller frees it. */
void probe_file_export(gpu *g, const gpu_scene *s, const probe_set *probes, int index, uint8_t **file, size_t *size);

#endif
