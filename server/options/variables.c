#include "options/variables.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "common/log.h"

/* Kubernetes's links to services whose names begin with glisk; deploy/compose.cpu.yaml's variable; the tests' two. */
static const char *const OF_OTHERS[] = {"*_SERVICE_HOST",       "*_SERVICE_PORT*", "*_PORT_[0-9]*_*P*",
                                        "GLISK_PUBLISHED_PORT", "GLISK_BINARY",    "GLISK_UPDATE_DOCS"};

bool variable_is_service_link(const char *value)
{
    return fnmatch("tcp://*", value, 0) == 0 || fnmatch("udp://*", value, 0) == 0 || fnmatch("sctp://*", value, 0) == 0;
}

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

void variables_warn_of_unknown(const char *const *known, size_t count)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || strncasecmp(*entry, "GLISK_", strlen("GLISK_")) != 0 || variable_is_service_link(equals + 1))
            continue;
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)(equals - *entry), *entry);
        if (matches_any(name, known, count) || matches_any(name, OF_OTHERS, sizeof OF_OTHERS / sizeof *OF_OTHERS))
            continue;
        suggestion search = {.typed = name};
        for (size_t i = 0; i < count; i++)
            suggestion_offer(&search, known[i]);
        log_line("warning: the variable %s is unknown and has no effect; the nearest is %s", name, search.nearest);
    }
}
