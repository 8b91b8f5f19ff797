/* How the parts of the generator report to its caller. */
#ifndef GLISK_ASSETS_MATERIALS_JOB_H
#define GLISK_ASSETS_MATERIALS_JOB_H

#include <cJSON.h>

#include "glisk/renderer.h"

/* Fills `error` and returns false. */
bool material_fail_memory(glisk_error *error);

/* False, with `error` filled, once the caller wants to stop. `progress` may be NULL. */
bool material_keep_going(const glisk_progress *progress, glisk_error *error);

/* Adds a text to the array `warnings`. */
void material_warn(cJSON *warnings, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
