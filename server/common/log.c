#include "common/log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/log_writer.h"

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

void log_line(const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    blank_controls(line);
    log_writer_put("glisk: ", line);
}

void log_json(const cJSON *object)
{
    char *line = cJSON_PrintUnformatted(object);
    if (line) {
        blank_controls(line);
        log_writer_put("", line);
    }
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
