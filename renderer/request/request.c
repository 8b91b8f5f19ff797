#include <stdlib.h>

#include "request/field.h"

static bool read_request(request_reader *reader, const cJSON *root)
{
    const field whole = {.group = &request_group};
    return group_reset(reader, &request_group, reader->request) &&
           group_reset(reader, &material_group, &reader->request->default_material) &&
           field_section.read(reader, &whole, &(json_place){.value = root}, reader->request);
}

glisk_request *glisk_request_parse(const char *json, size_t size, const glisk_limits *limits, glisk_error *error)
{
    cJSON *root = json_parse(json, size, limits, error);
    if (!root)
        return NULL;
    glisk_request *request = calloc(1, sizeof *request);
    if (!request) {
        json_fail_memory(error);
    } else {
        request->default_material.name = "";
        if (!read_request(&(request_reader){request, limits, error}, root))
            glisk_request_destroy(&request);
    }
    cJSON_Delete(root);
    return request;
}

void glisk_request_destroy(glisk_request **request)
{
    if (*request)
        arena_free(&(*request)->memory);
    free(*request);
    *request = NULL;
}
