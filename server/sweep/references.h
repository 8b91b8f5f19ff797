/* The pictures that a sweep's points are compared with. Each is made once, by the first thread that needs it, and the
 * least recently used are forgotten when they take too much memory. */
#ifndef GLISK_SWEEP_REFERENCES_H
#define GLISK_SWEEP_REFERENCES_H

#include <cJSON.h>

#include "glisk/store.h"
#include "sweep/ask.h"

typedef struct {
    const sweep_run_desc *desc;
    int cancel;
    budget_claim memory; /* for `bytes` */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, entry) entries; /* the least recently used first */
    size_t bytes;
    size_t making; /* at most one for each worker */
} reference_cache;

typedef struct {
    glisk_image image;
    cJSON *facts;             /* a reference's samples and noise; NULL for an image asset */
    char *png;                /* in base64, if the sweep asks for error maps */
    glisk_asset_id pixels_id; /* of an image asset only */
} reference_image;

void references_clear(reference_cache *all);

/* Blocks until the point's picture is there. It stays until references_release. Safe on any thread. */
const reference_image *references_acquire(reference_cache *all, uint64_t index, sweep_fault *fault);
void references_release(reference_cache *all, const reference_image *taken);

#endif
