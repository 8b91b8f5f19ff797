#ifndef GLISK_BASE_LITTLE_ENDIAN_H
#define GLISK_BASE_LITTLE_ENDIAN_H

#include <stdint.h>

/* The unsigned number in 1 to 4 bytes, the lowest first. */
static inline uint32_t little_endian(const uint8_t *bytes, int count)
{
    uint32_t value = 0;
    for (int i = 0; i < count; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

#endif
