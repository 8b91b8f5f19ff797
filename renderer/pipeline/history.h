/* What the renderer remembers of each sequence: its last frame that succeeded. */
#ifndef GLISK_HISTORY_H
#define GLISK_HISTORY_H

#include "pipeline/job.h"

typedef struct history history;

typedef struct {
    history *first;
    history *open; /* of the frame being rendered, which replaces its sequence's only if it succeeds */
} history_list;

/* Gives the job `before` and `record`, if it is a frame, or fails it if its history is lost. */
void history_open(history_list *list, job *j);

/* Once the job has its scene: fills `record`, with room for light only if `pooled`. */
void history_record(job *j, bool pooled);

/* After the job. */
void history_close(history_list *list, const job *j, bool succeeded);

void histories_release(history_list *list, gpu *g);

#endif
