#include "assets/store/names.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static char *map_name(const char *name, utf8proc_option_t options)
{
    utf8proc_uint8_t *mapped = NULL;
    utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)name, 0, &mapped, UTF8PROC_NULLTERM | UTF8PROC_STABLE | options);
    return length == UTF8PROC_ERROR_INVALIDUTF8 ? strdup(name) : (char *)mapped;
}

char *name_composed(const char *name)
{
    return map_name(name, UTF8PROC_COMPOSE);
}

char *name_decomposed(const char *name)
{
    return map_name(name, UTF8PROC_DECOMPOSE);
}

char *name_folded(const char *name)
{
    return map_name(name, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}

bool name_is_ascii(const char *name)
{
    while (*name && (unsigned char)*name < 0x80)
        name++;
    return !*name;
}

bool name_equal(const char *a, const char *b)
{
    if (name_is_ascii(a) && name_is_ascii(b))
        return strcmp(a, b) == 0;
    char *first = name_composed(a), *second = name_composed(b);
    bool equal = strcmp(first ? first : a, second ? second : b) == 0;
    free(first);
    free(second);
    return equal;
}
