/* The model goes into the zip unchanged, as many folders deep as its paths climb, and each side file where its path
 * then leads. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "assets/bundle/bundle.h"
#include "assets/model/model.h"
#include "assets/store/archive.h"
#include "base/list.h"
#include "request/json.h"

enum { MAX_CLIMB = 32 };
static const char LEVEL[] = "glisk-bundle/";

typedef struct {
    char *path; /* as the model has it */
    char *name; /* in the zip */
} side_file;

typedef struct {
    side_file *items;
    size_t count;
    char folder[MAX_CLIMB * sizeof LEVEL]; /* the model's, in the zip */
    arena memory;
} side_list;

/* False if the path climbs out of the zip. */
static bool name_in_zip(const side_list *sides, const side_file *side)
{
    memcpy(stpcpy(side->name, sides->folder), side->path, strlen(side->path) + 1);
    return archive_clean_path(side->name);
}

/* Puts the model deep enough for the path to stay inside the zip. */
static bool note_side(void *context, const char *path, glisk_error *error)
{
    side_list *sides = context;
    side_file side = {arena_copy_text(&sides->memory, path),
                      arena_allocate(&sides->memory, sizeof sides->folder + strlen(path), 1)};
    if (!side.path || !side.name || !LIST_APPEND(sides->items, sides->count, side))
        return json_fail_memory(error);
    for (size_t used = strlen(sides->folder); !name_in_zip(sides, &side); used += sizeof LEVEL - 1) {
        if (used + sizeof LEVEL > sizeof sides->folder)
            return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "the path \"%.300s\" climbs too many folders",
                                   path);
        memcpy(sides->folder + used, LEVEL, sizeof LEVEL);
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const side_file *)a)->name, ((const side_file *)b)->name);
}

typedef struct {
    const glisk_bundle_desc *desc;
    const asset_ref *asset;
} local_model;

static bool read_side(void *context, const char *path, uint8_t **bytes, size_t *size, glisk_error *error)
{
    const local_model *local = context;
    char *reference = asset_source_resolve(local->asset, path, error);
    asset_bytes file = {0};
    bool ok = reference && bundle_file_read(local->desc, local->asset->reference,
                                            &(asset_ref){reference, local->asset->pointer}, &file, error);
    free(reference);
    *bytes = file.bytes;
    *size = file.size;
    return ok;
}

bool bundle_model_list(const glisk_bundle_desc *desc, const asset_ref *asset, const asset_bytes *file,
                       model_side_visitor *visit, void *context, glisk_error *error)
{
    model_file source = {file->bytes,
                         file->size,
                         asset->reference,
                         asset->pointer,
                         &desc->limits,
                         read_side,
                         &(local_model){desc, asset},
                         false};
    return model_list_side_files(&source, visit, context, error);
}

/* Adds to `entries`, whose first is the model. A file that is absent is left out: the daemon says so if it needs it. */
static bool read_sides(const glisk_bundle_desc *desc, const asset_ref *asset, const side_list *sides,
                       bundle_entry *entries, size_t *count, glisk_error *error)
{
    uint64_t total = entries[0].size;
    for (size_t i = 0; i < sides->count; i++) {
        const side_file *side = &sides->items[i];
        asset_bytes file = {0};
        if (i > 0 && compare_names(side - 1, side) == 0)
            continue;
        if (!read_side(&(local_model){desc, asset}, side->path, &file.bytes, &file.size, error) &&
            error->code != GLISK_ERROR_MISSING)
            return false;
        if (file.bytes)
            entries[(*count)++] = (bundle_entry){side->name, file.bytes, file.size};
        total += file.size;
        if (total > desc->limits.asset_bytes)
            return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, asset->pointer,
                                   "\"%s\" and its side files are over the limit asset_bytes, which is %" PRIu64,
                                   asset->reference, desc->limits.asset_bytes);
    }
    return true;
}

static bool zip_up(const glisk_bundle_desc *desc, const asset_ref *asset, side_list *sides, asset_bytes *file,
                   glisk_error *error)
{
    for (size_t i = 0; i < sides->count; i++)
        name_in_zip(sides, &sides->items[i]);
    qsort(sides->items, sides->count, sizeof *sides->items, compare_names);
    bundle_entry *entries = calloc(sides->count + 1, sizeof *entries);
    if (!entries)
        return json_fail_memory(error);
    char name[sizeof sides->folder + sizeof "model.gltf"];
    model_file source = {file->bytes, file->size, asset->reference, .limits = &desc->limits};
    (void)snprintf(name, sizeof name, "%smodel.%s", sides->folder, model_extension(&source));
    entries[0] = (bundle_entry){name, file->bytes, file->size};
    size_t count = 1, size = 0;
    uint8_t *zip =
        read_sides(desc, asset, sides, entries, &count, error) ? bundle_zip_make(entries, count, &size, error) : NULL;
    for (size_t i = 0; i < count; i++)
        free(entries[i].bytes);
    free(entries);
    *file = (asset_bytes){zip, size, digest_of(zip, zip ? size : 0)};
    return zip != NULL;
}

bool bundle_model_pack(const glisk_bundle_desc *desc, const asset_ref *asset, asset_bytes *file, glisk_error *error)
{
    side_list sides = {0};
    bool ok = bundle_model_list(desc, asset, file, note_side, &sides, error) &&
              (sides.count == 0 || zip_up(desc, asset, &sides, file, error));
    arena_free(&sides.memory);
    free(sides.items);
    return ok;
}
