/* POST /v1/assets and GET /v1/assets/ID. The bytes are only hashed, never decoded, so no worker is needed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/api.h"
#include "glisk/store.h"

/* `expected` is left empty when the client names no digest. */
static bool read_expected(const http_call *call, glisk_asset_id *expected, glisk_error *error)
{
    const char *digits = http_call_parameter(call, "sha256");
    *expected = (glisk_asset_id){0};
    return !digits || glisk_asset_id_parse(digits, expected, error);
}

static void begin_upload(void *user, http_call *call, http_reply *reply)
{
    const api *service = user;
    glisk_asset_id expected;
    glisk_error error;
    if (read_expected(call, &expected, &error))
        call->stream = glisk_upload_begin(service->given->data_dir, &service->limits, &error);
    if (!call->stream)
        http_reply_error(reply, &error);
}

static void add_to_upload(http_call *call, const char *bytes, size_t size, http_reply *reply)
{
    glisk_error error;
    if (!glisk_upload_add(call->stream, bytes, size, &error))
        http_reply_error(reply, &error);
}

static void end_upload(http_call *call)
{
    glisk_upload *upload = call->stream;
    glisk_upload_destroy(&upload);
}

const http_stream API_UPLOAD_STREAM = {begin_upload, add_to_upload, end_upload};

void api_upload(void *user, http_call *call, http_reply *reply)
{
    (void)user;
    glisk_asset_id expected, id;
    glisk_error error;
    if (!read_expected(call, &expected, &error) ||
        !glisk_upload_finish(call->stream, *expected.text ? &expected : NULL, &id, &error)) {
        http_reply_error(reply, &error);
        return;
    }
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", id.text);
    http_reply_json(reply, json);
}

static void reply_with_asset(http_reply *reply, const glisk_asset_id *id, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0) {
        http_reply_problem(reply, 500, "%s cannot be read: %m", id->text);
        close(file);
        return;
    }
    char tag[sizeof id->text + 2];
    snprintf(tag, sizeof tag, "\"%s\"", id->text);
    /* Whatever was uploaded, a browser must not run it as a page of this origin. */
    http_reply_file(reply, "application/octet-stream", file, (size_t)status.st_size);
    http_reply_header(reply, "ETag", tag);
}

void api_download(void *user, http_call *call, http_reply *reply)
{
    const api *service = user;
    glisk_asset_id id;
    glisk_error error;
    bool named = glisk_asset_id_parse(call->path_rest, &id, &error);
    int file = named ? glisk_store_open_verified(service->given->data_dir, &id, GLISK_VERIFY_ALWAYS, &error) : -1;
    if (file >= 0)
        reply_with_asset(reply, &id, file);
    else if (!named || error.code == GLISK_ERROR_MISSING)
        http_reply_problem(reply, 404, "%s", error.detail);
    else
        http_reply_error(reply, &error);
}
