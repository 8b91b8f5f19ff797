#include "request/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_place json_member(const json_place *object, const char *key)
{
    const cJSON *value = object->value ? object->value->child : NULL;
    while (value && !(value->string && *value->string == *key && strcmp(value->string, key) == 0))
        value = value->next;
    return (json_place){.parent = object, .value = value, .key = key};
}

json_place json_first(const json_place *parent)
{
    const cJSON *first = parent->value ? parent->value->child : NULL;
    return (json_place){.parent = parent, .value = first, .key = first ? first->string : NULL};
}

void json_next(json_place *place)
{
    place->value = place->value->next;
    place->key = place->value ? place->value->string : NULL;
    place->index++;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const json_place *)a)->key, ((const json_place *)b)->key);
}

json_place *json_sorted_members(const json_place *object, size_t *count)
{
    *count = (size_t)cJSON_GetArraySize(object->value);
    json_place *members = calloc(*count + 1, sizeof *members);
    if (!members)
        return NULL;
    for (json_place member = json_first(object); member.value; json_next(&member))
        members[member.index] = member;
    qsort(members, *count, sizeof *members, compare_keys);
    return members;
}

static void append(char *out, size_t capacity, size_t *length, const char *text)
{
    for (; *text && *length + 1 < capacity; text++)
        out[(*length)++] = *text;
    out[*length] = '\0';
}

void json_pointer(const json_place *place, char *out, size_t capacity)
{
    out[0] = '\0';
    if (!place->parent)
        return;
    json_pointer(place->parent, out, capacity);
    size_t length = strlen(out);
    char index[24];
    (void)snprintf(index, sizeof index, "%zu", place->index);
    append(out, capacity, &length, "/");
    for (const char *c = place->key ? place->key : index; *c && length + 1 < capacity; c++) {
        const char plain[] = {*c, '\0'};
        if (*c == '~' || *c == '/')
            append(out, capacity, &length, *c == '~' ? "~0" : "~1");
        else
            append(out, capacity, &length, plain);
    }
}

bool json_fail(glisk_error *error, glisk_error_code code, const json_place *place, const char *format, ...)
{
    /* Longer than the error's own, so that glisk_error_set makes the cut, between two characters. */
    char pointer[sizeof error->pointer + 4], detail[sizeof error->detail + 4];
    json_pointer(place, pointer, sizeof pointer);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    return glisk_error_set(error, code, pointer, "%s", detail);
}

bool json_fail_memory(glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory while reading the JSON");
}

/* Whether it has few keys, no two alike. Most objects are such, and need no sorting. */
static bool plainly_unique(const cJSON *object)
{
    enum { FEW = 16 };
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        if (++count > FEW)
            return false;
        for (const cJSON *earlier = object->child; earlier != member; earlier = earlier->next)
            if (*earlier->string == *member->string && strcmp(earlier->string, member->string) == 0)
                return false;
    }
    return true;
}

static bool check_keys(const json_place *object, glisk_error *error)
{
    if (plainly_unique(object->value))
        return true;
    size_t count;
    json_place *members = json_sorted_members(object, &count);
    if (!members)
        return json_fail_memory(error);
    bool unique = true;
    for (size_t i = 1; unique && i < count; i++)
        if (compare_keys(&members[i - 1], &members[i]) == 0)
            unique = json_fail(error, GLISK_ERROR_INVALID, &members[i], "duplicate key \"%s\"", members[i].key);
    free(members);
    return unique;
}

static bool check_tree(const json_place *place, glisk_error *error)
{
    if (cJSON_IsNumber(place->value) && !isfinite(place->value->valuedouble))
        return json_fail(error, GLISK_ERROR_INVALID, place, "the number is too large to be finite");
    if (cJSON_IsObject(place->value) && !check_keys(place, error))
        return false;
    for (json_place child = json_first(place); child.value; json_next(&child))
        if (!check_tree(&child, error))
            return false;
    return true;
}

void json_skip_mark(const char **text, size_t *size)
{
    if (*size >= 3 && memcmp(*text, "\xef\xbb\xbf", 3) == 0) {
        *text += 3;
        *size -= 3;
    }
}

bool json_check(const char **text, size_t *size, const glisk_limits *limits, json_census *census, glisk_error *error)
{
    if (*size > limits->body_bytes)
        return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL,
                               "the JSON has %zu bytes, more than the limit body_bytes, %" PRIu64, *size,
                               limits->body_bytes);
    json_skip_mark(text, size);
    return json_scan(*text, *size, limits, census, error);
}

cJSON *json_parse_checked(const char *text, size_t size, glisk_error *error)
{
    /* After the scan only memory can fail, so cJSON's process-wide error pointer is never read. That is its condition
     * for use on several threads. */
    cJSON *root = cJSON_ParseWithLength(text, size);
    if (!root) {
        json_fail_memory(error);
        return NULL;
    }
    if (!check_tree(&(json_place){.value = root}, error)) {
        cJSON_Delete(root);
        return NULL;
    }
    return root;
}

cJSON *json_parse(const char *text, size_t size, const glisk_limits *limits, glisk_error *error)
{
    return json_check(&text, &size, limits, &(json_census){0}, error) ? json_parse_checked(text, size, error) : NULL;
}
