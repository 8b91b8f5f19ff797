/* Takes log lines to standard error. Between log_writer_start and log_writer_finish a thread of its own writes them, so
 * that a pipe that nobody reads costs log lines, and never holds up a request or a health check. */
#ifndef GLISK_COMMON_LOG_WRITER_H
#define GLISK_COMMON_LOG_WRITER_H

#include "glisk/error.h"

/* The thread inherits the caller's signal mask, and lasts until the process ends. */
bool log_writer_start(glisk_error *error);

/* Waits until every line is written, or standard error has taken none for a second. */
void log_writer_finish(void);

/* Adds the newline. */
void log_writer_put(const char *prefix, const char *text);

#endif
