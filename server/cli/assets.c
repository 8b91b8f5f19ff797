/* `glisk assets list` and `glisk assets prune`. Both are safe beside running daemons. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "common/error.h"
#include "common/log.h"
#include "glisk/store.h"

typedef struct {
    glisk_stored_asset *assets;
    size_t count;
} inventory;

/* A bare number is refused: 30 meant as days and taken as seconds would empty the store. */
static bool parse_age(const char *text, double *seconds)
{
    static const char UNITS[] = "smhd";
    static const double SECONDS[] = {1, 60, 3600, 86400};
    char *end;
    double count = (double)strtoull(text, &end, 10);
    const char *unit = *end && !end[1] ? strchr(UNITS, *end) : NULL;
    if (!isdigit((unsigned char)*text) || !unit)
        return false;
    *seconds = count * SECONDS[unit - UNITS];
    return count > 0;
}

static const char *usage_fault(const options *given, bool pruning, double *age)
{
    size_t ids = given->operands.count - 1;
    if (!pruning && strcmp(given->operands.items[0], "list") != 0)
        return "the choice is `glisk assets list` or `glisk assets prune`";
    if (!given->data_dir)
        return "name the store with --data-dir DIR";
    if (given->unused_for && !parse_age(given->unused_for, age))
        return "--unused-for takes a whole number above 0 and its unit, such as 90m, 12h or 30d";
    if (given->all && (ids || given->unused_for))
        return "--all goes with neither ids nor --unused-for";
    if (pruning && !ids && !given->unused_for && !given->all)
        return "nothing was removed: say what to prune, with ids, --unused-for AGE or --all";
    glisk_asset_id id;
    glisk_error error;
    for (size_t i = 1; i <= ids; i++)
        if (!glisk_asset_id_parse(given->operands.items[i], &id, &error))
            return "an asset is named by its whole id, sha256: and 64 hexadecimal digits";
    return NULL;
}

static int compare_id(const void *id, const void *asset)
{
    return strcmp(((const glisk_asset_id *)id)->text, ((const glisk_stored_asset *)asset)->id.text);
}

/* Marks the assets that are named. Returns whether all of them are there. */
static bool mark_named(const text_list *operands, const inventory *stock, bool *named)
{
    bool all_found = true;
    for (size_t i = 1; i < operands->count; i++) {
        glisk_asset_id id;
        glisk_error error;
        glisk_asset_id_parse(operands->items[i], &id, &error);
        const glisk_stored_asset *found =
            stock->count ? bsearch(&id, stock->assets, stock->count, sizeof *found, compare_id) : NULL;
        if (found)
            named[found - stock->assets] = true;
        else
            log_line("%s is not in the store", id.text);
        all_found = all_found && found;
    }
    return all_found;
}

static void print_asset(const glisk_stored_asset *asset)
{
    char when[32] = "";
    struct tm parts;
    if (gmtime_r(&asset->last_used, &parts))
        strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", &parts);
    printf("%s %12" PRIu64 " %s\n", asset->id.text, asset->size, when);
}

static bool go_through(const options *given, const inventory *stock, const bool *named, bool pruning, double age,
                       glisk_error *error)
{
    size_t count = 0;
    uint64_t bytes = 0;
    time_t now = time(NULL);
    for (size_t i = 0; i < stock->count; i++) {
        const glisk_stored_asset *asset = &stock->assets[i];
        bool chosen = (given->operands.count == 1 || named[i]) && (!age || difftime(now, asset->last_used) >= age);
        if (chosen && pruning && !given->dry_run && !glisk_store_remove(given->data_dir, asset, &chosen, error))
            return false;
        if (!chosen)
            continue;
        print_asset(asset);
        count++;
        bytes += asset->size;
    }
    fflush(stdout);
    log_line("%s %zu of %zu assets in %s, %" PRIu64 " bytes",
             !pruning         ? "listed"
             : given->dry_run ? "would remove"
                              : "removed",
             count, stock->count, given->data_dir, bytes);
    return true;
}

int command_assets(const options *given)
{
    bool pruning = strcmp(given->operands.items[0], "prune") == 0;
    double age = 0;
    const char *fault = usage_fault(given, pruning, &age);
    if (fault)
        return status_of_usage("assets", fault);
    glisk_error error = {0};
    inventory stock = {0};
    bool ok = given->data_dir == given->default_data_dir || access(given->data_dir, F_OK) == 0 ||
              glisk_error_set(&error, GLISK_ERROR_IO, NULL, "cannot use --data-dir %s: %m", given->data_dir);
    ok = ok && glisk_store_list(given->data_dir, &stock.assets, &stock.count, &error) &&
         (!pruning || given->dry_run || glisk_store_check(given->data_dir, &error));
    bool *named = allocated(calloc(stock.count + 1, sizeof *named), &error);
    bool all_found = ok && named && mark_named(&given->operands, &stock, named);
    ok = ok && named && go_through(given, &stock, named, pruning, age, &error);
    free(named);
    free(stock.assets);
    if (!ok)
        log_error(NULL, &error);
    return ok && all_found ? STATUS_DONE : STATUS_FAILED;
}
