/* How much host memory there is, and keeping this process within a part of it. */
#ifndef GLISK_MEMORY_H
#define GLISK_MEMORY_H

#include <stdint.h>

/* The least of the physical memory, RLIMIT_AS, RLIMIT_DATA and the limits of the cgroups that this process is in. */
uint64_t glisk_memory_available(void);

/* Has allocations fail that would take this process past `bytes` of resident memory. It lowers RLIMIT_DATA, so call it
 * once the driver has started its threads, whose unused stacks would otherwise count. */
void glisk_memory_confine(uint64_t bytes);

uint64_t glisk_memory_resident(void);

#endif
