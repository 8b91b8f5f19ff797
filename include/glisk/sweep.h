/* The plan of a sweep: which points there are, and the request of each. Nothing here needs a device, and a point
 * is worked out only when it is asked for. */
#ifndef GLISK_SWEEP_H
#define GLISK_SWEEP_H

#include "glisk/renderer.h"

typedef struct glisk_sweep glisk_sweep;

typedef struct {
    bool images, temporal, error_maps;
    bool compare;
    const char *compare_image;  /* the asset to compare with; NULL for the path-traced reference */
    uint32_t reference_samples; /* the most that a reference gets */
    double reference_seconds;   /* 0 if the sweep sets no limit of its own */
} glisk_sweep_settings;

/* Checks the document and every pointer in it, but not the values that the pointers get. `base` must be an object.
 * Errors point into the sweep. `json` needs no terminator and may be freed afterwards. */
glisk_sweep *glisk_sweep_parse(const char *json, size_t size, const glisk_limits *limits, glisk_error *error);
void glisk_sweep_destroy(glisk_sweep **sweep);

/* Replaces the sweep's `indices`. The list is copied, and sorted. Every other call is safe on any thread. */
bool glisk_sweep_select(glisk_sweep *sweep, const uint64_t *indices, size_t count, glisk_error *error);

const glisk_sweep_settings *glisk_sweep_settings_of(const glisk_sweep *sweep);

/* Points are numbered from 0 to the total. `count` of them are to be rendered: all, or those in `indices`. */
uint64_t glisk_sweep_total(const glisk_sweep *sweep);
uint64_t glisk_sweep_count(const glisk_sweep *sweep);
/* The number of the nth of those, in rising order. */
uint64_t glisk_sweep_index(const glisk_sweep *sweep, uint64_t nth);

/* A point's request, not yet validated. The caller frees the text. */
char *glisk_sweep_request(const glisk_sweep *sweep, uint64_t index, glisk_error *error);
/* The size of the pixels that a point returns, with those that scoring it takes. 0 if its `output` is invalid. */
uint64_t glisk_sweep_image_bytes(const glisk_sweep *sweep, uint64_t index);
/* What a point sets, as a JSON object keyed by pointer. NULL if memory ran out. The caller frees the text. */
char *glisk_sweep_values(const glisk_sweep *sweep, uint64_t index);

/* For a daemon: fails with GLISK_ERROR_MISSING if the store or the library lacks assets that `compare` names, or that
 * `base` names and no pointer replaces. Either folder may be NULL. */
bool glisk_sweep_has_assets(const glisk_sweep *sweep, const char *data_dir, const char *library, glisk_error *error);
/* The same for a command, whose paths start in `folder` and may leave it. */
bool glisk_sweep_has_local_assets(const glisk_sweep *sweep, const char *data_dir, const char *folder,
                                  glisk_error *error);

enum { GLISK_SWEEP_KEY_BYTES = 32 };

typedef struct {
    uint8_t traced[GLISK_SWEEP_KEY_BYTES]; /* the same for the same scene and view */
    uint8_t shown[GLISK_SWEEP_KEY_BYTES];  /* and the same exposure, tone map and background */
} glisk_reference_keys;

/* The request that path-traces a point's scene and view, as one 8-bit picture. The caller frees the text. */
char *glisk_sweep_reference(const glisk_sweep *sweep, uint64_t index, glisk_reference_keys *keys, glisk_error *error);

/* Decodes `compare_image` into 8-bit sRGB, so it belongs in a worker. The caller frees the pixels. */
bool glisk_sweep_read_image(const glisk_renderer_desc *where, const char *asset, glisk_image *image,
                            glisk_error *error);

typedef struct {
    uint64_t index;
    double cost, error;
} glisk_pareto_point;

/* The points that no other beats: none is as good in cost and error, and better in one. They are kept cheapest first,
 * and those of equal error by index. Start with all zero, but for `timed`. */
typedef struct {
    glisk_pareto_point *points;
    size_t count, capacity;
    bool timed; /* the costs are measured milliseconds, and those that noise cannot tell apart count as equal */
} glisk_pareto;

/* False if memory ran out. */
bool glisk_pareto_add(glisk_pareto *front, glisk_pareto_point point);
/* For a `timed` front, after its last point: drops each that is not clearly cheaper than a closer one that stays. */
void glisk_pareto_thin(glisk_pareto *front);
bool glisk_pareto_has(const glisk_pareto *front, glisk_pareto_point point);
void glisk_pareto_release(glisk_pareto *front);

#endif
