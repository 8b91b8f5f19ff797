#include "assets/asset_set.h"

#include <cJSON.h>

#include "assets/model_cache.h"
#include "assets/store/store.h"
#include "base/list.h"

/* Lets the search go on after an absent asset. The first one's message stands for all. */
static bool note_absent(asset_set *set)
{
    if (set->error->code != GLISK_ERROR_MISSING)
        return false;
    if (set->absent_count++ == 0) {
        set->absent = *set->error;
        return true;
    }
    size_t used = strlen(set->absent.missing), size = strlen(set->error->missing) + 1;
    if (used + size <= sizeof set->absent.missing)
        memcpy(set->absent.missing + used, set->error->missing, size);
    return true;
}

static bool fail_absent(asset_set *set)
{
    *set->error = set->absent;
    if (set->absent_count > 1) {
        glisk_error_set(set->error, GLISK_ERROR_MISSING, set->absent.pointer, "%zu assets are absent; the first: %s",
                        set->absent_count, set->absent.detail);
        memcpy(set->error->missing, set->absent.missing, sizeof set->absent.missing);
    }
    return false;
}

/* Later look-ups go by the text's address, since the text may be a whole file. */
static digest address_key(const asset_ref *asset)
{
    return digest_of(&asset->reference, sizeof asset->reference);
}

const asset_entry *asset_set_entry(const asset_set *set, const asset_ref *asset)
{
    digest key = address_key(asset);
    size_t place = 0;
    digest_map_find(&set->places, &key, &place);
    return set->entries[place];
}

static bool open_asset(const asset_ref *asset, asset_kind kind, void *context);

/* Makes `found`, which the file `parent` holds, into a reference of its own, and opens that. */
static bool open_inner(asset_set *set, const asset_ref *parent, const char *found, asset_ref *out)
{
    char *resolved = asset_source_resolve(parent, found, set->error);
    if (!resolved)
        return false;
    *out = (asset_ref){arena_copy_text(&set->memory, resolved), parent->pointer};
    free(resolved);
    return out->reference ? open_asset(out, ASSET_IMAGE, set) : asset_fail_memory(parent, set->error);
}

static void release_request(void *value)
{
    glisk_request *parsed = value;
    glisk_request_destroy(&parsed);
}

static void *parse_material_file(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits,
                                 size_t *bytes, glisk_error *error)
{
    glisk_request *parsed = request_parse_material((const char *)file->bytes, file->size, limits, error);
    if (!parsed)
        glisk_error_set(error, error->code == GLISK_ERROR_SYNTAX ? GLISK_ERROR_INVALID : error->code, asset->pointer,
                        "the material file \"%s\"%s%s: %s", asset_label(asset), *error->pointer ? ", at " : "",
                        error->pointer, error->detail);
    *bytes = sizeof *parsed + file->size;
    return parsed;
}

typedef struct {
    asset_set *set;
    const asset_ref *parent;
} side_search;

/* `map` lies in the entry's own copy of the material, so it may be rewritten. */
static bool open_material_map(const asset_ref *map, asset_kind kind, void *context)
{
    (void)kind;
    side_search *search = context;
    return open_inner(search->set, search->parent, map->reference, (asset_ref *)map);
}

static bool open_material(asset_set *set, asset_entry *entry)
{
    static const asset_decoder decoder = {"material", parse_material_file, release_request};
    const glisk_request *parsed =
        asset_cache_load(set->cache, &decoder, entry->named, NULL, &entry->content, set->error);
    if (!parsed)
        return note_absent(set);
    entry->material = parsed->default_material;
    return material_spec_each_asset(&entry->material, open_material_map, &(side_search){set, entry->named});
}

static bool open_side_file(void *context, const char *path, glisk_error *error)
{
    (void)error;
    side_search *search = context;
    asset_ref *side = arena_allocate(&search->set->memory, 1, sizeof *side);
    return side ? open_inner(search->set, search->parent, path, side)
                : asset_fail_memory(search->parent, search->set->error);
}

/* Reading stops at the first absent side file, so the rest are then looked for by name. */
static bool open_model(asset_set *set, asset_entry *entry)
{
    entry->model = model_cache_load(set->cache, entry->named, &entry->content, set->error);
    if (entry->model || set->error->code != GLISK_ERROR_MISSING)
        return entry->model != NULL;
    glisk_error first = *set->error;
    asset_bytes bytes;
    if (!asset_source_read(asset_cache_source(set->cache), entry->named, &bytes, set->error))
        return note_absent(set);
    model_file file = {bytes.bytes, bytes.size, asset_label(entry->named), entry->named->pointer,
                       .limits = asset_cache_limits(set->cache)};
    bool listed = model_list_side_files(&file, open_side_file, &(side_search){set, entry->named}, set->error);
    free(bytes.bytes);
    if (!listed || set->absent_count)
        return listed;
    *set->error = first; /* it has appeared meanwhile */
    return false;
}

static bool open_asset(const asset_ref *asset, asset_kind kind, void *context)
{
    asset_set *set = context;
    hasher hash = hasher_begin();
    hasher_add(&hash, &kind, sizeof kind);
    hasher_add_text(&hash, asset->reference);
    hasher_add_text(&hash, "is no address");
    digest text = hasher_end(&hash), address = address_key(asset);
    size_t place = set->count;
    bool known = digest_map_find(&set->places, &text, &place);
    if (!digest_map_put(&set->places, &address, place) || !digest_map_put(&set->places, &text, place))
        return asset_fail_memory(asset, set->error);
    if (known)
        return true;
    asset_entry *entry = arena_allocate(&set->memory, 1, sizeof *entry);
    if (!entry || !list_reserve(&set->entries, set->count, sizeof(asset_entry *)))
        return asset_fail_memory(asset, set->error);
    set->entries[set->count++] = entry;
    entry->named = asset;
    if (!asset_source_identify(asset_cache_source(set->cache), asset, &entry->content, set->error))
        return note_absent(set);
    if (kind == ASSET_MODEL)
        return open_model(set, entry);
    return kind != ASSET_MATERIAL || open_material(set, entry);
}

bool asset_set_open(asset_set *set, const glisk_request *request)
{
    if (!request_each_asset(request, open_asset, set))
        return false;
    return set->absent_count == 0 || fail_absent(set);
}

void asset_set_release(asset_set *set)
{
    free(set->entries);
    digest_map_release(&set->places);
    arena_free(&set->memory);
}

char *asset_set_describe(const asset_set *set)
{
    cJSON *files = cJSON_CreateObject();
    bool ok = files != NULL;
    for (size_t i = 0; ok && i < set->count; i++) {
        const char *reference = set->entries[i]->named->reference;
        glisk_asset_id id = store_id_of(&set->entries[i]->content);
        ok = reference_kind_of(reference) != REFERENCE_PATH ||
             cJSON_AddStringToObject(files, reference, store_file_name(&id));
    }
    char *text = ok ? cJSON_PrintUnformatted(files) : NULL;
    cJSON_Delete(files);
    return text;
}

const bitmap *asset_set_image(asset_set *set, const asset_ref *asset, digest *content)
{
    *content = asset_set_entry(set, asset)->content;
    const bitmap *image = asset_cache_load(set->cache, &bitmap_upright, asset, NULL, content, set->error);
    /* A model may hold the same file, whose rows then stay as they are. */
    if (image && image->turned)
        *content = asset_cache_key("upright", content, NULL, 0);
    return image;
}

const bitmap *asset_set_model_image(asset_set *set, const asset_ref *model_asset, const model_image *image)
{
    if (image->pixels)
        return image->pixels;
    asset_bytes file = {(uint8_t *)image->bytes, image->size, image->content};
    asset_ref named = {image->name, model_asset->pointer};
    const bitmap *decoded = asset_cache_load(set->cache, &bitmap_as_stored, &named, &file, &file.content, set->error);
    if (!decoded)
        glisk_error_set(set->error, set->error->code, model_asset->pointer, "\"%s\": the image %s",
                        asset_label(model_asset), set->error->detail);
    return decoded;
}
