/* Only ids are kept, not contents: most are on the daemon already, and the others are packed again when it asks. */
#include "assets/bundle/bundle.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "assets/store/store.h"
#include "base/list.h"
#include "request/json.h"

/* A file, as it is to be sent. */
typedef struct {
    asset_ref asset;
    asset_kind kind;
    const char *origin; /* the request's path that led to it */
    glisk_asset_id id;  /* empty if the file is absent */
} bundled_file;

/* Where a JSON file names one. */
typedef struct {
    asset_ref asset;
    const bundled_file *named;
} file_reference;

struct glisk_bundle {
    glisk_bundle_desc desc;
    arena memory;
    void *by_path, *by_id; /* search trees of the files */
    const char **absent;
    size_t absent_count;
    glisk_asset_id *ids;
    size_t id_count;
    char *request;
};

/* The request, or a material file. */
typedef struct {
    glisk_bundle *bundle;
    const bundled_file *self; /* NULL for the request */
    void *references;         /* a search tree */
    glisk_error *error;
} document;

static int compare_paths(const void *first, const void *second)
{
    const bundled_file *a = first, *b = second;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->asset.reference, b->asset.reference);
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const bundled_file *)a)->id.text, ((const bundled_file *)b)->id.text);
}

static int compare_references(const void *first, const void *second)
{
    const file_reference *a = first, *b = second;
    int order = strcmp(a->asset.pointer, b->asset.pointer);
    return order ? order : strcmp(a->asset.reference, b->asset.reference);
}

/* The trees' items belong to the arena. */
static void keep_item(void *item)
{
    (void)item;
}

static char *rewrite(glisk_bundle *bundle, const bundled_file *self, const char *json, size_t size, glisk_error *error);

static bool pack(glisk_bundle *bundle, const bundled_file *item, asset_bytes *file, glisk_error *error)
{
    if (!bundle_file_read(&bundle->desc, item->origin, &item->asset, file, error))
        return false;
    if (item->kind == ASSET_MODEL)
        return bundle_model_pack(&bundle->desc, &item->asset, file, error);
    if (item->kind != ASSET_MATERIAL)
        return true;
    char *text = rewrite(bundle, item, (const char *)file->bytes, file->size, error);
    free(file->bytes);
    *file = (asset_bytes){.bytes = (uint8_t *)text, .size = text ? strlen(text) : 0};
    file->content = digest_of(file->bytes, file->size);
    return text != NULL;
}

/* Only a path that a library could hold is left to the daemon, which so learns nothing of other folders. */
static bool leave_to_library(glisk_bundle *bundle, const char *path, glisk_error *error)
{
    if (error->code != GLISK_ERROR_MISSING || path[0] == '/' || strstr(path, ".."))
        return false;
    return LIST_APPEND(bundle->absent, bundle->absent_count, path) || json_fail_memory(error);
}

static bool list_file(glisk_bundle *bundle, bundled_file *item)
{
    bundled_file *const *listed = tsearch(item, &bundle->by_id, compare_ids);
    return listed && (*listed != item || LIST_APPEND(bundle->ids, bundle->id_count, item->id));
}

static bool identify(document *from, bundled_file *item)
{
    glisk_bundle *bundle = from->bundle;
    asset_bytes file;
    bool packed = pack(bundle, item, &file, from->error);
    if (packed)
        item->id = store_id_of(&file.content);
    free(file.bytes);
    if (packed)
        return list_file(bundle, item) || json_fail_memory(from->error);
    size_t length = strlen(item->asset.reference);
    bool itself =
        strncmp(from->error->missing, item->asset.reference, length) == 0 && from->error->missing[length] == '\n';
    return !from->self && itself && leave_to_library(bundle, item->asset.reference, from->error);
}

static const bundled_file *find_or_add_file(document *from, const asset_ref *asset, asset_kind kind)
{
    glisk_bundle *bundle = from->bundle;
    bundled_file *const *known = tfind(&(bundled_file){.asset = *asset, .kind = kind}, &bundle->by_path, compare_paths);
    if (known)
        return *known;
    asset_ref kept = {arena_copy_text(&bundle->memory, asset->reference),
                      arena_copy_text(&bundle->memory, asset->pointer)};
    bundled_file *item = kept.reference && kept.pointer ? arena_allocate(&bundle->memory, 1, sizeof *item) : NULL;
    if (item)
        *item = (bundled_file){.asset = kept, .kind = kind, .origin = from->self ? from->self->origin : kept.reference};
    if (item && !identify(from, item))
        return NULL;
    if (item && tsearch(item, &bundle->by_path, compare_paths))
        return item;
    json_fail_memory(from->error);
    return NULL;
}

static bool note_asset(const asset_ref *asset, asset_kind kind, void *context)
{
    document *from = context;
    if (reference_kind_of(asset->reference) != REFERENCE_PATH || (from->self && kind != ASSET_IMAGE))
        return true;
    const bundled_file *named = NULL;
    if (from->self) {
        char *path = asset_source_resolve(&from->self->asset, asset->reference, from->error);
        named = path ? find_or_add_file(from, &(asset_ref){path, from->self->asset.pointer}, kind) : NULL;
        free(path);
    } else {
        named = find_or_add_file(from, asset, kind);
    }
    if (!named)
        return false;
    file_reference *place = arena_allocate(&from->bundle->memory, 1, sizeof *place);
    if (place)
        *place = (file_reference){*asset, named};
    return (place && tsearch(place, &from->references, compare_references)) || json_fail_memory(from->error);
}

static const char *id_at(const asset_ref *string, void *context)
{
    const document *from = context;
    file_reference *const *place = tfind(&(file_reference){.asset = *string}, &from->references, compare_references);
    return place && *(*place)->named->id.text ? (*place)->named->id.text : NULL;
}

static char *rewrite(glisk_bundle *bundle, const bundled_file *self, const char *json, size_t size, glisk_error *error)
{
    const glisk_limits *limits = &bundle->desc.limits;
    glisk_request *parsed = (self ? request_parse_material : glisk_request_parse)(json, size, limits, error);
    if (!parsed && self) {
        glisk_error cause = *error;
        glisk_error_set(error, cause.code, self->asset.pointer, "\"%s\": %s%s%s", self->asset.reference, cause.pointer,
                        *cause.pointer ? ": " : "", cause.detail);
    }
    document from = {.bundle = bundle, .self = self, .error = error};
    char *text = parsed && request_each_asset(parsed, note_asset, &from)
                     ? bundle_json_rewrite(json, size, limits, id_at, &from, error)
                     : NULL;
    tdestroy(from.references, keep_item);
    glisk_request_destroy(&parsed);
    return text;
}

glisk_bundle *bundle_begin(const glisk_bundle_desc *desc, glisk_error *error)
{
    glisk_bundle *bundle = calloc(1, sizeof *bundle);
    if (bundle)
        bundle->desc = *desc;
    else
        json_fail_memory(error);
    return bundle;
}

bool bundle_add(glisk_bundle *bundle, const asset_ref *asset, asset_kind kind, glisk_asset_id *id, glisk_error *error)
{
    const bundled_file *item = find_or_add_file(&(document){.bundle = bundle, .error = error}, asset, kind);
    if (item)
        *id = item->id;
    return item != NULL;
}

bool bundle_add_placeholder(glisk_bundle *bundle, const asset_ref *asset, glisk_asset_id *id)
{
    bundled_file *item = arena_allocate(&bundle->memory, 1, sizeof *item);
    const char *path = arena_copy_text(&bundle->memory, asset->reference);
    if (!item || !path)
        return false;
    digest name = digest_of(path, strlen(path));
    *id = glisk_asset_id_of(name.bytes, sizeof name.bytes);
    *item = (bundled_file){.asset = {path, ""}, .origin = path, .id = *id};
    return tsearch(item, &bundle->by_id, compare_ids) != NULL;
}

glisk_bundle *glisk_bundle_create(const glisk_bundle_desc *desc, const char *json, size_t size, glisk_error *error)
{
    glisk_bundle *bundle = bundle_begin(desc, error);
    if (!bundle)
        return NULL;
    bundle->request = rewrite(bundle, NULL, json, size, error);
    if (!bundle->request)
        glisk_bundle_destroy(&bundle);
    return bundle;
}

void glisk_bundle_destroy(glisk_bundle **bundle)
{
    glisk_bundle *ending = *bundle;
    if (!ending)
        return;
    tdestroy(ending->by_path, keep_item);
    tdestroy(ending->by_id, keep_item);
    arena_free(&ending->memory);
    free(ending->absent);
    free(ending->ids);
    free(ending->request);
    free(ending);
    *bundle = NULL;
}

const char *glisk_bundle_request(const glisk_bundle *bundle)
{
    return bundle->request;
}

const char *glisk_bundle_absent(const glisk_bundle *bundle, size_t index)
{
    return index < bundle->absent_count ? bundle->absent[index] : NULL;
}

const glisk_asset_id *glisk_bundle_id(const glisk_bundle *bundle, size_t index)
{
    return index < bundle->id_count ? &bundle->ids[index] : NULL;
}

static const bundled_file *find_id(const glisk_bundle *bundle, const glisk_asset_id *id)
{
    bundled_file *const *found = tfind(&(bundled_file){.id = *id}, &bundle->by_id, compare_ids);
    return found ? *found : NULL;
}

const char *glisk_bundle_path(const glisk_bundle *bundle, const glisk_asset_id *id)
{
    const bundled_file *item = find_id(bundle, id);
    return item ? item->asset.reference : NULL;
}

uint8_t *glisk_bundle_read(glisk_bundle *bundle, const glisk_asset_id *id, size_t *size, glisk_error *error)
{
    const bundled_file *item = find_id(bundle, id);
    if (!item) {
        glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "%s is not one of the request's files", id->text);
        return NULL;
    }
    asset_bytes file;
    bool ok = pack(bundle, item, &file, error);
    if (ok && strcmp(store_id_of(&file.content).text, id->text) != 0)
        ok = glisk_error_set(error, GLISK_ERROR_INVALID, item->asset.pointer, "\"%s\" changed while it was being sent",
                             item->asset.reference);
    *size = file.size;
    if (ok)
        return file.bytes;
    free(file.bytes);
    return NULL;
}
