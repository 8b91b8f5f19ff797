/* Samples of the surfaces that probes capture: points on them, each weighed by how much rays need it, and places in
 * the free space between them. Every length is relative to the objects, and every random number depends only on the
 * index of its sample, so that one changed sample changes no others. */
#ifndef GLISK_SCENE_PROBES_SURFACE_SAMPLES_H
#define GLISK_SCENE_PROBES_SURFACE_SAMPLES_H

#include "scene/accel/tlas.h"

enum { MAX_SURFACE_SAMPLES = 1800, RAYS_PER_SAMPLE = 6 };

typedef struct {
    dvec3 point, normal; /* just off the surface, on the side that the normal faces */
    double detail;       /* the size of the things here that a probe should resolve */
    double weight;
    double free_paths[RAYS_PER_SAMPLE]; /* INFINITY for a ray that got away */
    bool enclosed;                      /* none did */
    uint64_t seed;
} surface_sample;

typedef struct {
    tlas tree;
    bool *rooms;   /* by member */
    double *sizes; /* by member: half the root of its area */
    surface_sample *samples;
    size_t sample_count;
    double open_length; /* the free path across the scene's open spaces, as against its cavities */
} surface_sample_set;

typedef struct {
    dvec3 point;
    double clearance; /* about the distance to the nearest surface */
    double openness;  /* the share of directions with no surface */
} viewpoint;

/* False when out of memory; the caller still releases the set. */
bool surface_samples_draw(const scene *world, surface_sample_set *out);
void surface_samples_release(surface_sample_set *set);

/* Finds a place in front of the sample, outside every solid and clear of surfaces. Each attempt gives another. */
bool viewpoint_find(const surface_sample_set *set, const surface_sample *sample, int attempt, viewpoint *out);

/* How well a probe at `eye` captures the sample: 0 if it is hidden, and near 1 if it is close and faces the probe. */
float viewpoint_quality(const surface_sample_set *set, const surface_sample *sample, dvec3 eye);

#endif
