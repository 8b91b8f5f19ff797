/* Walks the JSON and the field table together. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "request/field.h"

/* Keeps the search for a near name quick in a huge collection. */
enum { SUGGESTION_CANDIDATES = 20000 };

void *read_allocate(request_reader *reader, size_t count, size_t item_size)
{
    void *memory = arena_allocate(&reader->request->memory, count, item_size);
    if (!memory)
        json_fail_memory(reader->error);
    return memory;
}

const char *read_keep_text(request_reader *reader, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = read_allocate(reader, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

static phrase value_words(const cJSON *value)
{
    phrase out;
    char start[80];
    if (cJSON_IsString(value)) {
        text_copy(start, sizeof start, value->valuestring);
        (void)snprintf(out.text, sizeof out.text, "the string \"%s\"", start);
    } else if (cJSON_IsNumber(value)) {
        (void)snprintf(out.text, sizeof out.text, "%.15g", value->valuedouble);
    } else if (cJSON_IsArray(value)) {
        (void)snprintf(out.text, sizeof out.text, "an array of length %d", cJSON_GetArraySize(value));
    } else if (cJSON_IsBool(value)) {
        (void)snprintf(out.text, sizeof out.text, cJSON_IsTrue(value) ? "true" : "false");
    } else {
        (void)snprintf(out.text, sizeof out.text, cJSON_IsNull(value) ? "null" : "an object");
    }
    return out;
}

bool read_mismatch(request_reader *reader, const field *row, const json_place *at)
{
    return json_fail(reader->error, GLISK_ERROR_INVALID, at, "%s must be %s; found %s", row->name,
                     field_words(row, "\"").text, value_words(at->value).text);
}

bool read_within_limit(request_reader *reader, const json_place *at, const char *limit, double amount, const char *what)
{
    glisk_limit known;
    for (size_t i = 0; glisk_limits_get(reader->limits, i, &known); i++)
        if (strcmp(known.name, limit) == 0 && amount > (double)known.value)
            return json_fail(reader->error, GLISK_ERROR_TOO_LARGE, at, "%s: %.15g is more than the limit %s, %.0f",
                             what, amount, limit, (double)known.value);
    return true;
}

bool read_excludes(request_reader *reader, const json_place *at, const char *key, const char *const *others)
{
    for (bool given = json_member(at, key).value; given && *others; others++)
        if (json_member(at, *others).value)
            return REFUSE(*others, "%s takes the place of %s, so give only one of them", key, *others);
    return true;
}

const field *group_find(const field_group *group, const char *name, unsigned variant)
{
    for (const field *row = group->rows; row->name; row++)
        if (*row->name == *name && field_applies(row, variant) && strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

field_position field_step(field_position from, const char *key, unsigned variant)
{
    if (from.row && from.row->type == &field_collection)
        return (field_position){.group = from.group};
    const field *row = from.group ? group_find(from.group, key, variant) : NULL;
    return (field_position){row, row ? row->group : NULL};
}

unsigned group_variant(const field_group *group, const cJSON *object)
{
    if (!group->has_variants)
        return ~0U;
    const field *selector = group->rows;
    const cJSON *given = cJSON_GetObjectItemCaseSensitive(object, selector->name);
    if (!given && !selector->required)
        return ONLY(0);
    const char *word = cJSON_GetStringValue(given);
    for (unsigned i = 0; word && selector->choices[i]; i++)
        if (strcmp(selector->choices[i], word) == 0)
            return ONLY(i);
    return ~0U;
}

static bool read_initial(request_reader *reader, const field *row, void *member)
{
    field unlimited = *row;
    unlimited.limit = NULL;
    cJSON *value = cJSON_Parse(row->initial);
    bool done = value ? row->type->read(reader, &unlimited, &(json_place){.value = value}, member)
                      : json_fail_memory(reader->error);
    cJSON_Delete(value);
    return done;
}

bool group_reset(request_reader *reader, const field_group *group, void *record)
{
    for (const field *row = group->rows; row->name; row++) {
        void *member = (char *)record + row->offset;
        if (row->type == &field_section && !group_reset(reader, row->group, member))
            return false;
        if (row->initial && !read_initial(reader, row, member))
            return false;
    }
    return true;
}

static bool refuse_key(request_reader *reader, const field_group *group, unsigned variant, const json_place *at)
{
    unsigned owners = 0;
    suggestion search = {.typed = at->key};
    for (const field *row = group->rows; row->name; row++) {
        if (strcmp(row->name, at->key) == 0)
            owners |= row->only;
        if (field_applies(row, variant))
            suggestion_offer(&search, row->name);
    }
    const field *selector = group->rows;
    if (owners)
        return json_fail(reader->error, GLISK_ERROR_INVALID, at, "\"%s\" does not apply to %s %s, only to %s", at->key,
                         selector->name, choices_words(selector->choices, variant, "\"").text,
                         choices_words(selector->choices, owners, "\"").text);
    char key[200];
    text_copy(key, sizeof key, at->key);
    return json_fail(reader->error, GLISK_ERROR_INVALID, at, "unknown key \"%s\"; did you mean \"%s\"?", key,
                     search.nearest);
}

/* Reads over the defaults that `record` already holds. */
static bool read_group(request_reader *reader, const field_group *group, const json_place *at, void *record)
{
    if (!cJSON_IsObject(at->value))
        return json_fail(reader->error, GLISK_ERROR_INVALID, at, "%s must be an object; found %s",
                         at->parent ? "this" : "a request", value_words(at->value).text);
    unsigned variant = group_variant(group, at->value);
    /* Which rows may be given, so that the many others are not searched for. Rows 64 apart share a bit. */
    uint64_t given = 0;
    for (json_place member = json_first(at); member.value; json_next(&member)) {
        const field *row = group_find(group, member.key, variant);
        if (!row)
            return refuse_key(reader, group, variant, &member);
        given |= 1ULL << (row - group->rows) % 64;
    }

    for (const field *row = group->rows; row->name; row++) {
        if (!field_applies(row, variant) || !(row->required || given >> (row - group->rows) % 64 & 1))
            continue;
        json_place member = json_member(at, row->name);
        if (!member.value && row->required)
            return json_fail(reader->error, GLISK_ERROR_INVALID, &member, "%s is required: %s", row->name,
                             field_words(row, "\"").text);
        if (member.value && !row->type->read(reader, row, &member, (char *)record + row->offset))
            return false;
        if (member.value && row->given_offset)
            ((bool *)record)[row->given_offset] = true;
    }
    return !group->check || group->check(reader, at, record);
}

bool read_optional(request_reader *reader, const field *row, const json_place *at, void *member)
{
    const field_type *inner = row->type->inner;
    *(bool *)member = true;
    return inner->read(reader, row, at, (char *)member + row->type->size - inner->size);
}

bool read_list(request_reader *reader, const field *row, const json_place *at, void *member)
{
    const field_type *inner = row->type->inner;
    any_list list = {.count = (size_t)cJSON_GetArraySize(at->value)};
    if (!cJSON_IsArray(at->value) || !list.count)
        return read_mismatch(reader, row, at);
    list.values = read_allocate(reader, list.count, inner->size);
    memcpy(member, &list, sizeof list);
    for (json_place item = json_first(at); list.values && item.value; json_next(&item))
        if (!inner->read(reader, row, &item, list.values + item.index * inner->size))
            return false;
    return list.values != NULL;
}

static bool read_section(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_group(reader, row->group, at, member);
}

static bool read_items(request_reader *reader, const field_group *group, const json_place *members, size_t count,
                       char *items)
{
    if (count == 0)
        return true;
    /* The last item holds the defaults until its turn, so a request that fails early touches little memory. */
    void *defaults = items + (count - 1) * group->size;
    if (!group_reset(reader, group, defaults))
        return false;
    for (size_t i = 0; i < count; i++) {
        void *item = memmove(items + i * group->size, defaults, group->size);
        const char *name = read_keep_text(reader, members[i].key);
        *(const char **)item = name;
        if (!name || !read_group(reader, group, &members[i], item))
            return false;
    }
    return true;
}

static bool read_collection(request_reader *reader, const field *row, const json_place *at, void *member)
{
    const glisk_request *request = reader->request;
    if (request->lender && (member == &request->objects || (member == &request->materials && request->material_count)))
        return true;
    if (!cJSON_IsObject(at->value))
        return read_mismatch(reader, row, at);
    if (row->limit && !read_within_limit(reader, at, row->limit, cJSON_GetArraySize(at->value), row->name))
        return false;
    size_t count;
    json_place *members = json_sorted_members(at, &count);
    if (!members)
        return json_fail_memory(reader->error);
    char *items = read_allocate(reader, count, row->group->size);
    bool done = items && read_items(reader, row->group, members, count, items);
    free(members);
    memcpy(member, &items, sizeof items);
    memcpy((char *)member - row->offset + row->count_offset, &count, sizeof count);
    return done;
}

const field_type field_section = {.words = "an object", .read = read_section};
const field_type field_collection = {.words = "an object keyed by name", .read = read_collection};

any_list collection_items(const field *row, const char *record)
{
    any_list items = {.count = *(const size_t *)(record + row->count_offset)};
    memcpy(&items.values, record + row->offset, sizeof items.values);
    return items;
}

static int compare_name(const void *name, const void *item)
{
    return strcmp(name, *(const char *const *)item);
}

const void *collection_item(const char *name, const void *items, size_t count, size_t item_size)
{
    return count ? bsearch(name, items, count, item_size, compare_name) : NULL;
}

const void *collection_find(request_reader *reader, const json_place *at, const char *noun, const void *items,
                            size_t count, size_t item_size)
{
    const char *name = at->value->valuestring;
    const void *found = collection_item(name, items, count, item_size);
    if (found)
        return found;
    suggestion search = {.typed = name};
    for (size_t i = 0; i < count && i < SUGGESTION_CANDIDATES; i++)
        suggestion_offer(&search, *(const char *const *)((const char *)items + i * item_size));
    if (search.nearest)
        json_fail(reader->error, GLISK_ERROR_INVALID, at, "unknown %s \"%s\"; did you mean \"%s\"?", noun, name,
                  search.nearest);
    else
        json_fail(reader->error, GLISK_ERROR_INVALID, at, "unknown %s \"%s\"; the scene has no %ss", noun, name, noun);
    return NULL;
}
