#include "log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void log_line(const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    fprintf(stderr, "glisk: %s\n", line);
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
