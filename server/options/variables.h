/* The GLISK_* variables that set no flag. */
#ifndef GLISK_OPTIONS_VARIABLES_H
#define GLISK_OPTIONS_VARIABLES_H

#include <stdbool.h>
#include <stddef.h>

/* Whether Kubernetes made this value, as it makes GLISK_PORT=tcp://... in every pod beside a service named glisk. */
bool variable_is_service_link(const char *value);

/* Logs each variable that is none of the `known`, with the nearest that is. Values are never logged. */
void variables_warn_of_unknown(const char *const *known, size_t count);

#endif
