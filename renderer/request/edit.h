#ifndef GLISK_REQUEST_EDIT_H
#define GLISK_REQUEST_EDIT_H

#include "request/json.h"

/* Sets a value in a request's tree, as glisk_request_edit does. `pointer` starts with a slash. Takes `value` over, also
 * on failure. */
bool request_assign(cJSON *root, const char *pointer, cJSON *value, glisk_error *error);

/* Undoes the escapes of one token of a JSON Pointer, in place. False if one is malformed. */
bool pointer_unescape(char *token);

/* cJSON prints a number only nearly right, so each becomes raw text that reads back as the same double. False when out
 * of memory. */
bool json_spell_numbers(cJSON *value);

#endif
