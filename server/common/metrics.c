#include "common/metrics.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

static const double BUCKET_SECONDS[] = {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,
                                        0.25,   0.5,     1,      2.5,   5,      10,    30,   60,    300,  INFINITY};

enum { BUCKETS = sizeof BUCKET_SECONDS / sizeof *BUCKET_SECONDS, MAX_SERIES = 256, LABEL_BYTES = 32 };

typedef struct {
    const char *name;
    enum { COUNTER, HISTOGRAM } type;
    const char *labels[2];
    const char *help;
} metric_kind;

static const metric_kind KINDS[METRIC_COUNT] = {
    [METRIC_REQUESTS] = {"glisk_requests_total", COUNTER, {"route", "status"}, "HTTP requests that have ended."},
    [METRIC_REQUEST_SECONDS] = {"glisk_request_duration_seconds",
                                HISTOGRAM,
                                {"route"},
                                "From a request's headers to the last byte of its reply."},
    [METRIC_QUEUE_SECONDS] = {"glisk_queue_wait_seconds", HISTOGRAM, {NULL}, "How long jobs waited for a worker."},
    [METRIC_PASS_SECONDS] = {"glisk_pass_duration_seconds",
                             HISTOGRAM,
                             {"pass"},
                             "What a pass took in one render, when it was not cached."},
    [METRIC_CACHE_HITS] = {"glisk_cache_hits_total", COUNTER, {"pass"}, "Passes whose result was cached."},
    [METRIC_CACHE_MISSES] = {"glisk_cache_misses_total", COUNTER, {"pass"}, "Passes that had to run."},
    [METRIC_SWEEP_POINTS] = {"glisk_sweep_points_total", COUNTER, {"status"}, "Points of sweeps that have ended."},
    [METRIC_WORKER_RESTARTS] = {"glisk_worker_restarts_total", COUNTER, {"cause"}, "Workers that were lost."},
    [METRIC_DROPPED_LOG_LINES] = {"glisk_log_dropped_lines_total",
                                  COUNTER,
                                  {NULL},
                                  "Log lines lost because standard error took no more."},
};

typedef struct {
    char labels[2][LABEL_BYTES];
    double sum;
    uint64_t buckets[BUCKETS]; /* each counts only its own range */
} series;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    series all[MAX_SERIES];
    size_t count;
} kept[METRIC_COUNT];

/* Needs the lock. NULL when the metric has no room for another. */
static series *find_series(metric_id metric, const series *wanted)
{
    series *all = kept[metric].all;
    for (size_t i = 0; i < kept[metric].count; i++)
        if (memcmp(all[i].labels, wanted->labels, sizeof wanted->labels) == 0)
            return &all[i];
    if (kept[metric].count == MAX_SERIES)
        return NULL;
    all[kept[metric].count] = *wanted;
    return &all[kept[metric].count++];
}

void metrics_add(metric_id metric, const char *first, const char *second, double value)
{
    /* A worker's word is not trusted, and one NaN would spoil a sum for good. */
    value = isfinite(value) ? fmax(value, 0) : 0;
    series wanted = {0};
    text_copy(wanted.labels[0], LABEL_BYTES, first ? first : "");
    text_copy(wanted.labels[1], LABEL_BYTES, second ? second : "");
    size_t bucket = 0;
    while (bucket < BUCKETS - 1 && value > BUCKET_SECONDS[bucket])
        bucket++;
    pthread_mutex_lock(&lock);
    series *found = find_series(metric, &wanted);
    if (found) {
        found->sum += value;
        found->buckets[bucket]++;
    }
    pthread_mutex_unlock(&lock);
}

static void write_label(FILE *out, const char *name, const char *value)
{
    fprintf(out, "%s=\"", name);
    for (const char *c = value; *c; c++) {
        if (strchr("\\\"\n", *c))
            fputc('\\', out);
        fputc(*c == '\n' ? 'n' : *c, out);
    }
    fputc('"', out);
}

void metrics_write_sample(FILE *out, const char *name, const char *suffix, const char *const *labels, double value)
{
    fprintf(out, "%s%s", name, suffix);
    for (size_t i = 0; labels && labels[i]; i += 2) {
        fputc(i ? ',' : '{', out);
        write_label(out, labels[i], labels[i + 1]);
    }
    fprintf(out, "%s %.15g\n", labels && *labels ? "}" : "", value);
}

void metrics_write_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_series(FILE *out, const metric_kind *kind, const series *each)
{
    const char *labels[] = {kind->labels[0], each->labels[0], kind->labels[1], each->labels[1], NULL};
    if (kind->type == COUNTER) {
        metrics_write_sample(out, kind->name, "", labels, each->sum);
        return;
    }
    /* A histogram has one label at most. */
    char bound[16];
    const char *bucket_labels[] = {"le", bound, labels[0], labels[1], NULL};
    uint64_t count = 0;
    for (size_t i = 0; i < BUCKETS; i++) {
        snprintf(bound, sizeof bound, "%g", BUCKET_SECONDS[i]);
        bucket_labels[1] = i < BUCKETS - 1 ? bound : "+Inf";
        count += each->buckets[i];
        metrics_write_sample(out, kind->name, "_bucket", bucket_labels, (double)count);
    }
    metrics_write_sample(out, kind->name, "_sum", labels, each->sum);
    metrics_write_sample(out, kind->name, "_count", labels, (double)count);
}

void metrics_write(FILE *out)
{
    pthread_mutex_lock(&lock);
    for (size_t metric = 0; metric < METRIC_COUNT; metric++) {
        const metric_kind *kind = &KINDS[metric];
        metrics_write_heading(out, kind->name, kind->type == COUNTER ? "counter" : "histogram", kind->help);
        for (size_t i = 0; i < kept[metric].count; i++)
            write_series(out, kind, &kept[metric].all[i]);
        if (!kind->labels[0] && !kept[metric].count)
            write_series(out, kind, &(series){0});
    }
    pthread_mutex_unlock(&lock);
}
