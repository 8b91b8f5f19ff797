#include "client/supply.h"

#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/log.h"

/* Replicas that do not share a store would ask for the same files without end. */
enum { MAX_UPLOADS_OF_ONE = 3 };

/* The path for the id at the start of `text`, or NULL. */
static const char *path_at(const glisk_bundle *bundle, const char *text, glisk_asset_id *id)
{
    size_t length = strnlen(text, sizeof id->text - 1);
    *id = (glisk_asset_id){0};
    memcpy(id->text, text, length);
    return glisk_bundle_path(bundle, id);
}

static void put_path(const char *path, bool as_json, FILE *out)
{
    for (; *path; path++) {
        if (as_json && (*path == '"' || *path == '\\')) /* a request's path holds no control character */
            fputc('\\', out);
        fputc(*path, out);
    }
}

char *supply_restore_paths(const glisk_bundle *bundle, const char *text, bool as_json, size_t *size)
{
    char *copy = NULL;
    FILE *out = open_memstream(&copy, size);
    if (!out)
        return NULL;
    for (const char *found = text; (found = strstr(found, "sha256:")); found++) {
        glisk_asset_id id;
        const char *path = path_at(bundle, found, &id);
        if (!path)
            continue;
        fwrite(text, 1, (size_t)(found - text), out);
        put_path(path, as_json, out);
        text = found + strlen(id.text);
    }
    bool ok = fputs(text, out) >= 0 && !ferror(out);
    if (fclose(out) == 0 && ok)
        return copy;
    free(copy);
    return NULL;
}

static bool count_upload(supplier *remote, const glisk_asset_id *id, glisk_error *error)
{
    digest key = digest_of(id->text, strlen(id->text));
    size_t times = 0;
    digest_map_find(&remote->uploads, &key, &times);
    if (!digest_map_put(&remote->uploads, &key, ++times))
        return fail_memory(error);
    return times <= MAX_UPLOADS_OF_ONE ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL,
                           "the server still lacks %s after it was uploaded; do its replicas share --data-dir?",
                           id->text);
}

static bool upload(supplier *remote, const glisk_asset_id *id, glisk_error *error)
{
    client_call call = {.path = "/v1/assets", .parameter = "sha256", .argument = strchr(id->text, ':') + 1};
    uint8_t *bytes = glisk_bundle_read(remote->bundle, id, &call.size, error);
    if (!bytes)
        return false;
    call.body = bytes;
    size_t size;
    char *answer = client_send(remote->server, &call, &size, error);
    bool ok = answer || glisk_error_set(error, error->code, NULL, "cannot upload %s: %s", id->text, error->detail);
    free(answer);
    free(bytes);
    return ok;
}

/* Whether it is worth asking again. If not, `error` says why. */
static bool supply_missing(supplier *remote, glisk_error *error)
{
    if (error->code != GLISK_ERROR_MISSING)
        return false;
    char missing[sizeof error->missing], *rest;
    memcpy(missing, error->missing, sizeof missing);
    bool supplied = false;
    for (const char *name = strtok_r(missing, "\n", &rest); name; name = strtok_r(NULL, "\n", &rest)) {
        glisk_asset_id id;
        if (!path_at(remote->bundle, name, &id))
            continue;
        if (!count_upload(remote, &id, error) || !upload(remote, &id, error))
            return false;
        supplied = true;
    }
    return supplied;
}

char *supply_send(supplier *remote, const client_call *call, size_t *size, glisk_error *error)
{
    char *answer = client_send(remote->server, call, size, error);
    while (!answer && supply_missing(remote, error))
        answer = client_send(remote->server, call, size, error);
    if (!answer) {
        char *detail = supply_restore_paths(remote->bundle, error->detail, false, size);
        snprintf(error->detail, sizeof error->detail, "%s", detail ? detail : "out of memory");
        free(detail);
    }
    return answer;
}

bool supply_everything(supplier *remote, glisk_error *error)
{
    const glisk_asset_id *id;
    for (size_t i = 0; (id = glisk_bundle_id(remote->bundle, i)); i++) {
        char path[sizeof "/v1/assets/" + sizeof id->text];
        snprintf(path, sizeof path, "/v1/assets/%s", id->text);
        bool there;
        if (!client_has(remote->server, path, &there, error) || (!there && !upload(remote, id, error)))
            return false;
    }
    return true;
}

void supply_warn_of_absent(const glisk_bundle *bundle)
{
    const char *absent;
    for (size_t i = 0; (absent = glisk_bundle_absent(bundle, i)); i++)
        log_line("warning: \"%s\" is not here, so it was left to the server's library", absent);
}

void supply_end(supplier *remote)
{
    client_close(&remote->server);
    digest_map_release(&remote->uploads);
}
