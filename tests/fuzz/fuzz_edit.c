/* A request on the first line, and a "/pointer=value" on each of the next. */
#include "fuzz.h"
#include "glisk/request.h"

enum { MAX_ASSIGNMENTS = 8 };

/* What an edit writes is read as a request, and an edit of nothing leaves it as it is. */
static void check_edited(const char *edited, const glisk_limits *limits)
{
    glisk_error error = {0};
    glisk_request *request = glisk_request_parse(edited, strlen(edited), limits, &error);
    if (!request)
        fuzz_check_refusal(&error);
    glisk_request_destroy(&request);
    char *again = glisk_request_edit(edited, strlen(edited), NULL, 0, limits, &error);
    REQUIRE(!again || strcmp(again, edited) == 0);
    free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *lines = strndup((const char *)bytes, size), *rest = lines;
    const char *json = strsep(&rest, "\n"), *assignments[MAX_ASSIGNMENTS];
    size_t count = 0;
    while (rest && count < MAX_ASSIGNMENTS)
        assignments[count++] = strsep(&rest, "\n");

    glisk_limits limits = fuzz_limits();
    glisk_error error = {0};
    char *edited = glisk_request_edit(json, strlen(json), assignments, count, &limits, &error);
    if (edited)
        check_edited(edited, &limits);
    else
        fuzz_check_refusal(&error);
    free(edited);
    free(lines);
    return 0;
}
