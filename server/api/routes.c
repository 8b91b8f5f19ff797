#include "api/api.h"

const http_route API_ROUTES[] = {
    {"POST", "/v1/render", ROUTE_WORK, .handle = api_render},
    {"POST", "/v1/sweep", ROUTE_WORK, .handle = api_sweep},
    {"POST", "/v1/bake", ROUTE_WORK, .handle = api_bake},
    {"POST", "/v1/inspect", ROUTE_WORK, .handle = api_inspect},
    {"POST", "/v1/materials", ROUTE_WORK, .handle = api_materials, .takes_file = true},
    {"POST", "/v1/assets", ROUTE_WORK, .handle = api_upload, .takes_file = true, .stream = &API_UPLOAD_STREAM},
    {"GET", "/v1/assets/*", ROUTE_READ, .handle = api_download},
    {"GET", "/v1/info", ROUTE_READ, .handle = api_info},
    {"GET", "/v1/schema", ROUTE_READ, .handle = api_schema},
    {"GET", "/v1/openapi.json", ROUTE_READ, .handle = api_openapi},
    {"GET", "/healthz", ROUTE_OPEN, .handle = api_health, .is_probe = true},
    {"GET", "/readyz", ROUTE_OPEN, .handle = api_readiness, .is_probe = true},
    {"GET", "/metrics", ROUTE_READ, .handle = api_metrics, .is_probe = true},
    {"GET", "/", ROUTE_READ, .handle = api_console, .without_token = api_ask_for_token},
    {0}, /* the end */
};
