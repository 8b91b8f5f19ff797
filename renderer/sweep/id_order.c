/* Gives every point the names of all points' objects and labels, so that an id means the same in each. */
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "request/edit.h"
#include "sweep/plan.h"

/* The places of a request that lead to a name. */
typedef enum { AT_ROOT, AT_SCENE, AT_OBJECTS, AT_OBJECT, AT_NODES, AT_NODE, AT_LABEL, AT_SCREENS, ELSEWHERE } place;

static const struct {
    const char *key; /* NULL for any */
    place from, to;
} steps[] = {
    {"scene", AT_ROOT, AT_SCENE},  {"objects", AT_SCENE, AT_OBJECTS}, {"screens", AT_SCENE, AT_SCREENS},
    {NULL, AT_OBJECTS, AT_OBJECT}, {"label", AT_OBJECT, AT_LABEL},    {"nodes", AT_OBJECT, AT_NODES},
    {NULL, AT_NODES, AT_NODE},     {"label", AT_NODE, AT_LABEL},
};

typedef struct {
    char **all;
    size_t count;
} names;

typedef struct {
    names objects, screens, labels;
    bool out_of_memory;
} census;

static void note(census *found, names *list, const char *name)
{
    char *copy = strdup(name);
    if (!copy || !LIST_APPEND(list->all, list->count, copy)) {
        free(copy);
        found->out_of_memory = true;
    }
}

static place step(census *found, place from, const char *key)
{
    if (from == AT_OBJECTS || from == AT_SCREENS)
        note(found, from == AT_OBJECTS ? &found->objects : &found->screens, key);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (steps[i].from == from && (!steps[i].key || strcmp(steps[i].key, key) == 0))
            return steps[i].to;
    return ELSEWHERE;
}

static void search_value(census *found, place at, const cJSON *value)
{
    if (at == AT_LABEL && cJSON_IsString(value))
        note(found, &found->labels, value->valuestring);
    if (at == ELSEWHERE || !cJSON_IsObject(value))
        return;
    for (const cJSON *member = value->child; member; member = member->next)
        search_value(found, step(found, at, member->string), member);
}

static void search_source(census *found, const source *from)
{
    char *pointer = strdup(from->at.key), *rest = pointer;
    found->out_of_memory |= !pointer;
    place at = AT_ROOT;
    (void)strsep(&rest, "/");
    for (char *token; (token = strsep(&rest, "/")) && pointer_unescape(token);)
        at = step(found, at, token);
    free(pointer);
    for (uint64_t i = 0; from->items && i < from->count; i++)
        search_value(found, at, from->items[i]);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, and each once. Frees the list. */
static void move_names(census *found, names *list, cJSON *array)
{
    if (list->count)
        qsort(list->all, list->count, sizeof *list->all, compare_names);
    for (size_t i = 0; i < list->count; i++) {
        if (i + 1 == list->count || strcmp(list->all[i], list->all[i + 1]) != 0)
            found->out_of_memory |= !array || !cJSON_AddItemToArray(array, cJSON_CreateString(list->all[i]));
        free(list->all[i]);
    }
    free(list->all);
}

bool id_order_find(glisk_sweep *sweep, glisk_error *error)
{
    census found = {0};
    search_value(&found, AT_ROOT, sweep->base.value);
    const source_set *set;
    for (size_t nth = 0; (set = sources_set(sweep, nth)); nth++)
        for (size_t i = 0; i < set->count; i++)
            search_source(&found, &set->sources[i]);
    sweep->id_orders = cJSON_CreateObject();
    cJSON *objects = cJSON_AddArrayToObject(sweep->id_orders, "object_order");
    move_names(&found, &found.objects, objects);
    move_names(&found, &found.screens, objects);
    move_names(&found, &found.labels, cJSON_AddArrayToObject(sweep->id_orders, "label_order"));
    return (sweep->id_orders && !found.out_of_memory) || json_fail_memory(error);
}

/* They follow the names that the point lists itself. What is invalid is left for the parser to refuse. */
static bool append_order(cJSON *request, const cJSON *order)
{
    cJSON *output = cJSON_GetObjectItemCaseSensitive(request, "output");
    cJSON *own = cJSON_GetObjectItemCaseSensitive(output, order->string);
    if (!order->child || (output && !cJSON_IsObject(output)) || (own && !(cJSON_IsArray(own) && own->child)))
        return true;
    output = output ? output : cJSON_AddObjectToObject(request, "output");
    own = own ? own : cJSON_AddArrayToObject(output, order->string);
    for (const cJSON *name = order->child; own && name; name = name->next)
        if (!cJSON_AddItemToArray(own, cJSON_CreateString(name->valuestring)))
            return false;
    return own != NULL;
}

cJSON *id_order_apply(const glisk_sweep *sweep, cJSON *request, glisk_error *error)
{
    for (const cJSON *order = sweep->id_orders->child; request && order; order = order->next) {
        if (!append_order(request, order)) {
            cJSON_Delete(request);
            json_fail_memory(error);
            return NULL;
        }
    }
    return request;
}
