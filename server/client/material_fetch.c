/* Posts a texture set, and downloads its maps under the names that the generator gives them. */
#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "client/client.h"
#include "client/material_fetch.h"

static bool fail_answer(glisk_error *error)
{
    return glisk_error_set(error, GLISK_ERROR_IO, NULL, "the server's answer is not a material that glisk can read");
}

static cJSON *post_set(client *server, const options *given, const glisk_material_desc *desc, glisk_error *error)
{
    client_call call = {"/v1/materials", "suffixes", desc->suffixes, desc->zip, desc->zip_size, NULL};
    uint8_t *zip = NULL;
    if (desc->folder) {
        glisk_bundle_desc folder = client_bundle_desc(given, desc->folder);
        call.body = zip = glisk_bundle_texture_set(&folder, &call.size, error);
    }
    size_t size;
    char *text = call.body ? client_send(server, &call, &size, error) : NULL;
    cJSON *answer = text ? cJSON_Parse(text) : NULL;
    if (text && !answer)
        fail_answer(error);
    free(text);
    free(zip);
    return answer;
}

/* The field STEM_map is the file STEM.dds. A server may not choose any other kind of name. */
static bool name_map(const char *field, glisk_material_map *map)
{
    size_t length = strlen(field), stem = length - strlen("_map");
    if (length >= sizeof map->field || length <= strlen("_map") || strcmp(field + stem, "_map") != 0 ||
        strspn(field, "abcdefghijklmnopqrstuvwxyz_") != length)
        return false;
    snprintf(map->field, sizeof map->field, "%s", field);
    snprintf(map->name, sizeof map->name, "%.*s.dds", (int)stem, field);
    return true;
}

static bool download(client *server, const glisk_asset_id *id, glisk_material_map *map, glisk_error *error)
{
    char path[sizeof "/v1/assets/" + sizeof id->text];
    snprintf(path, sizeof path, "/v1/assets/%s", id->text);
    map->bytes = (uint8_t *)client_send(server, &(client_call){.path = path}, &map->size, error);
    return map->bytes && (strcmp(glisk_asset_id_of(map->bytes, map->size).text, id->text) == 0 ||
                          glisk_error_set(error, GLISK_ERROR_IO, NULL, "%s arrived damaged", id->text));
}

/* Turns each id in `fields` into a file's name. */
static bool fetch_maps(client *server, cJSON *fields, glisk_material *material, glisk_error *error)
{
    cJSON *occlusion = cJSON_GetObjectItemCaseSensitive(fields, "occlusion_map");
    const cJSON *packed = cJSON_GetObjectItemCaseSensitive(fields, "metallic_roughness_map");
    if (cJSON_IsString(occlusion) && cJSON_Compare(occlusion, packed, true))
        cJSON_SetValuestring(occlusion, "metallic_roughness.dds");
    for (cJSON *field = fields->child; field; field = field->next) {
        glisk_asset_id id;
        if (!cJSON_IsString(field) || !glisk_asset_id_parse(field->valuestring, &id, error))
            continue;
        if (material->map_count == GLISK_MAX_MATERIAL_MAPS)
            return fail_answer(error);
        glisk_material_map *map = &material->maps[material->map_count++];
        if (!name_map(field->string, map))
            return fail_answer(error);
        if (!download(server, &id, map, error))
            return false;
        cJSON_SetValuestring(field, map->name);
    }
    return true;
}

bool material_fetch(const options *given, const glisk_material_desc *desc, glisk_material *material, glisk_error *error)
{
    client *server = client_open(given, error);
    cJSON *answer = server ? post_set(server, given, desc, error) : NULL;
    cJSON *fields = cJSON_GetObjectItemCaseSensitive(answer, "material");
    bool ok = answer && (cJSON_IsObject(fields) ? fetch_maps(server, fields, material, error) : fail_answer(error));
    if (ok) {
        material->settings = cJSON_PrintUnformatted(fields);
        material->warnings = cJSON_PrintUnformatted(cJSON_GetObjectItemCaseSensitive(answer, "warnings"));
    }
    cJSON_Delete(answer);
    client_close(&server);
    return ok;
}
