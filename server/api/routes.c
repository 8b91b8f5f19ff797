#include "api/api.h"

const http_route API_ROUTES[] = {
    {"POST", "/v1/render", ROUTE_WORK, api_render}, {"GET", "/v1/info", ROUTE_READ, api_info},
    {"GET", "/v1/schema", ROUTE_READ, api_schema},  {"GET", "/healthz", ROUTE_OPEN, api_health},
    {"GET", "/readyz", ROUTE_OPEN, api_readiness},  {0}, /* the end */
};
