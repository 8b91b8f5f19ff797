#include "glisk/limits.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "glisk/memory.h"

#define LIMIT(member) #member, offsetof(glisk_limits, member)

static const struct {
    const char *name;
    size_t offset;
    uint64_t initial, least;
    const char *help;
} rows[] = {
    {LIMIT(body_bytes), 192ULL << 20, 1, "bytes of JSON in a request"},
    {LIMIT(json_values), 8000000, 1, "JSON values in a request"},
    {LIMIT(pixels), 4096ULL * 2304, 1, "output width times height"},
    {LIMIT(samples), 4096, 1, "output.samples"},
    {LIMIT(repeat), 1000, 1, "output.repeat"},
    {LIMIT(triangles), 50000000, 1, "triangles as drawn in one view, every instance counted"},
    {LIMIT(lights), 65536, 0, "named lights in a scene, and those of its models"},
    {LIMIT(shadowed_lights), 1024, 0, "lights that cast shadows"},
    {LIMIT(points), 2000000, 0, "positions in all lights of type points"},
    {LIMIT(probes), 64, 0, "probes in a scene"},
    {LIMIT(screens), 32, 0, "screens in a scene"},
    {LIMIT(asset_bytes), 1ULL << 30, 1, "bytes in one asset file"},
    {LIMIT(image_pixels), 16384ULL * 8192, 1, "pixels in one decoded image"},
    {LIMIT(cache_bytes), 1ULL << 30, 0, "bytes that a renderer keeps between requests"},
    {LIMIT(gpu_cache_percent), 50, 0, "percent of a GPU's free memory that a renderer keeps there between requests"},
    {LIMIT(store_bytes), 10ULL << 30, 0, "bytes in the asset store, among all who share it"},
    {LIMIT(sweep_points), 10000000, 1, "points that one sweep renders"},
    {LIMIT(memory_bytes), 0, 256 << 20, "bytes of memory for the daemon and its workers; 90% of what there is"},
    {LIMIT(connections), 1024, 1, "open connections; one more displaces an idle or slow one"},
    {LIMIT(client_seconds), 30, 1, "seconds for a client to send a header, or the next piece of a body"},
};

enum { LIMIT_COUNT = sizeof rows / sizeof *rows };

static void store(glisk_limits *limits, size_t index, uint64_t value)
{
    memcpy((char *)limits + rows[index].offset, &value, sizeof value);
}

glisk_limits glisk_limits_default(void)
{
    glisk_limits limits = {0};
    for (size_t i = 0; i < LIMIT_COUNT; i++)
        store(&limits, i, rows[i].initial);
    /* The rest is for what no request accounts for: code, stacks, and the buffers of connections. */
    limits.memory_bytes = glisk_memory_available() / 10 * 9;
    return limits;
}

static bool set_value(glisk_limits *limits, size_t index, const char *text, glisk_error *error)
{
    /* Far from the top of uint64_t, so that sums and small multiples of a limit cannot wrap. */
    const unsigned long long most = 1ULL << 53;
    char *end = NULL;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < rows[index].least || value > most)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL,
                               "the limit %s must be a whole number from %llu to %llu, not \"%.100s\"",
                               rows[index].name, (unsigned long long)rows[index].least, most, text);
    store(limits, index, value);
    return true;
}

bool glisk_limits_set(glisk_limits *limits, const char *assignment, glisk_error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "a limit is set as NAME=VALUE, not \"%.100s\"",
                               assignment);
    char name[100];
    (void)snprintf(name, sizeof name, "%.*s", (int)(equals - assignment), assignment);
    suggestion search = {.typed = name};
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        if (strcmp(name, rows[i].name) == 0)
            return set_value(limits, i, equals + 1, error);
        suggestion_offer(&search, rows[i].name);
    }
    return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "unknown limit \"%s\"; did you mean \"%s\"?", name,
                           search.nearest);
}

bool glisk_limits_get(const glisk_limits *limits, size_t index, glisk_limit *limit)
{
    if (index >= LIMIT_COUNT)
        return false;
    *limit = (glisk_limit){.name = rows[index].name, .help = rows[index].help};
    memcpy(&limit->value, (const char *)limits + rows[index].offset, sizeof limit->value);
    return true;
}
