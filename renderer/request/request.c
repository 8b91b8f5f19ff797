#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>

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

static glisk_request *parse_with(bool (*read)(request_reader *, const json_place *), const char *json, size_t size,
                                 const glisk_limits *limits, glisk_error *error)
{
    cJSON *root = json_parse(json, size, limits, error);
    if (!root)
        return NULL;
    glisk_request *request = calloc(1, sizeof *request);
    request_reader reader = {request, limits, error};
    if (!request) {
        json_fail_memory(error);
    } else {
        request->default_material.name = "";
        if (!group_reset(&reader, &request_group, request) ||
            !group_reset(&reader, &material_group, &request->default_material) ||
            !read(&reader, &(json_place){.value = root}))
            glisk_request_destroy(&request);
    }
    cJSON_Delete(root);
    if (size >= TEXT_WORTH_TRIMMING)
        malloc_trim(0);
    return request;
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
    if (*request)
        arena_free(&(*request)->memory);
    free(*request);
    *request = NULL;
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
