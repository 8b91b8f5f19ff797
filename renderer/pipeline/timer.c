#include "pipeline/timer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PASS_NAME(id, name) name,
static const char *const pass_names[PASS_COUNT] = {PASSES(PASS_NAME)};

timer timer_begin(gpu *g, int repeats)
{
    return (timer){.gpu = g,
                   .running = PASS_SCENE,
                   .first_runs = g->first_runs,
                   .runs[PASS_SCENE] = 1,
                   .laps = gpu_host_memory(g, (size_t)repeats * PASS_COUNT, sizeof(double)),
                   .repeats = repeats};
}

void timer_resume_noting(timer *t, pass_id pass, double *began_at)
{
    gpu_end_slice(t->gpu, &t->ms[t->running], began_at);
    if (t->first_runs != t->gpu->first_runs)
        t->compiled |= 1U << t->running;
    t->first_runs = t->gpu->first_runs;
    t->running = pass;
}

void timer_resume(timer *t, pass_id pass)
{
    timer_resume_noting(t, pass, NULL);
}

static void bring_up_to_date(timer *t)
{
    timer_resume(t, t->running);
    gpu_settle(t->gpu);
}

void timer_start(timer *t, pass_id pass)
{
    timer_resume(t, pass);
    if (pass == PASS_SCENE)
        return;
    t->runs[pass]++;
    t->started |= 1U << pass;
}

void timer_lap(timer *t)
{
    bring_up_to_date(t);
    if (!t->laps)
        return;
    for (int pass = 0; pass < PASS_COUNT; pass++)
        t->laps[(size_t)pass * t->repeats + t->lap_count] = t->ms[pass];
    t->lap_count++;
}

static int compare_times(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* A pass that runs once for the request has the one time that it took. */
static void describe_spread(const timer *t, pass_id pass, glisk_pass_time *time)
{
    double *laps = &t->laps[(size_t)pass * t->repeats];
    size_t count = pass <= PASS_PROBES ? 1 : (size_t)t->lap_count;
    for (size_t i = count - 1; i > 0; i--)
        laps[i] -= laps[i - 1];
    if (count == 1)
        laps[0] = time->ms;
    qsort(laps, count, sizeof *laps, compare_times);
    time->has_spread = true;
    time->min_ms = laps[0];
    time->median_ms = (laps[(count - 1) / 2] + laps[count / 2]) / 2;
    time->p95_ms = laps[(size_t)ceil(0.95 * (double)count) - 1];
    time->max_ms = laps[count - 1];
}

void timer_end(timer *t, glisk_result *result)
{
    bring_up_to_date(t);
    for (pass_id pass = 0; pass < PASS_COUNT; pass++) {
        if (t->runs[pass] == 0 && !(t->cached & 1U << pass))
            continue;
        glisk_pass_time *time = &result->passes[result->pass_count++];
        *time = (glisk_pass_time){.ms = t->ms[pass], .runs = t->runs[pass], .cached = t->runs[pass] == 0};
        time->compiled = t->compiled & 1U << pass;
        snprintf(time->name, sizeof time->name, "%s", pass_names[pass]);
        if (t->lap_count > 1)
            describe_spread(t, pass, time);
    }
    free(t->laps);
}
