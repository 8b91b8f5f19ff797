/* Shared by the tests of requests. JSON in them is written with ' for ". */
#ifndef GLISK_TESTS_REQUEST_FIXTURES_H
#define GLISK_TESTS_REQUEST_FIXTURES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "request/request.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The caller frees the text. */
static inline char *double_quoted(const char *text)
{
    char *copy = strdup(text);
    for (char *c = strchr(copy, '\''); c; c = strchr(c, '\''))
        *c = '"';
    return copy;
}

static inline glisk_request *try_parse(const char *text, glisk_error *error)
{
    glisk_limits limits = glisk_limits_default();
    char *json = double_quoted(text);
    glisk_request *request = glisk_request_parse(json, strlen(json), &limits, error);
    free(json);
    return request;
}

static inline glisk_request *must_parse(const char *text)
{
    glisk_error error;
    glisk_request *request = try_parse(text, &error);
    if (!request) {
        fail_msg("%s: %s in %s", error.pointer, error.detail, text);
        abort();
    }
    return request;
}

static inline void expect_error(const glisk_error *error, glisk_error_code code, const char *pointer, const char *words)
{
    if (error->code != code || strcmp(error->pointer, pointer) != 0 || !strstr(error->detail, words))
        fail_msg("wanted %d at \"%s\" with \"%s\", got %d at \"%s\": %s", code, pointer, words, error->code,
                 error->pointer, error->detail);
}

#endif
