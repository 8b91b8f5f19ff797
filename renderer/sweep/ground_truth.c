/* What a point is compared with: the request for its reference, or the pixels of an image asset. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "assets/image/bitmap.h"
#include "base/srgb.h"
#include "request/edit.h"
#include "sweep/plan.h"

static cJSON *member_of(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void drop(cJSON *object, const char *const *keys)
{
    for (; *keys; keys++)
        cJSON_DeleteItemFromObjectCaseSensitive(object, *keys);
}

/* Leaves out all that only chooses how the rasteriser approximates the light, so that such points share a reference. */
static void drop_approximations(cJSON *request)
{
    const char *const *flags = KEYS("planar_reflection", "receives_ssr");
    cJSON *scene = member_of(request, "scene"), *item, *node;
    drop(member_of(request, "shading_environment"), KEYS("ssr", "probes", "rays"));
    drop(member_of(request, "output"), KEYS("seed", "images", "format", "quality", "depth_unit", "cache", "repeat"));
    drop(scene, KEYS("probes"));
    const cJSON *objects = member_of(scene, "objects"), *screens = member_of(scene, "screens");
    for (item = objects ? objects->child : NULL; item; item = item->next) {
        const cJSON *nodes = member_of(item, "nodes");
        drop(item, flags);
        for (node = nodes ? nodes->child : NULL; node; node = node->next)
            drop(node, flags);
    }
    for (item = screens ? screens->child : NULL; item; item = item->next)
        drop(item, KEYS("emitter_samples"));
}

static bool hash_reference(const asset_ref *asset, asset_kind kind, void *hash)
{
    (void)kind;
    hasher_add_text(hash, asset->pointer);
    hasher_add_text(hash, asset->reference);
    return true;
}

static void key_of(const glisk_request *request, unsigned reads, uint8_t key[GLISK_SWEEP_KEY_BYTES])
{
    hasher hash = hasher_begin();
    request_hash(request, reads, &hash);
    request_each_asset(request, hash_reference, &hash);
    memcpy(key, hasher_end(&hash).bytes, GLISK_SWEEP_KEY_BYTES);
}

char *glisk_sweep_reference(const glisk_sweep *sweep, uint64_t index, glisk_reference_keys *keys, glisk_error *error)
{
    cJSON *tree = point_tree(sweep, index, error);
    if (!tree)
        return NULL;
    drop_approximations(tree);
    if (!request_assign(tree, "/output/renderer", cJSON_CreateString("reference"), error) ||
        !request_assign(tree, "/output/samples", cJSON_CreateNumber(sweep->settings.reference_samples), error)) {
        cJSON_Delete(tree);
        return NULL;
    }
    char *text = point_print(tree, error);
    glisk_request *request = text ? glisk_request_parse(text, strlen(text), &sweep->limits, error) : NULL;
    if (!request) {
        free(text);
        return NULL;
    }
    key_of(request, ~(unsigned)READS_DISPLAY, keys->traced);
    key_of(request, ~0U, keys->shown);
    glisk_request_destroy(&request);
    return text;
}

/* Integers are sRGB already. Floats are linear, and are clipped. */
static bool show_bitmap(const bitmap *decoded, const glisk_limits *limits, glisk_image *image, glisk_error *error)
{
    *image = (glisk_image){GLISK_IMAGE_COLOR, GLISK_FORMAT_PNG, (uint32_t)decoded->width, (uint32_t)decoded->height, 3,
                           .pixels = NULL};
    if ((uint64_t)image->width * image->height > limits->pixels)
        return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, "/compare",
                               "the image is %d x %d, more than the limit pixels, %" PRIu64, decoded->width,
                               decoded->height, limits->pixels);
    size_t count = glisk_image_bytes(image);
    uint8_t *bytes = image->pixels = malloc(count);
    if (!bytes)
        return glisk_error_set(error, GLISK_ERROR_MEMORY, "/compare", "out of memory");
    for (size_t i = 0; i < count; i++) {
        float sample = fminf(fmaxf(bitmap_sample(decoded, i), 0), 1);
        bytes[i] = (uint8_t)lroundf(255 * (decoded->type == SAMPLE_FLOAT ? srgb_encode(sample) : sample));
    }
    return true;
}

bool glisk_sweep_read_image(const glisk_renderer_desc *where, const char *asset, glisk_image *image, glisk_error *error)
{
    asset_ref named = {.reference = asset, .pointer = "/compare"};
    asset_source *assets =
        asset_source_create(where->library, where->data_dir, where->trusted_paths, &where->limits, error);
    asset_bytes file = {0};
    bitmap decoded = {0};
    bool ok = assets && asset_source_read(assets, &named, &file, error) &&
              bitmap_decode(file.bytes, file.size, &named, &where->limits, &decoded, error) &&
              show_bitmap(&decoded, &where->limits, image, error);
    free(decoded.rgba);
    free(file.bytes);
    asset_source_destroy(&assets);
    return ok;
}
