#include "assets/names.h"

#include <string.h>
#include <utf8proc.h>

static char *map_name(const char *name, utf8proc_option_t options)
{
    utf8proc_uint8_t *mapped = NULL;
    utf8proc_ssize_t length = utf8proc_map((const utf8proc_uint8_t *)name, 0, &mapped,
                                           UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | options);
    return length == UTF8PROC_ERROR_INVALIDUTF8 ? strdup(name) : (char *)mapped;
}

char *name_composed(const char *name)
{
    return map_name(name, 0);
}

char *name_folded(const char *name)
{
    return map_name(name, UTF8PROC_CASEFOLD);
}
