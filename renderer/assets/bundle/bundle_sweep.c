/* The field table says which strings of a sweep are assets, so no point has to be worked out, or even be valid. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assets/bundle/bundle.h"
#include "assets/bundle/inputs.h"
#include "assets/store/library.h"
#include "base/list.h"
#include "glisk/sweep_file.h"
#include "request/edit.h"
#include "request/field.h"

typedef struct walk walk;
struct walk {
    bool (*visit)(walk *self, const json_place *string, asset_kind kind);
    const glisk_bundle_desc *desc;
    glisk_sweep_file *file;
    glisk_inputs *inputs;
    const char *prefix; /* leads from the sweep's folder to that of `base` */
    bool swept;         /* the place is one that only some points use */
    glisk_error *error;
};

static const field_position REQUEST = {.group = &request_group};

/* No field's name is long or needs an escape, and the names of a collection's items do not matter. */
static field_position follow(const char *pointer)
{
    field_position at = REQUEST;
    while (*pointer == '/') {
        char key[64];
        size_t length = strcspn(++pointer, "/");
        (void)snprintf(key, sizeof key, "%.*s", (int)length, pointer);
        at = field_step(at, key, ~0U);
        pointer += length;
    }
    return at;
}

static bool walk_value(walk *self, const json_place *at, field_position known)
{
    if (known.row && known.row->type == &field_asset && cJSON_IsString(at->value))
        return self->visit(self, at, known.row->holds);
    if (!known.group || !cJSON_IsObject(at->value))
        return true;
    for (json_place child = json_first(at); child.value; json_next(&child))
        if (!walk_value(self, &child, field_step(known, child.key, ~0U)))
            return false;
    return true;
}

static bool walk_list(walk *self, const json_place *list, field_position known)
{
    for (json_place item = json_first(list); cJSON_IsArray(list->value) && item.value; json_next(&item))
        if (!walk_value(self, &item, known))
            return false;
    return true;
}

typedef enum { ONE_VALUE, VALUE_LIST, CHOICE_LIST } member_form;

static bool walk_pointers(walk *self, const json_place *object, member_form form)
{
    if (!cJSON_IsObject(object->value))
        return true;
    bool ok = true;
    for (json_place member = json_first(object); ok && member.value; json_next(&member)) {
        json_place list = form == CHOICE_LIST ? json_member(&member, "choice") : member;
        field_position known = follow(member.key);
        ok = form == ONE_VALUE ? walk_value(self, &member, known) : !list.value || walk_list(self, &list, known);
    }
    return ok;
}

static bool walk_sweep(walk *self, const json_place *root)
{
    json_place base = json_member(root, "base"), compare = json_member(root, "compare");
    json_place grid = json_member(root, "grid"), variants = json_member(root, "variants");
    json_place random = json_member(root, "random"), drawn = json_member(&random, "values");
    bool image = cJSON_IsString(compare.value) && strcmp(compare.value->valuestring, "reference") != 0;
    bool ok = walk_value(self, &base, REQUEST) && (!image || self->visit(self, &compare, ASSET_IMAGE));
    self->swept = true;
    ok = ok && walk_pointers(self, &grid, VALUE_LIST) && walk_pointers(self, &drawn, CHOICE_LIST);
    if (!cJSON_IsArray(variants.value))
        return ok;
    for (json_place variant = json_first(&variants); ok && variant.value; json_next(&variant))
        ok = walk_pointers(self, &variant, ONE_VALUE);
    return ok;
}

static bool set_string(const json_place *string, const char *text, glisk_error *error)
{
    return cJSON_SetValuestring((cJSON *)string->value, text) || json_fail_memory(error);
}

static bool lies_in(const char *folder, const char *path)
{
    glisk_error cause;
    int file = library_open(folder, true, &(asset_ref){path, ""}, &cause);
    if (file >= 0)
        close(file);
    return file >= 0 || cause.code != GLISK_ERROR_MISSING;
}

/* A path that is found from neither folder stays as it is, for a daemon's library. */
static bool move_path(walk *self, const json_place *string, asset_kind kind)
{
    (void)kind;
    const char *path = string->value->valuestring, *folder = self->desc->folder;
    char *moved;
    if (reference_kind_of(path) != REFERENCE_PATH || path[0] == '/')
        return true;
    if (asprintf(&moved, "%s%s", self->prefix, path) < 0)
        return json_fail_memory(self->error);
    bool ok = !(lies_in(folder, moved) || lies_in(folder, path)) || set_string(string, moved, self->error);
    free(moved);
    return ok;
}

static cJSON *read_base(const glisk_bundle_desc *desc, const char *path, glisk_error *error)
{
    asset_bytes text;
    if (!bundle_file_read(desc, path, &(asset_ref){path, "/base"}, &text, error))
        return NULL;
    glisk_error cause;
    cJSON *base = json_parse((const char *)text.bytes, text.size, &desc->limits, &cause);
    free(text.bytes);
    if (!base)
        glisk_error_set(error, cause.code, "/base", "\"%s\": %s%s%s", path, cause.pointer, *cause.pointer ? ": " : "",
                        cause.detail);
    return base;
}

static bool inline_base(const glisk_bundle_desc *desc, cJSON *root, glisk_inputs *inputs, glisk_error *error)
{
    const char *path = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(root, "base"));
    if (!path)
        return true;
    bool noted = inputs_add_asset(inputs, desc->folder, &(asset_ref){path, "/base"}, ASSET_IMAGE, &desc->limits, error);
    cJSON *base = noted ? read_base(desc, path, error) : NULL;
    if (!base)
        return false;
    const char *slash = strrchr(path, '/');
    char prefix[PATH_MAX];
    (void)snprintf(prefix, sizeof prefix, "%.*s", slash ? (int)(slash + 1 - path) : 0, path);
    walk mover = {.visit = move_path, .desc = desc, .prefix = prefix, .error = error};
    cJSON_ReplaceItemInObjectCaseSensitive(root, "base", base);
    return walk_value(&mover, &(json_place){.value = base}, REQUEST);
}

static bool note_asset(walk *self, const json_place *string, asset_kind kind)
{
    char pointer[sizeof self->error->pointer];
    json_pointer(string, pointer, sizeof pointer);
    asset_ref asset = {string->value->valuestring, pointer};
    reference_kind form = reference_kind_of(asset.reference);
    if (form != REFERENCE_PATH && form != REFERENCE_STORED)
        return true;
    if (!inputs_add_asset(self->inputs, self->desc->folder, &asset, kind, &self->desc->limits, self->error))
        return false;
    glisk_sweep_file *file = self->file;
    glisk_asset_id id = {0};
    bool sendable = form == REFERENCE_STORED || bundle_add(file->bundle, &asset, kind, &id, self->error);
    if (!sendable && (!self->swept || self->error->code == GLISK_ERROR_MEMORY))
        return false;
    if (!LIST_APPEND(file->assets, file->asset_count, (glisk_sweep_asset){0}))
        return json_fail_memory(self->error);
    glisk_sweep_asset *noted = &file->assets[file->asset_count - 1];
    *noted = (glisk_sweep_asset){strdup(pointer), strdup(asset.reference), strdup(*id.text ? id.text : asset.reference),
                                 sendable ? NULL : strdup(self->error->detail)};
    if (!noted->pointer || !noted->reference || !noted->content ||
        (!sendable && !bundle_add_placeholder(file->bundle, &asset, &id)))
        return json_fail_memory(self->error);
    return !*id.text || set_string(string, id.text, self->error);
}

static bool blank_asset(walk *self, const json_place *string, asset_kind kind)
{
    (void)kind;
    reference_kind form = reference_kind_of(string->value->valuestring);
    return (form != REFERENCE_PATH && form != REFERENCE_STORED) || set_string(string, "", self->error);
}

static bool hash_value(const json_place *at, hasher *hash)
{
    const cJSON *value = at->value;
    hasher_add(hash, &(uint8_t){(uint8_t)value->type}, 1);
    if (cJSON_IsString(value))
        hasher_add_text(hash, value->valuestring);
    if (cJSON_IsNumber(value))
        hasher_add(hash, &(double){value->valuedouble + 0.0}, sizeof(double)); /* -0 becomes 0 */
    size_t count = 0;
    json_place *members = cJSON_IsObject(value) && value->child ? json_sorted_members(at, &count) : NULL;
    bool ok = members || !cJSON_IsObject(value) || !value->child;
    for (size_t i = 0; members && ok && i < count; i++) {
        if (strcmp(members[i].key, "$schema") == 0)
            continue;
        hasher_add_text(hash, members[i].key);
        ok = hash_value(&members[i], hash);
    }
    free(members);
    for (json_place item = json_first(at); ok && cJSON_IsArray(value) && item.value; json_next(&item))
        ok = hash_value(&item, hash);
    hasher_add(hash, "\xff", 1);
    return ok;
}

static bool find_outline(cJSON *root, glisk_asset_id *outline, glisk_error *error)
{
    json_place top = {.value = root};
    cJSON_DeleteItemFromObjectCaseSensitive(root, "indices");
    hasher hash = hasher_begin();
    if (!walk_sweep(&(walk){.visit = blank_asset, .error = error}, &top) || !hash_value(&top, &hash))
        return json_fail_memory(error);
    digest sum = hasher_end(&hash);
    *outline = glisk_asset_id_of(sum.bytes, sizeof sum.bytes);
    return true;
}

static bool print_copy(const cJSON *root, char **text, glisk_error *error)
{
    cJSON *copy = cJSON_Duplicate(root, true);
    *text = copy && json_spell_numbers(copy) ? cJSON_PrintUnformatted(copy) : NULL;
    cJSON_Delete(copy);
    return *text || json_fail_memory(error);
}

bool glisk_sweep_file_read(const glisk_bundle_desc *desc, const char *json, size_t size, glisk_sweep_file *file,
                           glisk_inputs *inputs, glisk_error *error)
{
    *file = (glisk_sweep_file){.bundle = bundle_begin(desc, error)};
    cJSON *root = file->bundle ? json_parse(json, size, &desc->limits, error) : NULL;
    walk finder = {.visit = note_asset, .desc = desc, .file = file, .inputs = inputs, .error = error};
    bool ok = root && inline_base(desc, root, inputs, error) && print_copy(root, &file->local, error) &&
              walk_sweep(&finder, &(json_place){.value = root}) && print_copy(root, &file->sent, error) &&
              find_outline(root, &file->outline, error);
    cJSON_Delete(root);
    return ok;
}

void glisk_sweep_file_release(glisk_sweep_file *file)
{
    for (size_t i = 0; i < file->asset_count; i++) {
        free(file->assets[i].pointer);
        free(file->assets[i].reference);
        free(file->assets[i].content);
        free(file->assets[i].fault);
    }
    free(file->assets);
    free(file->local);
    free(file->sent);
    glisk_bundle_destroy(&file->bundle);
    *file = (glisk_sweep_file){0};
}
