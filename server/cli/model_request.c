#include "cli/model_request.h"

#include <cJSON.h>
#include <string.h>

#include "common/files.h"

/* `fit` stands a model of any size and origin on the floor, which lies a little lower so that a flat one shows. */
static const char *const REQUESTS[] = {
    [MODEL_ALONE] = "{\"scene\": {\"objects\": {\"model\": {\"shape\": \"model\"}}}}",
    [MODEL_AS_PRODUCT_SHOT] =
        "{\"scene\": {"
        "   \"camera\": {\"frame_by\": \"outline\", \"fov\": 25, \"margin\": 0.25},"
        "   \"objects\": {"
        "     \"model\": {\"shape\": \"model\", \"fit\": 1},"
        "     \"floor\": {\"shape\": \"plane\", \"size\": 20, \"position\": [0, -0.001, 0], \"catcher\": true}}},"
        " \"shading_environment\": {\"background\": \"#ffffff\"}}",
};

bool operand_is_model(const char *operand)
{
    static const char *const EXTENSIONS[] = {".gltf", ".glb", ".zip", ".obj", ".ply", ".stl"};
    for (size_t i = 0; i < sizeof EXTENSIONS / sizeof *EXTENSIONS; i++)
        if (file_has_extension(operand, EXTENSIONS[i]))
            return true;
    return strncasecmp(operand, "sha256:", strlen("sha256:")) == 0;
}

char *model_request(const char *asset, model_setting setting)
{
    cJSON *request = cJSON_Parse(REQUESTS[setting]);
    cJSON *objects = cJSON_GetObjectItem(cJSON_GetObjectItem(request, "scene"), "objects");
    bool named = cJSON_AddStringToObject(cJSON_GetObjectItem(objects, "model"), "asset", asset);
    char *text = named ? cJSON_PrintUnformatted(request) : NULL;
    cJSON_Delete(request);
    return text;
}
