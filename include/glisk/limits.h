/* The most that one request may ask for. Each is checked before the memory is allocated. */
#ifndef GLISK_LIMITS_H
#define GLISK_LIMITS_H

#include <stddef.h>
#include <stdint.h>

#include "glisk/error.h"

typedef struct {
    uint64_t body_bytes;
    uint64_t json_values;
    uint64_t pixels; /* output width times height */
    uint64_t samples;
    uint64_t repeat;
    uint64_t triangles; /* as drawn in one view, every instance counted */
    uint64_t lights;    /* named, or in a model */
    uint64_t shadowed_lights;
    uint64_t points; /* in all lights of that type together */
    uint64_t probes;
    uint64_t screens;
    uint64_t asset_bytes;                 /* one file */
    uint64_t image_pixels;                /* one decoded image */
    uint64_t cache_bytes;                 /* what a renderer keeps between requests */
    uint64_t gpu_cache_percent;           /* of a GPU's free memory, which it may keep there besides */
    uint64_t store_bytes;                 /* all uploaded assets together */
    uint64_t sweep_points;                /* those that are rendered */
    uint64_t memory_bytes;                /* host memory: of a daemon with its workers, or of one renderer */
    uint64_t connections, client_seconds; /* a daemon's */
} glisk_limits;

typedef struct {
    const char *name;
    const char *help;
    uint64_t value;
} glisk_limit;

glisk_limits glisk_limits_default(void);

/* Applies "NAME=VALUE". */
bool glisk_limits_set(glisk_limits *limits, const char *assignment, glisk_error *error);

/* Lists the limits by index; false past the last one. */
bool glisk_limits_get(const glisk_limits *limits, size_t index, glisk_limit *limit);

#endif
