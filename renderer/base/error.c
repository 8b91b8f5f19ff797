#include "glisk/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

bool glisk_error_set(glisk_error *error, glisk_error_code code, const char *pointer, const char *format, ...)
{
    /* Formatted apart, since an argument may be the error's own detail; longer, so that text_copy makes the cut. */
    char detail[sizeof error->detail + 4];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);

    error->code = code;
    if (pointer != error->pointer)
        text_copy(error->pointer, sizeof error->pointer, pointer ? pointer : "");
    text_copy(error->detail, sizeof error->detail, detail);
    error->missing[0] = '\0';
    return false;
}
