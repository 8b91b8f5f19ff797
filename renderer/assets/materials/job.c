#include "assets/materials/job.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

bool material_fail_memory(glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory while making the material");
}

bool material_keep_going(const glisk_progress *progress, glisk_error *error)
{
    return !progress || progress->keep_going(progress->user) ||
           glisk_error_set(error, GLISK_ERROR_CANCELLED, NULL, "making the material was cancelled");
}

void material_warn(cJSON *warnings, const char *format, ...)
{
    char raw[1024], text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    text_copy(text, sizeof text, raw);
    cJSON_AddItemToArray(warnings, cJSON_CreateString(text));
}
