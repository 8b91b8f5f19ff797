/* Progress on standard error: a bar on a terminal, and elsewhere a plain line now and then. */
#ifndef GLISK_CLI_PROGRESS_H
#define GLISK_CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t total, finished, failed;
    double began, first_at, last_at, shown_at; /* on clock_ms */
    bool terminal, bar_shown;
} progress;

progress progress_begin(size_t total);
void progress_count(progress *meter, bool failed);

/* Call it often: it prints only when it is time to. */
void progress_show(progress *meter);

/* Makes way for other text. */
void progress_hide(progress *meter);

#endif
