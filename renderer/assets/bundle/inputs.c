#include "assets/bundle/inputs.h"

#include <unistd.h>

#include "assets/bundle/bundle.h"
#include "assets/store/library.h"
#include "base/list.h"
#include "request/json.h"

typedef struct {
    glisk_inputs *inputs;
    glisk_bundle_desc files;
    const asset_ref *parent; /* the model or material file that is being read */
    glisk_error *error;
    bool failed;
} search;

bool glisk_inputs_add(glisk_inputs *inputs, const char *name, const struct stat *status, glisk_error *error)
{
    if (!S_ISREG(status->st_mode) || glisk_inputs_find(inputs, status))
        return true;
    glisk_input input = {strdup(name), status->st_dev, status->st_ino};
    if (input.name && LIST_APPEND(inputs->files, inputs->count, input))
        return true;
    free(input.name);
    return json_fail_memory(error);
}

const char *glisk_inputs_find(const glisk_inputs *inputs, const struct stat *status)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->files[i].inode == status->st_ino && inputs->files[i].device == status->st_dev)
            return inputs->files[i].name;
    return NULL;
}

void glisk_inputs_release(glisk_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->files[i].name);
    free(inputs->files);
    *inputs = (glisk_inputs){0};
}

static int open_file(const search *state, const asset_ref *asset)
{
    glisk_error ignored;
    glisk_asset_id id;
    reference_kind form = reference_kind_of(asset->reference);
    if (form == REFERENCE_PATH)
        return library_open(state->files.folder, true, asset, &ignored);
    bool stored = form == REFERENCE_STORED && glisk_asset_id_parse(asset->reference, &id, &ignored);
    return stored ? glisk_store_open(state->inputs->data_dir, &id, &ignored) : -1;
}

static bool add_file(search *state, const asset_ref *asset)
{
    int file = open_file(state, asset);
    if (file < 0)
        return true;
    struct stat status;
    if (fstat(file, &status) == 0 && !glisk_inputs_add(state->inputs, asset->reference, &status, state->error))
        state->failed = true;
    close(file);
    return !state->failed;
}

static bool add_side_file(void *context, const char *path, glisk_error *cause)
{
    search *state = context;
    char *reference = asset_source_resolve(state->parent, path, cause);
    bool ok = !reference || add_file(state, &(asset_ref){reference, state->parent->pointer});
    free(reference);
    return ok;
}

static bool add_map(const asset_ref *map, asset_kind kind, void *context)
{
    (void)kind;
    return add_side_file(context, map->reference, &(glisk_error){0});
}

static void add_named_files(search *state, const asset_ref *asset, asset_kind kind)
{
    const glisk_limits *limits = &state->files.limits;
    glisk_error ignored;
    asset_bytes file;
    if (!bundle_file_read(&state->files, asset->reference, asset, &file, &ignored))
        return;
    state->parent = asset;
    if (kind == ASSET_MODEL) {
        bundle_model_list(&state->files, asset, &file, add_side_file, state, &ignored);
    } else {
        glisk_request *parsed = request_parse_material((const char *)file.bytes, file.size, limits, &ignored);
        if (parsed)
            request_each_asset(parsed, add_map, state);
        glisk_request_destroy(&parsed);
    }
    free(file.bytes);
}

static bool add_asset(const asset_ref *asset, asset_kind kind, void *context)
{
    search *state = context;
    bool names_files =
        (kind == ASSET_MODEL || kind == ASSET_MATERIAL) && reference_kind_of(asset->reference) == REFERENCE_PATH;
    if (!names_files)
        return add_file(state, asset);
    /* A model that thousands of objects share is read once. */
    size_t before = state->inputs->count;
    if (!add_file(state, asset))
        return false;
    bool seen = false;
    for (size_t i = 0; !seen && i < before; i++)
        seen = strcmp(state->inputs->files[i].name, asset->reference) == 0;
    if (!seen)
        add_named_files(state, asset, kind);
    return !state->failed;
}

static search begin(glisk_inputs *inputs, const char *folder, const glisk_limits *limits, glisk_error *error)
{
    return (search){inputs, {.folder = folder, .any_folder = true, .limits = *limits}, .error = error};
}

bool inputs_add_asset(glisk_inputs *inputs, const char *folder, const asset_ref *asset, asset_kind kind,
                      const glisk_limits *limits, glisk_error *error)
{
    search state = begin(inputs, folder, limits, error);
    return add_asset(asset, kind, &state);
}

bool glisk_inputs_add_request(glisk_inputs *inputs, const char *folder, const char *json, size_t size,
                              const glisk_limits *limits, glisk_error *error)
{
    search state = begin(inputs, folder, limits, error);
    glisk_request *request = glisk_request_parse(json, size, limits, &(glisk_error){0});
    bool ok = !request || request_each_asset(request, add_asset, &state);
    glisk_request_destroy(&request);
    return ok;
}
