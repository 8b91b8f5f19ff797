/* Scores and encodes a rendered point, and writes the lines of a sweep. */
#ifndef GLISK_SWEEP_LINE_H
#define GLISK_SWEEP_LINE_H

#include "sweep/references.h"

typedef struct {
    uint64_t index;
    double began, asked_at; /* on clock_ms: when its request was begun, and when it was queued */
    job_answer answer;
    bool ok;
    sweep_fault fault;
    glisk_pareto_point rank; /* set by line_of_point, if it was compared */
} sweep_point;

/* Each returns a line from malloc, or NULL if memory ran out. The point may yet fail here, and then says so. `against`
 * may be NULL. */
char *line_of_point(const glisk_sweep *sweep, sweep_point *point, const reference_image *against);
char *line_of_end(bool done, uint64_t count, uint64_t failed, const glisk_pareto *front);

#endif
