/* The file's own content leads to the paths of its side files, and the content of all of them to the model. So equal
 * .gltf files in two folders stay apart. */
#include "assets/model_cache.h"

#include <argz.h>
#include <stdlib.h>

typedef struct {
    char *paths; /* an argz vector */
    size_t size;
} side_list;

typedef struct {
    asset_source *source;
    const asset_ref *asset;
    side_list *sides;
    hasher whole;
} model_load;

static void release_sides(void *value)
{
    free(((side_list *)value)->paths);
    free(value);
}

static void release_model(void *value)
{
    model *doomed = value;
    model_destroy(&doomed);
}

/* Stands for the content of a side file that is absent, which an OBJ's MTL file may be. */
static const digest ABSENT;

static bool is_uploaded(const asset_ref *asset)
{
    return reference_kind_of(asset->reference) != REFERENCE_PATH;
}

static bool read_side(void *context, const char *path, uint8_t **bytes, size_t *size, glisk_error *error)
{
    model_load *load = context;
    if (argz_add(&load->sides->paths, &load->sides->size, path) != 0)
        return asset_fail_memory(load->asset, error);
    char *reference = asset_source_resolve(load->asset, path, error);
    asset_bytes file;
    bool done =
        reference && asset_source_read(load->source, &(asset_ref){reference, load->asset->pointer}, &file, error);
    free(reference);
    hasher_add(&load->whole, done ? &file.content : &ABSENT, sizeof(digest));
    if (!done)
        return false;
    *bytes = file.bytes;
    *size = file.size;
    return true;
}

static bool identify_sides(model_load *load, glisk_error *error)
{
    for (const char *path = NULL; (path = argz_next(load->sides->paths, load->sides->size, path));) {
        char *reference = asset_source_resolve(load->asset, path, error);
        digest content;
        bool done = reference &&
                    asset_source_identify(load->source, &(asset_ref){reference, load->asset->pointer}, &content, error);
        free(reference);
        if (!done && error->code != GLISK_ERROR_MISSING && !is_uploaded(load->asset))
            return false;
        hasher_add(&load->whole, done ? &content : &ABSENT, sizeof content);
    }
    return true;
}

static const model *read_and_keep(asset_cache *cache, const asset_ref *asset, const asset_bytes *bytes, digest *content,
                                  glisk_error *error)
{
    model_load load = {asset_cache_source(cache), asset, calloc(1, sizeof *load.sides), hasher_begin()};
    if (!load.sides) {
        asset_fail_memory(asset, error);
        return NULL;
    }
    hasher_add(&load.whole, &bytes->content, sizeof bytes->content);
    model *made = model_read(&(model_file){bytes->bytes, bytes->size, asset_label(asset), asset->pointer,
                                           asset_cache_limits(cache), read_side, &load, is_uploaded(asset)},
                             error);
    if (!made) {
        release_sides(load.sides);
        return NULL;
    }
    *content = hasher_end(&load.whole);
    digest sides_key = asset_cache_key("sides", &bytes->content, NULL, 0);
    digest key = asset_cache_key("model", content, NULL, 0);
    bool kept = asset_cache_keep(cache, &key, made, made->bytes, release_model);
    if (asset_cache_keep(cache, &sides_key, load.sides, load.sides->size, release_sides) && kept)
        return made;
    asset_fail_memory(asset, error);
    return NULL;
}

const model *model_cache_load(asset_cache *cache, const asset_ref *asset, digest *content, glisk_error *error)
{
    digest key = asset_cache_key("sides", content, NULL, 0);
    model_load load = {asset_cache_source(cache), asset, asset_cache_find(cache, &key), hasher_begin()};
    if (load.sides) {
        hasher_add(&load.whole, content, sizeof *content);
        if (!identify_sides(&load, error))
            return NULL;
        digest whole = hasher_end(&load.whole);
        key = asset_cache_key("model", &whole, NULL, 0);
        const model *known = asset_cache_find(cache, &key);
        if (known) {
            *content = whole;
            return known;
        }
    }
    asset_bytes bytes;
    if (!asset_source_read(load.source, asset, &bytes, error))
        return NULL;
    const model *made = read_and_keep(cache, asset, &bytes, content, error);
    free(bytes.bytes);
    return made;
}
