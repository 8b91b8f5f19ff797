/* The file that --token-file names, for the daemon and its clients alike. */
#ifndef GLISK_CLI_TOKEN_H
#define GLISK_CLI_TOKEN_H

#include "glisk/error.h"

/* The file's one line, less a byte order mark and the white space around it. */
char *token_load(const char *path, glisk_error *error);

/* Wipes it first. */
void token_destroy(char **token);

#endif
