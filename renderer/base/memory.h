#ifndef GLISK_BASE_MEMORY_H
#define GLISK_BASE_MEMORY_H

#include <stdbool.h>

#include "glisk/memory.h"

/* Whether RLIMIT_DATA and RLIMIT_AS leave room for so many bytes more. */
bool memory_has_room(uint64_t bytes);

/* The least memory limit of the groups named in `membership`, a file like /proc/self/cgroup, and of the groups above
 * them. `mount` is like /sys/fs/cgroup. UINT64_MAX if there is none. */
uint64_t memory_cgroup_limit(const char *membership, const char *mount);

#endif
