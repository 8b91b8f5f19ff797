#include "base/memory.h"

#include <ctype.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    uint64_t mapped, resident, data;
} usage;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Leaves `line` empty if the file cannot be read. */
static void read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, size, file))
        *line = '\0';
    if (file)
        (void)fclose(file);
}

/* In a container the group's own folder is often mounted as the top, so one that is absent is no fault. */
static uint64_t limit_from(const char *top, char *group, const char *name)
{
    uint64_t limit = UINT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX], text[32] = "";
        if (snprintf(path, sizeof path, "%s%s/%s", top, group, name) < (int)sizeof path)
            read_line(path, text, sizeof text);
        if (isdigit((unsigned char)*text))
            limit = least(limit, strtoull(text, NULL, 10));
    }
    return limit;
}

uint64_t memory_cgroup_limit(const char *membership, const char *mount)
{
    uint64_t limit = UINT64_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return limit;
    char line[PATH_MAX], first_version[PATH_MAX];
    (void)snprintf(first_version, sizeof first_version, "%s/memory", mount);
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        char *controller = strstr(line, ":memory:");
        if (strncmp(line, "0::", strlen("0::")) == 0)
            limit = least(limit, limit_from(mount, line + strlen("0::"), "memory.max"));
        else if (controller)
            limit = least(limit, limit_from(first_version, controller + strlen(":memory:"), "memory.limit_in_bytes"));
    }
    (void)fclose(file);
    return limit;
}

static uint64_t resource_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

uint64_t glisk_memory_available(void)
{
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return least(least(physical, memory_cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup")),
                 least(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)));
}

static usage usage_now(void)
{
    char line[160], *at = line;
    read_line("/proc/self/statm", line, sizeof line);
    uint64_t fields[6];
    for (size_t i = 0; i < 6; i++)
        fields[i] = strtoull(at, &at, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    return (usage){.mapped = fields[0], .resident = fields[1], .data = fields[5]};
}

void glisk_memory_confine(uint64_t bytes)
{
    usage now = usage_now();
    uint64_t most = least(now.data + bytes - least(now.resident, bytes), resource_limit(RLIMIT_DATA));
    setrlimit(RLIMIT_DATA, &(struct rlimit){most, most});
}

uint64_t glisk_memory_resident(void)
{
    return usage_now().resident;
}

bool memory_has_room(uint64_t bytes)
{
    uint64_t most_data = resource_limit(RLIMIT_DATA), most_mapped = resource_limit(RLIMIT_AS);
    usage now = usage_now();
    uint64_t room = least(most_data - least(now.data, most_data), most_mapped - least(now.mapped, most_mapped));
    /* The heap's holes count as used, but malloc fills them first. Adding them up is slow, so it comes second. */
    return bytes <= room || bytes - room <= mallinfo2().fordblks;
}
