#include "common/log.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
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

/* Also the controls from U+0080 to U+009F, which some terminals obey. */
static void blank_controls(char *text)
{
    for (unsigned char *c = (unsigned char *)text; *c; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] <= 0x9f)
            c[0] = c[1] = ' ';
        else if (iscntrl(*c))
            *c = ' ';
    }
}

static void put_line(const char *prefix, char *text)
{
    blank_controls(text);
    size_t size = strlen(prefix) + strlen(text) + 1;
    waiting_line *line = malloc(sizeof *line + size);
    if (line) {
        line->size = size;
        *stpcpy(stpcpy(line->text, prefix), text) = '\n';
    }
    pthread_mutex_lock(&lock);
    if (!line || (started && size > MAX_WAITING_BYTES - waiting_bytes)) {
        metrics_add(METRIC_DROPPED_LOG_LINES, NULL, NULL, 1);
    } else if (started) {
        STAILQ_INSERT_TAIL(&lines, line, link);
        waiting_bytes += size;
        pthread_cond_signal(&added);
        line = NULL;
    } else {
        write_line(line);
    }
    pthread_mutex_unlock(&lock);
    free(line);
}

void log_line(const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    put_line("glisk: ", line);
}

void log_json(const cJSON *object)
{
    char *line = cJSON_PrintUnformatted(object);
    if (line)
        put_line("", line);
    free(line);
}

void log_error(const char *subject, const glisk_error *error)
{
    log_line("%s%s%s%s%s", subject ? subject : "", subject ? ": " : "", error->pointer, *error->pointer ? ": " : "",
             error->detail);
    if (error->code != GLISK_ERROR_MISSING)
        return;
    for (const char *name = error->missing, *end; (end = strchr(name, '\n')); name = end + 1)
        log_line("missing: %.*s", (int)(end - name), name);
}

void log_warnings(const cJSON *warnings)
{
    for (const cJSON *warning = warnings ? warnings->child : NULL; warning; warning = warning->next)
        if (cJSON_IsString(warning))
            log_line("warning: %s", warning->valuestring);
}
