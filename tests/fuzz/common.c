#include "fuzz.h"

#include <stdio.h>

#include "base/text.h"

_Noreturn void fuzz_fail(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

glisk_limits fuzz_limits(void)
{
    glisk_limits limits = glisk_limits_default();
    limits.triangles = 50000;
    limits.image_pixels = 1 << 14;
    limits.asset_bytes = 1 << 20;
    return limits;
}

static bool is_clean(const char *text)
{
    char copy[sizeof(glisk_error)];
    text_copy(copy, sizeof copy, text);
    return strcmp(copy, text) == 0;
}

void fuzz_check_refusal(const glisk_error *error)
{
    REQUIRE(error->code == GLISK_ERROR_SYNTAX || error->code == GLISK_ERROR_TOO_LARGE ||
            error->code == GLISK_ERROR_INVALID || error->code == GLISK_ERROR_MISSING);
    REQUIRE(error->detail[0] && is_clean(error->detail));
    REQUIRE((!error->pointer[0] || error->pointer[0] == '/') && is_clean(error->pointer));
}
