/* The types in which a decoded picture holds its samples. */
#ifndef GLISK_ASSETS_TEXELS_SAMPLE_H
#define GLISK_ASSETS_TEXELS_SAMPLE_H

#include <stddef.h>

typedef enum { SAMPLE_U8, SAMPLE_U16, SAMPLE_FLOAT } sample_type;

static inline size_t sample_size(sample_type type)
{
    return type == SAMPLE_U8 ? 1 : type == SAMPLE_U16 ? 2 : 4;
}

#endif
