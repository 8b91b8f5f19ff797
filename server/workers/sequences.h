/* The sequences whose histories one worker keeps. A sequence is let in only if there is room for it until its end. */
#ifndef GLISK_WORKERS_SEQUENCES_H
#define GLISK_WORKERS_SEQUENCES_H

#include <stdatomic.h>

#include "glisk/renderer.h"

/* Starts zeroed. The caller keeps calls apart; `ended` may be read at any time. */
typedef struct {
    uint32_t running;       /* bit N - 1 stands for sequence N */
    _Atomic uint32_t ended; /* likewise, for glisk_render_options */
    uint64_t bytes[GLISK_MAX_SEQUENCES];
} sequence_table;

/* There is always room for one, however large. */
bool sequences_have_room(const sequence_table *table, uint64_t bytes, uint64_t memory_bytes);
int sequences_count(const sequence_table *table);

/* Needs room. Returns the sequence's number. */
uint64_t sequences_begin(sequence_table *table, uint64_t bytes);
void sequences_end(sequence_table *table, uint64_t number);

#endif
