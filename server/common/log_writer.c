#include "common/log_writer.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

#include "common/metrics.h"

enum { MAX_WAITING_BYTES = 1 << 20 };

typedef struct waiting_line {
    STAILQ_ENTRY(waiting_line) link;
    size_t size;
    char text[];
} waiting_line;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t added = PTHREAD_COND_INITIALIZER, written = PTHREAD_COND_INITIALIZER;
static STAILQ_HEAD(, waiting_line) lines = STAILQ_HEAD_INITIALIZER(lines);
static size_t waiting_bytes;
static bool started;

/* One write for a line keeps it whole beside the output of other processes. */
static void write_line(const waiting_line *line)
{
    for (size_t done = 0; done < line->size;) {
        ssize_t count = write(STDERR_FILENO, line->text + done, line->size - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno == EAGAIN || errno == EINTR) {
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else {
            metrics_add(METRIC_DROPPED_LOG_LINES, NULL, NULL, 1);
            return;
        }
    }
}

static void *write_lines(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        while (STAILQ_EMPTY(&lines))
            pthread_cond_wait(&added, &lock);
        waiting_line *line = STAILQ_FIRST(&lines);
        pthread_mutex_unlock(&lock);
        write_line(line);
        pthread_mutex_lock(&lock);
        STAILQ_REMOVE_HEAD(&lines, link);
        waiting_bytes -= line->size;
        free(line);
        pthread_cond_broadcast(&written);
    }
    return unused;
}

bool log_writer_start(glisk_error *error)
{
    pthread_t thread;
    pthread_mutex_lock(&lock);
    int failure = pthread_create(&thread, NULL, write_lines, NULL);
    started = !failure;
    pthread_mutex_unlock(&lock);
    if (failure)
        return glisk_error_set(error, GLISK_ERROR_IO, NULL, "cannot start the log's thread: %s", strerror(failure));
    pthread_detach(thread);
    return true;
}

void log_writer_finish(void)
{
    pthread_mutex_lock(&lock);
    for (int stuck = 0; waiting_bytes > 0 && !stuck;) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec++;
        stuck = pthread_cond_clockwait(&written, &lock, CLOCK_MONOTONIC, &until);
    }
    pthread_mutex_unlock(&lock);
}

/* Takes the line over. Needs the lock. */
static void submit(waiting_line *line)
{
    if (started && line->size <= MAX_WAITING_BYTES - waiting_bytes) {
        STAILQ_INSERT_TAIL(&lines, line, link);
        waiting_bytes += line->size;
        pthread_cond_signal(&added);
        return;
    }
    if (started)
        metrics_add(METRIC_DROPPED_LOG_LINES, NULL, NULL, 1);
    else
        write_line(line);
    free(line);
}

void log_writer_put(const char *prefix, const char *text)
{
    size_t size = strlen(prefix) + strlen(text) + 1;
    waiting_line *line = malloc(sizeof *line + size);
    if (!line) {
        metrics_add(METRIC_DROPPED_LOG_LINES, NULL, NULL, 1);
        return;
    }
    line->size = size;
    *stpcpy(stpcpy(line->text, prefix), text) = '\n';
    pthread_mutex_lock(&lock);
    submit(line);
    pthread_mutex_unlock(&lock);
}
