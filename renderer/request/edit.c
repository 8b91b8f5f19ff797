/* Sets values by JSON Pointer. The result is text again, so that one parser judges every request. */
#include "request/edit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "request/field.h"

typedef struct {
    char *rest;   /* the tokens still to follow, in a copy that may be cut up */
    cJSON *value; /* owned until it is placed */
    glisk_error *error;
} assignment;

bool pointer_unescape(char *token)
{
    char *out = token;
    for (const char *in = token; *in; in++) {
        if (*in != '~')
            *out++ = *in;
        else if (in[1] == '0' || in[1] == '1')
            *out++ = *++in == '0' ? '~' : '/';
        else
            return false;
    }
    *out = '\0';
    return true;
}

/* "-", or the array's length, names a new last item. */
static bool find_item(const json_place *array, const char *token, json_place *item, glisk_error *error)
{
    size_t length = (size_t)cJSON_GetArraySize(array->value);
    bool digits = *token && !token[strspn(token, "0123456789")] && (token[0] != '0' || !token[1]);
    size_t index = digits ? strtoull(token, NULL, 10) : length;
    *item = (json_place){.parent = array, .key = token};
    if ((!digits && strcmp(token, "-") != 0) || index > length)
        return json_fail(error, GLISK_ERROR_INVALID, item, "\"%s\" is not an index into this array of length %zu",
                         token, length);
    item->value = cJSON_GetArrayItem(array->value, (int)index);
    return true;
}

/* Takes `value` over, also on failure. */
static bool put(json_place *place, cJSON *value, glisk_error *error)
{
    cJSON *parent = (cJSON *)place->parent->value;
    bool done = value != NULL;
    if (done && cJSON_IsObject(parent)) {
        cJSON_DeleteItemFromObjectCaseSensitive(parent, place->key);
        done = cJSON_AddItemToObject(parent, place->key, value);
    } else if (done) {
        done = place->value ? cJSON_ReplaceItemViaPointer(parent, (cJSON *)place->value, value)
                            : cJSON_AddItemToArray(parent, value);
    }
    if (!done)
        cJSON_Delete(value);
    place->value = done ? value : NULL;
    return done || json_fail_memory(error);
}

static bool assign_below(assignment *edit, const json_place *at, field_position known, int depth)
{
    char *token = strsep(&edit->rest, "/");
    json_place child;
    if (depth >= JSON_MAX_DEPTH)
        return json_fail(edit->error, GLISK_ERROR_TOO_LARGE, at, "the pointer is past the depth limit of %d",
                         JSON_MAX_DEPTH);
    if (!pointer_unescape(token))
        return json_fail(edit->error, GLISK_ERROR_INVALID, at, "in a pointer, ~ is written ~0 and / is written ~1");
    if (cJSON_IsObject(at->value))
        child = json_member(at, token);
    else if (!cJSON_IsArray(at->value))
        return json_fail(edit->error, GLISK_ERROR_INVALID, at,
                         "cannot set \"%s\" in a value that is neither an object nor an array", token);
    else if (!find_item(at, token, &child, edit->error))
        return false;

    if (!edit->rest) {
        cJSON *value = edit->value;
        edit->value = NULL;
        return put(&child, value, edit->error);
    }
    known = field_step(known, token, known.group ? group_variant(known.group, at->value) : 0);
    const char *initial = known.row ? known.row->initial : NULL; /* an absent array starts from its default */
    const char *absent = initial && initial[0] == '[' ? initial : "{}";
    return (child.value || put(&child, cJSON_Parse(absent), edit->error)) &&
           assign_below(edit, &child, known, depth + 1);
}

bool request_assign(cJSON *root, const char *pointer, cJSON *value, glisk_error *error)
{
    char *tokens = strdup(pointer + 1);
    assignment edit = {.rest = tokens, .value = value, .error = error};
    bool done = tokens ? assign_below(&edit, &(json_place){.value = root}, (field_position){.group = &request_group}, 0)
                       : json_fail_memory(error);
    cJSON_Delete(edit.value);
    free(tokens);
    return done;
}

static cJSON *parse_value(const char *text, const glisk_limits *limits, glisk_error *error)
{
    cJSON *value = json_parse(text, strlen(text), limits, error);
    if (value || error->code != GLISK_ERROR_SYNTAX)
        return value;
    value = cJSON_CreateString(text);
    if (!value)
        json_fail_memory(error);
    return value;
}

static bool assign(cJSON *root, const char *text, const glisk_limits *limits, glisk_error *error)
{
    const char *equals = strchr(text, '=');
    if (text[0] != '/' || !equals)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL,
                               "an assignment looks like /output/width=640, not \"%s\"", text);
    char *pointer = strndup(text, (size_t)(equals - text));
    if (!pointer)
        return json_fail_memory(error);
    cJSON *value = parse_value(equals + 1, limits, error);
    bool done = false;
    if (value) {
        done = request_assign(root, pointer, value, error);
    } else {
        char whole[sizeof error->pointer * 2];
        (void)snprintf(whole, sizeof whole, "%s%s", pointer, error->pointer);
        glisk_error_set(error, error->code, whole, "%s", error->detail);
    }
    free(pointer);
    return done;
}

bool json_spell_numbers(cJSON *value)
{
    if (cJSON_IsNumber(value)) {
        char text[32];
        (void)snprintf(text, sizeof text, "%.15g", value->valuedouble);
        if (strtod(text, NULL) != value->valuedouble)
            (void)snprintf(text, sizeof text, "%.17g", value->valuedouble);
        value->type = cJSON_Raw;
        value->valuestring = strdup(text);
        return value->valuestring != NULL;
    }
    for (cJSON *child = value->child; child; child = child->next)
        if (!json_spell_numbers(child))
            return false;
    return true;
}

char *glisk_request_edit(const char *json, size_t size, const char *const *assignments, size_t count,
                         const glisk_limits *limits, glisk_error *error)
{
    cJSON *root = json_parse(json, size, limits, error);
    bool done = root != NULL;
    for (size_t i = 0; done && i < count; i++)
        done = assign(root, assignments[i], limits, error);
    char *text = done && json_spell_numbers(root) ? cJSON_PrintUnformatted(root) : NULL;
    if (done && !text)
        json_fail_memory(error);
    cJSON_Delete(root);
    return text;
}
