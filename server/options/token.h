/* The token from --token-file or GLISK_TOKEN, for the daemon and its clients alike. */
#ifndef GLISK_OPTIONS_TOKEN_H
#define GLISK_OPTIONS_TOKEN_H

#include "options/options.h"

#define TOKEN_VARIABLE "GLISK_TOKEN"

/* Moves the variable's value to `*value`, which is NULL if it is not set. It is then neither inherited nor to be read
 * in /proc/PID/environ. False if memory runs out. */
bool token_take_variable(char **value);

static inline bool token_is_given(const options *given)
{
    return given->token_file || given->token;
}

/* The file's one line, or else the variable's, less a byte order mark and the white space around it. */
char *token_load(const options *given, glisk_error *error);

/* Wipes it first. */
void token_destroy(char **token);

#endif
