/* Takes log lines to standard error. Between log_writer_start and log_writer_finish a thread of its own writes them, so
 * that a pipe that nobody reads costs log lines, and never holds up a request or a health check. */
#ifndef GLISK_COMMON_LOG_H
#define GLISK_COMMON_LOG_H

#include <cJSON.h>

#include "glisk/error.h"

/* The thread inherits the caller's signal mask, and lasts until the process ends. */
bool log_writer_start(glisk_error *error);

/* Waits until every line is written, or standard error has taken none for a second. */
void log_writer_finish(void);

/* Writes "glisk: ..." to standard error as one line. Control characters become spaces, so that text from a request can
 * neither forge a line nor steer a terminal. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes the object as one line, with no prefix. */
void log_json(const cJSON *object);

/* Logs the place and the cause. `subject`, a file's name say, may be NULL. */
void log_error(const char *subject, const glisk_error *error);

/* A line for each text in the array, which may be NULL. */
void log_warnings(const cJSON *warnings);

#endif
