/* Faults of `base` that would fail every point, and so refuse the sweep. A base need not be a valid request by itself,
 * since the points may complete it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "assets/store/store_missing.h"
#include "sweep/plan.h"

enum { POINTS_TRIED = 8 };

static bool lies_within(const char *pointer, const char *outer)
{
    size_t length = strlen(outer);
    return strncmp(pointer, outer, length) == 0 && (!pointer[length] || pointer[length] == '/');
}

static bool overlaps(const char *swept, const char *pointer)
{
    return lies_within(swept, pointer) || lies_within(pointer, swept);
}

static bool ends_with(const char *swept, const char *end)
{
    return strcmp(strrchr(swept, '/'), end) == 0;
}

static bool any_pointer(const glisk_sweep *sweep, bool (*matches)(const char *swept, const char *text),
                        const char *text)
{
    const source_set *set;
    for (size_t nth = 0; (set = sources_set(sweep, nth)); nth++)
        for (size_t i = 0; i < set->count; i++)
            if (matches(set->sources[i].at.key, text))
                return true;
    return false;
}

static glisk_request *parse_base(const glisk_sweep *sweep, glisk_error *error)
{
    char *text = cJSON_PrintUnformatted(sweep->base.value);
    if (!text)
        json_fail_memory(error);
    return point_parse(sweep, text, error);
}

static bool point_shares_fault(const glisk_sweep *sweep, uint64_t index, const glisk_error *fault)
{
    glisk_error error = {0};
    glisk_request *request = point_parse(sweep, glisk_sweep_request(sweep, index, &error), &error);
    bool same = !request && strcmp(error.pointer, fault->pointer) == 0 && strcmp(error.detail, fault->detail) == 0;
    glisk_request_destroy(&request);
    return same;
}

static void point_into_base(glisk_error *error)
{
    glisk_error inner = *error;
    char pointer[sizeof inner.pointer + sizeof "/base"];
    (void)snprintf(pointer, sizeof pointer, "/base%s", inner.pointer);
    glisk_error_set(error, inner.code, pointer, "%s", inner.detail);
    memcpy(error->missing, inner.missing, sizeof inner.missing);
}

bool base_check(const glisk_sweep *sweep, glisk_error *error)
{
    glisk_error fault = {0};
    glisk_request *request = parse_base(sweep, &fault);
    bool mended = request || any_pointer(sweep, overlaps, fault.pointer);
    glisk_request_destroy(&request);
    /* One field can mend another, as a new material does an object that names it. */
    uint64_t tries = sweep->total < POINTS_TRIED ? sweep->total : POINTS_TRIED;
    for (uint64_t i = 0; !mended && i < tries; i++)
        mended = !point_shares_fault(sweep, i ? (sweep->total - 1) * i / (tries - 1) : 0, &fault);
    if (mended)
        return true;
    *error = fault;
    point_into_base(error);
    return false;
}

typedef struct {
    const glisk_sweep *sweep;
    const char *data_dir, *library;
    bool trusted;
    bool chooses_materials; /* so some points may do without a material's files */
    glisk_error *error;
} asset_search;

static bool look_for_asset(const asset_ref *asset, asset_kind kind, void *context)
{
    (void)kind;
    const asset_search *search = context;
    bool optional = search->chooses_materials && reference_kind_of(asset->reference) == REFERENCE_PATH &&
                    lies_within(asset->pointer, "/scene/materials");
    return optional || any_pointer(search->sweep, overlaps, asset->pointer) ||
           missing_note_asset(search->data_dir, search->library, search->trusted, asset, search->error);
}

static bool has_assets(const glisk_sweep *sweep, const char *data_dir, const char *library, bool trusted,
                       glisk_error *error)
{
    glisk_request *request = parse_base(sweep, error);
    if (!request)
        request = point_parse(sweep, glisk_sweep_request(sweep, 0, error), error);
    *error = (glisk_error){0};
    asset_search search = {sweep, data_dir, library, trusted, any_pointer(sweep, ends_with, "/material"), error};
    if (request)
        request_each_asset(request, look_for_asset, &search);
    glisk_request_destroy(&request);
    if (error->code != GLISK_OK)
        point_into_base(error);
    if (sweep->settings.compare_image)
        missing_note_asset(data_dir, library, trusted,
                           &(asset_ref){.reference = sweep->settings.compare_image, .pointer = "/compare"}, error);
    return error->code == GLISK_OK;
}

bool glisk_sweep_has_assets(const glisk_sweep *sweep, const char *data_dir, const char *library, glisk_error *error)
{
    return has_assets(sweep, data_dir, library, false, error);
}

bool glisk_sweep_has_local_assets(const glisk_sweep *sweep, const char *data_dir, const char *folder,
                                  glisk_error *error)
{
    return has_assets(sweep, data_dir, folder, true, error);
}
