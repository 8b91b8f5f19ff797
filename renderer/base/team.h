/* Threads that help the calling one through a job, which shares out its own pieces. */
#ifndef GLISK_BASE_TEAM_H
#define GLISK_BASE_TEAM_H

#include <pthread.h>
#include <stddef.h>

enum { TEAM_MAX_HELPERS = 15 };

typedef struct {
    pthread_t helpers[TEAM_MAX_HELPERS];
    size_t count;
} team;

/* Runs `help(job)` on up to `most` threads, one for each processor but the caller's. There may be none, so the caller
 * must be able to do the whole job. */
team team_start(size_t most, void *(*help)(void *job), void *job);
void team_join(team *started);

#endif
