#include "base/team.h"

#include <sched.h>

team team_start(size_t most, void *(*help)(void *job), void *job)
{
    cpu_set_t processors;
    size_t spare = sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) - 1 : 0;
    team started = {0};
    while (started.count < most && started.count < spare && started.count < TEAM_MAX_HELPERS &&
           pthread_create(&started.helpers[started.count], NULL, help, job) == 0)
        started.count++;
    return started;
}

void team_join(team *started)
{
    while (started->count > 0)
        pthread_join(started->helpers[--started->count], NULL);
}
