#include "assets/asset_set.h"

#include <cJSON.h>

#include "assets/gltf/model_cache.h"
#include "assets/store/store.h"
#include "base/list.h"

static bool fail_memory(asset_set *set, const asset_ref *asset)
{
    return glisk_error_set(set->error, GLISK_ERROR_MEMORY, asset->pointer, "there is not enough memory for \"%s\"",
                           asset_label(asset));
}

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
    size_t size = strlen(resolved) + 1;
    char *kept = arena_allocate(&set->memory, size, 1);
    if (kept)
        *out = (asset_ref){memcpy(kept, resolved, size), parent->pointer};
    free(resolved);
    return kept ? open_asset(out, ASSET_IMAGE, set) : fail_memory(set, parent);
}

static void release_request(void *value)
{
    glisk_request *parsed = value;
    glisk_request_destroy(&parsed);
}

static glisk_request *parse_material_file(asset_set *set, asset_entry *entry)
{
    const asset_ref *asset = entry->named;
    glisk_error *error = set->error;
    asset_bytes file;
    if (!asset_source_read(asset_cache_source(set->cache), asset, &file, error))
        return NULL;
    glisk_request *parsed =
        request_parse_material((const char *)file.bytes, file.size, asset_cache_limits(set->cache), error);
    free(file.bytes);
    if (!parsed) {
        glisk_error_set(error, error->code == GLISK_ERROR_SYNTAX ? GLISK_ERROR_INVALID : error->code, asset->pointer,
                        "the material file \"%s\"%s%s: %s", asset_label(asset), *error->pointer ? ", at " : "",
                        error->pointer, error->detail);
        return NULL;
    }
    entry->content = file.content;
    digest key = asset_cache_key("material", &file.content, NULL, 0);
    if (asset_cache_keep(set->cache, &key, parsed, sizeof *parsed + file.size, release_request))
        return parsed;
    fail_memory(set, asset);
    return NULL;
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
    digest key = asset_cache_key("material", &entry->content, NULL, 0);
    const glisk_request *parsed = asset_cache_find(set->cache, &key);
    if (!parsed)
        parsed = parse_material_file(set, entry);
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
    return side ? open_inner(search->set, search->parent, path, side) : fail_memory(search->set, search->parent);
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
        return fail_memory(set, asset);
    if (known)
        return true;
    asset_entry *entry = arena_allocate(&set->memory, 1, sizeof *entry);
    if (!entry || !list_reserve(&set->entries, set->count, sizeof(asset_entry *)))
        return fail_memory(set, asset);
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

static void release_bitmap(void *value)
{
    free(((bitmap *)value)->rgba);
    free(value);
}

static digest image_key(const digest *content, bool as_stored)
{
    return asset_cache_key("image", content, &as_stored, sizeof as_stored);
}

static const bitmap *find_image(asset_set *set, const digest *content, bool as_stored)
{
    digest key = image_key(content, as_stored);
    return asset_cache_find(set->cache, &key);
}

static const bitmap *decode_image(asset_set *set, const asset_ref *asset, const uint8_t *bytes, size_t size,
                                  const digest *content, bool as_stored)
{
    static const size_t texel_bytes[] = {[SAMPLE_U8] = 4, [SAMPLE_U16] = 8, [SAMPLE_FLOAT] = 16};
    bitmap *image = calloc(1, sizeof *image);
    if (image && !(as_stored ? bitmap_decode_as_stored
                             : bitmap_decode)(bytes, size, asset, asset_cache_limits(set->cache), image, set->error)) {
        free(image);
        return NULL;
    }
    digest key = image_key(content, as_stored);
    if (image && asset_cache_keep(set->cache, &key, image, texel_bytes[image->type] * image->width * image->height,
                                  release_bitmap))
        return image;
    fail_memory(set, asset);
    return NULL;
}

static const bitmap *load_image(asset_set *set, const asset_ref *asset, digest *content)
{
    *content = asset_set_entry(set, asset)->content;
    const bitmap *image = find_image(set, content, false);
    asset_bytes file;
    if (image || !asset_source_read(asset_cache_source(set->cache), asset, &file, set->error))
        return image;
    *content = file.content;
    image = decode_image(set, asset, file.bytes, file.size, content, false);
    free(file.bytes);
    return image;
}

const bitmap *asset_set_image(asset_set *set, const asset_ref *asset, digest *content)
{
    const bitmap *image = load_image(set, asset, content);
    /* A model may hold the same file, whose rows then stay as they are. */
    if (image && image->turned)
        *content = asset_cache_key("upright", content, NULL, 0);
    return image;
}

const bitmap *asset_set_model_image(asset_set *set, const asset_ref *model_asset, const model_image *image)
{
    const bitmap *known = find_image(set, &image->content, true);
    if (known)
        return known;
    known = decode_image(set, &(asset_ref){image->name, model_asset->pointer}, image->bytes, image->size,
                         &image->content, true);
    if (!known)
        glisk_error_set(set->error, set->error->code, model_asset->pointer, "\"%s\": the image %s",
                        asset_label(model_asset), set->error->detail);
    return known;
}
