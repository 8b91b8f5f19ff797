#include "options/token.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/files.h"

enum { MAX_TOKEN_BYTES = 4096 };

static char *extract(const char *source, const char *text, size_t size, glisk_error *error)
{
    const char *end = text + size;
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (text < end && isspace((unsigned char)end[-1]))
        end--;
    const char *fault = text == end ? "is empty" : NULL;
    for (const char *c = text; c < end; c++)
        if (iscntrl((unsigned char)*c))
            fault = "must hold one line of ASCII or UTF-8 text (is it UTF-16?)";
    char *token = fault ? NULL : strndup(text, (size_t)(end - text));
    if (!token)
        glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s %s", source, fault ? fault : "does not fit in memory");
    return token;
}

static char *load_file(const char *path, glisk_error *error)
{
    size_t size = 0;
    char *text = file_read(path, MAX_TOKEN_BYTES, &size, error), *token = NULL;
    if (!text)
        return NULL;
    if (size > MAX_TOKEN_BYTES)
        glisk_error_set(error, GLISK_ERROR_IO, NULL, "the token file is over %d bytes", MAX_TOKEN_BYTES);
    else
        token = extract("the token file", text, size, error);
    explicit_bzero(text, size);
    free(text);
    return token;
}

char *token_load(const options *given, glisk_error *error)
{
    if (given->token_file)
        return load_file(given->token_file, error);
    return extract(TOKEN_VARIABLE, given->token, strlen(given->token), error);
}

bool token_take_variable(char **value)
{
    char *text = getenv(TOKEN_VARIABLE);
    *value = text ? strdup(text) : NULL;
    if (text)
        explicit_bzero(text, strlen(text));
    unsetenv(TOKEN_VARIABLE);
    return *value || !text;
}

void token_destroy(char **token)
{
    if (*token)
        explicit_bzero(*token, strlen(*token));
    free(*token);
    *token = NULL;
}
