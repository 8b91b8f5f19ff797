/* The pictures that a sweep's points are compared with. Each is made once, by the first thread that needs it, and the
 * least recently used are forgotten when they take too much memory. */
#ifndef GLISK_SWEEP_TRUTHS_H
#define GLISK_SWEEP_TRUTHS_H

#include <cJSON.h>

#include "glisk/store.h"
#include "sweep/ask.h"

typedef struct truths truths;

typedef struct {
    glisk_image image;
    cJSON *facts;             /* a reference's samples and noise; NULL for an image asset */
    glisk_asset_id pixels_id; /* of an image asset only */
} truth;

/* `desc` must outlive them. NULL if memory ran out. */
truths *truths_create(const sweep_run_desc *desc, int cancel);
void truths_destroy(truths **all);

/* Blocks until the point's picture is there. It stays until truths_give_back. Safe on any thread. */
const truth *truths_take(truths *all, uint64_t index, sweep_fault *fault);
void truths_give_back(truths *all, const truth *taken);

#endif
