#include "scene/model_keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "assets/store/names.h"
#include "assets/store/source.h"
#include "base/text.h"
#include "request/json.h"

/* Keeps the search for a near name quick in a huge model. */
enum { SUGGESTION_CANDIDATES = 20000 };

typedef enum { KEYED_NODE, KEYED_MATERIAL, KEYED_ANIMATION, KEYED_VARIANT } keyed_kind;

index_key model_index_key(size_t index)
{
    index_key key;
    (void)snprintf(key.text, sizeof key.text, "#%zu", index);
    return key;
}

const void *model_key_find(const char *key, const void *items, size_t count, size_t item_size)
{
    if (!count || !*key)
        return NULL;
    const void *found = collection_item(key, items, count, item_size);
    if (found || name_is_ascii(key))
        return found;
    char *forms[] = {name_composed(key), name_decomposed(key)};
    for (size_t i = 0; i < 2; i++) {
        if (!found && forms[i])
            found = collection_item(forms[i], items, count, item_size);
        free(forms[i]);
    }
    return found;
}

/* The materials that the reader added come after the file's own, and have no key. */
static size_t keyed_count(const model *source, keyed_kind kind)
{
    size_t count = 0;
    if (kind == KEYED_VARIANT)
        return source->variant_count;
    if (kind != KEYED_MATERIAL)
        return kind == KEYED_NODE ? source->node_count : source->animation_count;
    while (count < source->material_count && source->materials[count].source == count)
        count++;
    return count;
}

static const char *keyed_name(const model *source, keyed_kind kind, size_t index)
{
    if (kind == KEYED_NODE)
        return source->nodes[index].name;
    if (kind == KEYED_VARIANT)
        return source->variants[index];
    return kind == KEYED_MATERIAL ? source->materials[index].name : source->animations[index].name;
}

static bool fail_key(const object_spec *object, const model *source, keyed_kind kind, const char *key,
                     glisk_error *error)
{
    static const char *const nouns[] = {"node", "material", "animation", "variant"};
    static const char *const fields[] = {"nodes", "materials", "animation", "variant"};
    json_place root = {0}, in_scene = {&root, .key = "scene"}, objects = {&in_scene, .key = "objects"};
    json_place owner = {&objects, .key = object->name}, member = {&owner, .key = fields[kind]};
    json_place item = {&member, .key = key};
    size_t count = keyed_count(source, kind);
    suggestion search = {.typed = key};
    for (size_t i = 0; i < count && i < SUGGESTION_CANDIDATES; i++)
        if (*keyed_name(source, kind, i))
            suggestion_offer(&search, keyed_name(source, kind, i));
    char hint[300] = "it has none", shown[200];
    if (search.nearest && *key != '#') {
        text_copy(shown, sizeof shown, search.nearest);
        (void)snprintf(hint, sizeof hint, "did you mean \"%s\"?", shown);
    } else if (count) {
        (void)snprintf(hint, sizeof hint, "it has \"#0\" to \"#%zu\"", count - 1);
    }
    text_copy(shown, sizeof shown, key);
    return json_fail(error, GLISK_ERROR_INVALID, kind == KEYED_NODE || kind == KEYED_MATERIAL ? &item : &member,
                     "unknown %s \"%s\" in \"%s\"; %s", nouns[kind], shown, asset_label(&object->asset), hint);
}

static bool check_collection(const object_spec *object, const model *source, keyed_kind kind, const char *items,
                             size_t count, size_t item_size, glisk_error *error)
{
    if (!count)
        return true;
    bool *found = calloc(count, sizeof *found);
    if (!found)
        return json_fail_memory(error);
    for (size_t i = keyed_count(source, kind); i-- > 0;) {
        const char *matches[] = {model_key_find(keyed_name(source, kind, i), items, count, item_size),
                                 model_key_find(model_index_key(i).text, items, count, item_size)};
        for (size_t direction = 0; direction < 2; direction++)
            if (matches[direction])
                found[(size_t)(matches[direction] - items) / item_size] = true;
    }
    size_t first = 0;
    while (first < count && found[first])
        first++;
    free(found);
    return first == count || fail_key(object, source, kind, *(const char *const *)(items + first * item_size), error);
}

bool model_keys_check(const object_spec *object, const model *source, glisk_error *error)
{
    return check_collection(object, source, KEYED_MATERIAL, (const char *)object->materials, object->material_count,
                            sizeof *object->materials, error) &&
           check_collection(object, source, KEYED_NODE, (const char *)object->nodes, object->node_count,
                            sizeof *object->nodes, error);
}

/* The first that has the key, or MODEL_NONE. */
static uint32_t keyed_index(const model *source, keyed_kind kind, const char *key)
{
    for (uint32_t i = 0; i < keyed_count(source, kind); i++)
        if (name_equal(key, keyed_name(source, kind, i)) || strcmp(key, model_index_key(i).text) == 0)
            return i;
    return MODEL_NONE;
}

bool model_animation_find(const object_spec *object, const model *source, uint32_t *index, glisk_error *error)
{
    const char *key = object->animation;
    *index = keyed_index(source, KEYED_ANIMATION, key);
    return *index != MODEL_NONE || strcmp(key, "none") == 0 || fail_key(object, source, KEYED_ANIMATION, key, error);
}

bool model_variant_find(const object_spec *object, const model *source, uint32_t *index, glisk_error *error)
{
    const char *key = object->variant;
    *index = key ? keyed_index(source, KEYED_VARIANT, key) : MODEL_NONE;
    return !key || *index != MODEL_NONE || fail_key(object, source, KEYED_VARIANT, key, error);
}
