#ifndef GLISK_COMMON_LOG_H
#define GLISK_COMMON_LOG_H

#include <cJSON.h>

#include "glisk/error.h"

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
