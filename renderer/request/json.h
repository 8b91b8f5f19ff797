/* Strict JSON (RFC 8259) on top of cJSON, and errors that point into it (RFC 6901). */
#ifndef GLISK_REQUEST_JSON_H
#define GLISK_REQUEST_JSON_H

#include <cJSON.h>

#include "glisk/limits.h"

enum { JSON_MAX_DEPTH = 64 };

/* A value and the way to it. Places live on the stack, so a pointer is spelled out only when it is needed. */
typedef struct json_place {
    const struct json_place *parent; /* NULL at the root */
    const cJSON *value;              /* NULL for a member that is absent */
    const char *key;                 /* NULL for an item of an array */
    size_t index;
} json_place;

/* The tree has finite numbers, well-formed UTF-8 and no repeated key. The caller frees it with cJSON_Delete. */
cJSON *json_parse(const char *text, size_t size, const glisk_limits *limits, glisk_error *error);

/* The text of a value. */
typedef struct {
    const char *start; /* NULL if there is no such value */
    size_t size;
} json_span;

typedef struct {
    uint64_t values, objects;
    uint64_t strings, string_bytes;           /* keys included */
    uint64_t light_coordinates;               /* if the text is a request: the items of its lights' `positions` */
    json_span scene_materials, scene_objects; /* likewise, if they are objects whose keys are written plainly */
} json_census;

/* Checks the grammar, the depth and the number of values, without allocating. */
bool json_scan(const char *text, size_t size, const glisk_limits *limits, json_census *census, glisk_error *error);

/* The two halves of json_parse. The first steps past a byte order mark, and checks the size and all that json_scan
 * does. */
bool json_check(const char **text, size_t *size, const glisk_limits *limits, json_census *census, glisk_error *error);
cJSON *json_parse_checked(const char *text, size_t size, glisk_error *error);

/* Steps past a byte order mark. */
void json_skip_mark(const char **text, size_t *size);

json_place json_member(const json_place *object, const char *key);

/* Steps through an array or object: for (json_place p = json_first(at); p.value; json_next(&p)). */
json_place json_first(const json_place *parent);
void json_next(json_place *place);

/* The members of an object in the order of their keys; NULL when out of memory. The caller frees the list. */
json_place *json_sorted_members(const json_place *object, size_t *count);

/* Writes the JSON Pointer, cut to fit. */
void json_pointer(const json_place *place, char *out, size_t capacity);

/* Fills `error` with the place's pointer and returns false. */
bool json_fail(glisk_error *error, glisk_error_code code, const json_place *place, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool json_fail_memory(glisk_error *error);

#endif
