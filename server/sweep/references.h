/* The pictures that a sweep's points are compared with. Each is made once, by the first thread that needs it, and the
 * least recently used are forgotten when they take too much memory. */
#ifndef GLISK_SWEEP_REFERENCES_H
#define GLISK_SWEEP_REFERENCES_H

#include <cJSON.h>

#include "glisk/store.h"
#include "sweep/ask.h"

typedef struct reference_cache reference_cache;

typedef struct {
    glisk_image image;
    cJSON *facts;             /* a reference's samples and noise; NULL for an image asset */
    glisk_asset_id pixels_id; /* of an image asset only */
} reference_image;

/* `desc` must outlive them. NULL if memory ran out. */
reference_cache *references_create(const sweep_run_desc *desc, int cancel);
void references_destroy(reference_cache **all);

/* Blocks until the point's picture is there. It stays until references_release. Safe on any thread. */
const reference_image *references_acquire(reference_cache *all, uint64_t index, sweep_fault *fault);
void references_release(reference_cache *all, const reference_image *taken);

#endif
