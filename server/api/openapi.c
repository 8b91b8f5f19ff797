/* GET /v1/openapi.json: the two files beside this one, completed with the version and the schema of a request. */
#include <stdlib.h>

#include "api/api.h"
#include "common/embed.h"

EMBED(openapi_text, "api/openapi.json");
EMBED(components_text, "api/openapi_components.json");

void api_openapi(void *user, http_call *call, http_reply *reply)
{
    (void)user, (void)call;
    cJSON *document = cJSON_Parse(openapi_text);
    cJSON *components = cJSON_Parse(components_text);
    if (!cJSON_AddItemToObjectCS(document, "components", components))
        cJSON_Delete(components);
    cJSON *schemas = cJSON_GetObjectItem(cJSON_GetObjectItem(document, "components"), "schemas");
    char *request = glisk_request_schema();
    if (request)
        cJSON_Minify(request);
    bool whole = request && cJSON_AddRawToObject(schemas, "Request", request) &&
                 cJSON_AddStringToObject(cJSON_GetObjectItem(document, "info"), "version", GLISK_VERSION);
    if (whole)
        http_reply_text(reply, "application/json", cJSON_PrintUnformatted(document));
    else
        http_reply_problem(reply, 500, "out of memory for the document");
    free(request);
    cJSON_Delete(document);
}
