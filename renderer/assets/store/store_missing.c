/* Lists a request's absent assets all at once, where a renderer stops at the first. */
#include "assets/store/store_missing.h"

#include <string.h>
#include <unistd.h>

#include "assets/store/library.h"
#include "glisk/store.h"

typedef struct {
    const char *folder; /* the library or the data directory */
    glisk_error *error;
    bool trusted; /* paths may leave the library */
} search;

static bool is_listed(const glisk_error *error, const char *reference)
{
    size_t length = strlen(reference);
    for (const char *line = error->missing, *end; (end = strchr(line, '\n')); line = end + 1)
        if ((size_t)(end - line) == length && memcmp(line, reference, length) == 0)
            return true;
    return false;
}

/* Takes the outcome of opening an asset. Other faults are the renderer's to report. False once the list is full. */
static bool note(glisk_error *error, const asset_ref *asset, int file, const glisk_error *cause)
{
    if (file >= 0)
        close(file);
    if (file >= 0 || cause->code != GLISK_ERROR_MISSING)
        return true;
    if (error->code != GLISK_ERROR_MISSING)
        glisk_error_set(error, GLISK_ERROR_MISSING, asset->pointer, "%s", cause->detail);
    size_t used = strlen(error->missing), added = strlen(cause->missing);
    if (used + added >= sizeof error->missing)
        return false;
    memcpy(error->missing + used, cause->missing, added + 1);
    return true;
}

static bool look_in_store(const asset_ref *asset, asset_kind kind, void *context)
{
    (void)kind;
    const search *state = context;
    glisk_error cause;
    glisk_asset_id id;
    if (reference_kind_of(asset->reference) != REFERENCE_STORED ||
        !glisk_asset_id_parse(asset->reference, &id, &cause) || is_listed(state->error, id.text))
        return true;
    return note(state->error, asset, glisk_store_open_verified(state->folder, &id, GLISK_VERIFY_IF_CHANGED, &cause),
                &cause);
}

static bool look_in_library(const asset_ref *asset, asset_kind kind, void *context)
{
    (void)kind;
    const search *state = context;
    glisk_error cause;
    if (reference_kind_of(asset->reference) != REFERENCE_PATH || is_listed(state->error, asset->reference))
        return true;
    return note(state->error, asset, library_open(state->folder, state->trusted, asset, &cause), &cause);
}

bool missing_note_asset(const char *data_dir, const char *library, bool trusted, const asset_ref *asset,
                        glisk_error *error)
{
    return look_in_store(asset, ASSET_IMAGE, &(search){data_dir, error, false}) &&
           look_in_library(asset, ASSET_IMAGE, &(search){library, error, trusted});
}

bool glisk_store_has_assets(const char *data_dir, const glisk_request *request, glisk_error *error)
{
    *error = (glisk_error){0};
    request_each_asset(request, look_in_store, &(search){data_dir, error, false});
    return error->code == GLISK_OK;
}

void glisk_library_add_missing(const char *library, const glisk_request *request, glisk_error *error)
{
    if (request && error->code == GLISK_ERROR_MISSING)
        request_each_asset(request, look_in_library, &(search){library, error, false});
}
