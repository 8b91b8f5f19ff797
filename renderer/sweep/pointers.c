/* Checks a sweep's pointers against the field table, and against what `base` and the sweep's own values hold. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/text.h"
#include "request/edit.h"
#include "request/field.h"
#include "sweep/plan.h"

enum { PATH_BYTES = 2048, SUGGESTION_CANDIDATES = 20000 };

/* What some point may have at a pointer that names an item of a collection, or an array. */
typedef struct {
    char *path;
    bool exists;
    unsigned variants; /* of an item: the shapes or types that it takes */
    size_t length;     /* of an array: the longest */
} path_entry;

typedef struct {
    path_entry *all; /* once sorted, one for each path */
    size_t count;
    bool sorted, out_of_memory;
    char path[PATH_BYTES]; /* of the place that is being looked at */
} path_index;

/* A place in the field table. */
typedef struct {
    const field *row;         /* the last one on the way here */
    const field_group *group; /* of the object here; NULL if there is none */
    enum { AT_OBJECT, AT_ITEM, AT_COLLECTION, AT_VALUE, AT_PART } kind;
} position;

static const field ROOT_ROW = {.name = "a request", .type = &field_section, .group = &request_group};
static const position ROOT = {&ROOT_ROW, &request_group, AT_OBJECT};

static position position_of(const field *row)
{
    if (row->type == &field_section)
        return (position){row, row->group, AT_OBJECT};
    return (position){row, NULL, row->type == &field_collection ? AT_COLLECTION : AT_VALUE};
}

/* Adds a token to the path. One that is too long is cut, and no pointer can name it. */
static void path_push(path_index *seen, size_t length, const char *key)
{
    json_pointer(&(json_place){.parent = &(json_place){0}, .key = key}, seen->path + length, PATH_BYTES - length);
}

static void index_add(path_index *seen, path_entry added)
{
    added.path = strdup(seen->path);
    if (!added.path || !LIST_APPEND(seen->all, seen->count, added)) {
        free(added.path);
        seen->out_of_memory = true;
    }
}

static void index_value(path_index *seen, position at, const cJSON *value)
{
    if (at.kind == AT_VALUE && cJSON_IsArray(value))
        index_add(seen, (path_entry){.length = (size_t)cJSON_GetArraySize(value)});
    if (at.kind == AT_ITEM)
        index_add(seen, (path_entry){.exists = true, .variants = group_variant(at.group, value)});
    if (!cJSON_IsObject(value) || at.kind >= AT_VALUE)
        return;
    size_t length = strlen(seen->path);
    for (const cJSON *member = value->child; member; member = member->next) {
        const field *row = at.group ? group_find(at.group, member->string, ~0U) : NULL;
        path_push(seen, length, member->string);
        if (row || !at.group)
            index_value(seen, row ? position_of(row) : (position){at.row, at.row->group, AT_ITEM}, member);
        seen->path[length] = '\0';
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const path_entry *)a)->path, ((const path_entry *)b)->path);
}

static void index_sort(path_index *seen)
{
    if (seen->count)
        qsort(seen->all, seen->count, sizeof *seen->all, compare_paths);
    size_t kept = 0;
    for (size_t i = 0; i < seen->count; i++) {
        path_entry next = seen->all[i];
        if (kept == 0 || compare_paths(&seen->all[kept - 1], &next) != 0) {
            seen->all[kept++] = next;
            continue;
        }
        path_entry *last = &seen->all[kept - 1];
        last->exists = last->exists || next.exists;
        last->variants |= next.variants;
        last->length = next.length > last->length ? next.length : last->length;
        free(next.path);
    }
    seen->count = kept;
    seen->sorted = true;
}

static path_entry index_find(path_index *seen)
{
    const path_entry *found = seen->sorted && seen->count ? bsearch(&(path_entry){.path = seen->path}, seen->all,
                                                                    seen->count, sizeof *seen->all, compare_paths)
                                                          : NULL;
    return found ? *found : (path_entry){0};
}

/* One pointer, as it is followed. Until the index is sorted, only the table can refuse it. */
typedef struct {
    path_index *seen;
    const json_place *place; /* in the sweep */
    position at;
    path_entry here; /* what is known of `at` */
    glisk_error *error;
} walk;

static bool refuse_name(const walk *w, const char *noun, const suggestion *search)
{
    if (!search->nearest)
        return json_fail(w->error, GLISK_ERROR_INVALID, w->place,
                         "%.300s names nothing: base has no %s, and the sweep sets none", w->place->key, noun);
    return json_fail(w->error, GLISK_ERROR_INVALID, w->place,
                     "%.300s names nothing: unknown name \"%.200s\" among the %s; did you mean \"%s\"?", w->place->key,
                     search->typed, noun, search->nearest);
}

static bool enter_field(walk *w, const char *token)
{
    const field_group *group = w->at.group;
    unsigned variants = w->here.variants ? w->here.variants : ~0U;
    const field *row = group_find(group, token, variants);
    if (row) {
        w->at = position_of(row);
        return true;
    }
    if (group_find(group, token, ~0U))
        return json_fail(w->error, GLISK_ERROR_INVALID, w->place, "%.300s names nothing: %s does not apply to %s %s",
                         w->place->key, token, group->rows->name,
                         choices_words(group->rows->choices, variants, "\"").text);
    suggestion search = {.typed = token};
    for (row = group->rows; row->name; row++)
        if (field_applies(row, variants))
            suggestion_offer(&search, row->name);
    return refuse_name(w, "keys", &search);
}

static bool enter_item(walk *w, const char *token)
{
    const field *row = w->at.row;
    w->at = (position){row, row->group, AT_ITEM};
    /* The collections that belong to one shape are a model's parts, whose names only its file knows. */
    if (!w->seen->sorted || row->only || index_find(w->seen).exists)
        return true;
    suggestion search = {.typed = token};
    size_t start = (size_t)(strrchr(w->seen->path, '/') - w->seen->path) + 1, offered = 0;
    for (size_t i = 0; i < w->seen->count && offered < SUGGESTION_CANDIDATES; i++) {
        const path_entry *each = &w->seen->all[i];
        if (each->exists && strncmp(each->path, w->seen->path, start) == 0 && !strchr(each->path + start, '/')) {
            suggestion_offer(&search, each->path + start);
            offered++;
        }
    }
    return refuse_name(w, row->name, &search);
}

static bool enter_format(const walk *w, const char *token)
{
    suggestion search = {.typed = token};
    for (const char *const *name = image_names; *name; name++) {
        if (strcmp(*name, token) == 0)
            return true;
        suggestion_offer(&search, *name);
    }
    return refuse_name(w, "images", &search);
}

static bool enter_element(const walk *w, const char *token)
{
    const field *row = w->at.row;
    cJSON *initial = row->initial ? cJSON_Parse(row->initial) : NULL;
    size_t length = (size_t)cJSON_GetArraySize(initial);
    cJSON_Delete(initial);
    length = w->here.length > length ? w->here.length : length;
    bool digits = *token && !token[strspn(token, "0123456789")] && (token[0] != '0' || !token[1]);
    if (!w->seen->sorted || (digits && strtoull(token, NULL, 10) < length))
        return true;
    if (length == 0)
        return json_fail(w->error, GLISK_ERROR_INVALID, w->place,
                         "%.300s names nothing: %s is not an array, in base or by default", w->place->key, row->name);
    return json_fail(w->error, GLISK_ERROR_INVALID, w->place, "%.300s names nothing: the items of %s are 0 to %zu",
                     w->place->key, row->name, length - 1);
}

static bool enter(walk *w, const char *token)
{
    if (w->at.group)
        return enter_field(w, token);
    if (w->at.kind == AT_COLLECTION)
        return enter_item(w, token);
    if (w->at.kind == AT_PART)
        return json_fail(w->error, GLISK_ERROR_INVALID, w->place, "%.300s names nothing: an item of %s has no parts",
                         w->place->key, w->at.row->name);
    w->at.kind = AT_PART;
    return w->at.row->type == &field_formats ? enter_format(w, token) : enter_element(w, token);
}

/* Leaves the pointer in the index's path. */
static bool follow(walk *w)
{
    char tokens[PATH_BYTES / 2];
    if (w->place->key[0] != '/' || snprintf(tokens, sizeof tokens, "%s", w->place->key) >= (int)sizeof tokens)
        return json_fail(w->error, GLISK_ERROR_INVALID, w->place,
                         "\"%.200s\" must be a JSON Pointer such as /output/width, of under %zu bytes", w->place->key,
                         sizeof tokens);
    w->seen->path[0] = '\0';
    for (char *rest = tokens + 1; rest;) {
        char *token = strsep(&rest, "/");
        if (!pointer_unescape(token))
            return json_fail(w->error, GLISK_ERROR_INVALID, w->place,
                             "in a pointer, ~ is written ~0 and / is written ~1");
        path_push(w->seen, strlen(w->seen->path), token);
        if (!enter(w, token))
            return false;
        w->here = index_find(w->seen);
    }
    return true;
}

/* A value for `shape` or `type` lets the item have that variant's fields. */
static void index_selector(path_index *seen, const field *row, const source *from)
{
    unsigned variants = 0;
    for (uint64_t i = 0; from->items && i < from->count; i++)
        for (unsigned choice = 0; cJSON_IsString(from->items[i]) && row->choices[choice]; choice++)
            variants |= strcmp(row->choices[choice], from->items[i]->valuestring) == 0 ? ONLY(choice) : 0;
    *strrchr(seen->path, '/') = '\0';
    index_add(seen, (path_entry){.variants = variants});
}

static bool visit_source(path_index *seen, source *from, glisk_error *error)
{
    walk w = {.seen = seen, .place = &from->at, .at = ROOT, .error = error};
    if (!follow(&w))
        return false;
    const field *row = w.at.row;
    from->whole = row->type == &field_integer || row->type == &field_indices;
    if (seen->sorted)
        return true;
    if (!from->items)
        index_value(seen, w.at, from->from);
    for (uint64_t i = 0; from->items && i < from->count; i++)
        index_value(seen, w.at, from->items[i]);
    if (w.at.kind == AT_VALUE && (strcmp(row->name, "shape") == 0 || row == light_group.rows))
        index_selector(seen, row, from);
    return true;
}

static bool visit_sources(glisk_sweep *sweep, path_index *seen, glisk_error *error)
{
    source_set *set;
    for (size_t nth = 0; (set = sources_set(sweep, nth)); nth++)
        for (size_t i = 0; i < set->count; i++)
            if (!visit_source(seen, &set->sources[i], error))
                return false;
    return !seen->out_of_memory || json_fail_memory(error);
}

bool pointers_check(glisk_sweep *sweep, glisk_error *error)
{
    path_index seen = {0};
    index_value(&seen, ROOT, sweep->base.value);
    bool ok = visit_sources(sweep, &seen, error);
    index_sort(&seen);
    ok = ok && visit_sources(sweep, &seen, error);
    for (size_t i = 0; i < seen.count; i++)
        free(seen.all[i].path);
    free(seen.all);
    return ok;
}
