/* How long a job will wait for a worker, judged by what jobs of its kind and size have lately taken. */
#ifndef GLISK_WORKERS_FORECAST_H
#define GLISK_WORKERS_FORECAST_H

#include "workers/queue.h"

typedef struct {
    bool waits;              /* no worker is free for it now */
    double wait_ms, work_ms; /* 0 where nothing is known */
} job_forecast;

/* For a job that no worker has taken, and whose whole deadline is `allowed_ms`. Takes the queue's lock. */
job_forecast forecast_job(job_queue *queue, const job *asked, double allowed_ms);

/* Learns from a job that a worker has ended. These two need the queue's lock. */
void forecast_learn(job_queue *queue, const job *ended);

/* Before a job joins the queue. What came before a pause says little about the requests after it. */
void forecast_forget_if_idle(job_queue *queue);

#endif
