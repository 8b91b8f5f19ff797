/* The process's counters and histograms, and Prometheus's text format. Safe on any thread. */
#ifndef GLISK_COMMON_METRICS_H
#define GLISK_COMMON_METRICS_H

#include <stdio.h>

typedef enum {
    METRIC_REQUESTS,
    METRIC_REQUEST_SECONDS,
    METRIC_QUEUE_SECONDS,
    METRIC_PASS_SECONDS,
    METRIC_CACHE_HITS,
    METRIC_CACHE_MISSES,
    METRIC_SWEEP_POINTS,
    METRIC_WORKER_RESTARTS,
    METRIC_DROPPED_LOG_LINES,
    METRIC_COUNT,
} metric_id;

/* Adds `value` to a counter, or observes it in a histogram. `first` and `second` are the values of the metric's labels,
 * or NULL for those that it lacks. A metric has a fixed number of series, and further ones are not kept. */
void metrics_add(metric_id metric, const char *first, const char *second, double value);

void metrics_write(FILE *out);

/* For values that are read when they are asked for: the heading of a gauge, then each of its samples. `labels` holds
 * names and values in turn, ended by NULL, and may be NULL. */
void metrics_write_heading(FILE *out, const char *name, const char *type, const char *help);
void metrics_write_sample(FILE *out, const char *name, const char *suffix, const char *const *labels, double value);

#endif
