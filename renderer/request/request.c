#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "request/field.h"

/* A tree takes up to 40 times its text, in pieces so small that malloc would keep them for this thread. */
enum { TEXT_WORTH_TRIMMING = 1 << 20 };

static bool read_request(request_reader *reader, const json_place *root)
{
    return field_section.read(reader, &(field){.group = &request_group}, root, reader->request);
}

/* The version goes first: a newer file may hold keys that this program would only call unknown. */
static bool read_material_file(request_reader *reader, const json_place *root)
{
    if (!cJSON_IsObject(root->value))
        return json_fail(reader->error, GLISK_ERROR_INVALID, root, "a material file must be a JSON object");
    json_place version = json_member(root, "version"), asset = json_member(root, "asset");
    if (cJSON_IsNumber(version.value) && version.value->valuedouble > MATERIAL_FILE_VERSION)
        return json_fail(reader->error, GLISK_ERROR_INVALID, &version,
                         "the file has version %.15g, but this glisk reads only version %d; use a newer glisk",
                         version.value->valuedouble, MATERIAL_FILE_VERSION);
    if (asset.value)
        return json_fail(reader->error, GLISK_ERROR_INVALID, &asset, "a material file cannot name a material file");
    return field_section.read(reader, &(field){.group = &material_group}, root, &reader->request->default_material);
}

typedef bool root_reader(request_reader *reader, const json_place *root);

static glisk_request *request_create(glisk_request *lender)
{
    glisk_request *request = calloc(1, sizeof *request);
    if (!request)
        return NULL;
    request->holders = 1;
    request->default_material.name = "";
    if (lender) {
        lender->holders++;
        request->lender = lender;
        request->materials = lender->materials;
        request->material_count = lender->material_count;
        request->objects = lender->objects;
        request->object_count = lender->object_count;
    }
    request->digests = lender ? lender->digests : arena_allocate(&request->memory, 1, sizeof *request->digests);
    if (!request->digests)
        glisk_request_destroy(&request);
    else if (!lender)
        pthread_mutex_init(&request->digests->lock, NULL);
    return request;
}

static glisk_request *parse_checked(root_reader *read, json_span text, glisk_request *lender,
                                    const glisk_limits *limits, glisk_error *error)
{
    cJSON *root = json_parse_checked(text.start, text.size, error);
    if (!root)
        return NULL;
    glisk_request *request = request_create(lender);
    request_reader reader = {request, limits, error};
    if (!request)
        json_fail_memory(error);
    else if (!group_reset(&reader, &request_group, request) ||
             !group_reset(&reader, &material_group, &request->default_material) ||
             !read(&reader, &(json_place){.value = root}))
        glisk_request_destroy(&request);
    cJSON_Delete(root);
    if (text.size >= TEXT_WORTH_TRIMMING)
        malloc_trim(0);
    return request;
}

static glisk_request *parse_with(root_reader *read, const char *json, size_t size, const glisk_limits *limits,
                                 glisk_error *error)
{
    return json_check(&json, &size, limits, &(json_census){0}, error)
               ? parse_checked(read, (json_span){json, size}, NULL, limits, error)
               : NULL;
}

glisk_request *glisk_request_parse(const char *json, size_t size, const glisk_limits *limits, glisk_error *error)
{
    return parse_with(read_request, json, size, limits, error);
}

glisk_request *request_parse_material(const char *json, size_t size, const glisk_limits *limits, glisk_error *error)
{
    return parse_with(read_material_file, json, size, limits, error);
}

void glisk_request_destroy(glisk_request **request)
{
    glisk_request *held = *request;
    *request = NULL;
    if (!held || --held->holders > 0)
        return;
    glisk_request_destroy(&held->lender);
    arena_free(&held->memory);
    free(held);
}

bool object_names_material(const glisk_request *request, const object_spec *object)
{
    return object->material != &(request->lender ? request->lender : request)->default_material;
}

/* Fewer objects are read in no time, and more would be too much memory to hold between requests. */
enum { LEAST_KEPT_TEXT = 4 << 10, MOST_KEPT_TEXT = 4 << 20, MOST_KEPT_ROW_BYTES = 16 << 20 };

struct glisk_request_cache {
    pthread_mutex_t lock;
    glisk_request *kept;
    json_span materials, objects; /* in the memory of `kept` */
};

glisk_request_cache *glisk_request_cache_create(void)
{
    glisk_request_cache *cache = calloc(1, sizeof *cache);
    if (cache)
        pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

static void cache_replace(glisk_request_cache *cache, glisk_request *request, json_span materials, json_span objects)
{
    pthread_mutex_lock(&cache->lock);
    glisk_request *former = cache->kept;
    cache->kept = request;
    cache->materials = materials;
    cache->objects = objects;
    pthread_mutex_unlock(&cache->lock);
    glisk_request_destroy(&former);
}

void glisk_request_cache_clear(glisk_request_cache *cache)
{
    if (cache)
        cache_replace(cache, NULL, (json_span){0}, (json_span){0});
}

void glisk_request_cache_destroy(glisk_request_cache **cache)
{
    glisk_request_cache_clear(*cache);
    free(*cache);
    *cache = NULL;
}

static bool same_text(json_span a, json_span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.start, b.start, a.size) == 0);
}

/* The caller destroys it. */
static glisk_request *cache_lender(glisk_request_cache *cache, const json_census *found)
{
    pthread_mutex_lock(&cache->lock);
    bool same = same_text(cache->materials, found->scene_materials) && same_text(cache->objects, found->scene_objects);
    glisk_request *lender = same ? cache->kept : NULL;
    if (lender)
        lender->holders++;
    pthread_mutex_unlock(&cache->lock);
    return lender;
}

static bool keep_span(glisk_request *request, json_span *span)
{
    char *copy = arena_allocate(&request->memory, span->size + 1, 1);
    span->start = copy && span->size ? memcpy(copy, span->start, span->size) : NULL;
    return copy != NULL;
}

/* If the key of the materials is written with escapes, they have no span, and nothing stands for them. */
static void cache_offer(glisk_request_cache *cache, glisk_request *request, json_census found)
{
    size_t row_bytes = request->object_count * sizeof(object_spec) + request->material_count * sizeof(material_spec);
    if (row_bytes > MOST_KEPT_ROW_BYTES || (request->material_count && !found.scene_materials.start) ||
        !keep_span(request, &found.scene_materials) || !keep_span(request, &found.scene_objects))
        return;
    request->holders++;
    cache_replace(cache, request, found.scene_materials, found.scene_objects);
}

/* The text with {} for the objects. The caller frees it. */
static char *without_objects(json_span text, json_span objects)
{
    size_t before = (size_t)(objects.start - text.start) + 1, after = before + objects.size - 2;
    char *rest = calloc(before + text.size - after + 1, 1);
    if (rest)
        memcpy(mempcpy(rest, text.start, before), text.start + after, text.size - after);
    return rest;
}

glisk_request *glisk_request_parse_cached(glisk_request_cache *cache, const char *json, size_t size,
                                          const glisk_limits *limits, glisk_error *error)
{
    json_census found;
    if (!json_check(&json, &size, limits, &found, error))
        return NULL;
    json_span text = {json, size};
    bool worthwhile = cache && found.scene_objects.size >= LEAST_KEPT_TEXT && size <= MOST_KEPT_TEXT;
    glisk_request *lender = worthwhile ? cache_lender(cache, &found) : NULL;
    char *rest = lender ? without_objects(text, found.scene_objects) : NULL;
    glisk_request *request = rest ? parse_checked(read_request, (json_span){rest, strlen(rest)}, lender, limits, error)
                                  : parse_checked(read_request, text, NULL, limits, error);
    if (request && worthwhile && !rest)
        cache_offer(cache, request, found);
    glisk_request_destroy(&lender);
    free(rest);
    return request;
}

/* What malloc spends on a node of the tree and on a string; a number is then kept once more, and an object as a row. */
enum { NODE_BYTES = 80, STRING_BYTES = 32, NUMBER_BYTES = 8 };
typedef union {
    object_spec object;
    material_spec material;
    light_spec light;
} any_row;

bool glisk_request_measure(const char *json, size_t size, const glisk_limits *limits, uint64_t *bytes,
                           glisk_error *error)
{
    json_census found;
    json_skip_mark(&json, &size);
    if (!json_scan(json, size, limits, &found, error))
        return false;
    /* So many numbers take seconds to parse, so this limit does not wait for the tree. */
    if (found.light_coordinates / 3 > limits->points)
        return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, "/scene/lights",
                               "positions in lights of type points: %" PRIu64
                               " is more than the limit points, %" PRIu64,
                               found.light_coordinates / 3, limits->points);
    *bytes = found.values * (NODE_BYTES + NUMBER_BYTES) + found.strings * STRING_BYTES + 2 * found.string_bytes +
             found.objects * sizeof(any_row);
    return true;
}

uint64_t glisk_request_image_bytes(const glisk_request *request)
{
    const output_spec *output = &request->output;
    uint64_t bytes = 0;
    for (size_t i = 0; i < output->image_count; i++)
        bytes += glisk_image_bytes(&(glisk_image){.format = output->formats[output->images[i]],
                                                  .width = (uint32_t)output->width,
                                                  .height = (uint32_t)output->height});
    return bytes;
}
