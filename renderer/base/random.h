/* Seeded random numbers (SplitMix64: Steele, Lea and Flood 2014). Any value is a good state to start from. */
#ifndef GLISK_BASE_RANDOM_H
#define GLISK_BASE_RANDOM_H

#include <stdint.h>

#include "base/dvec3.h"

static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* Above 0 and below 1. */
static inline double random_unit(uint64_t *state)
{
    return ((double)(random_bits(state) >> 12) + 0.5) * 0x1p-52;
}

static inline dvec3 random_direction(uint64_t *state)
{
    double height = 2 * random_unit(state) - 1, turn = 2 * M_PI * random_unit(state),
           across = sqrt(1 - height * height);
    return (dvec3){{across * cos(turn), height, across * sin(turn)}};
}

/* Cosine-weighted about a unit normal. It needs no tangents, whose choice rounding could flip. */
static inline dvec3 random_cosine_direction(uint64_t *state, dvec3 normal)
{
    return dvec3_unit(dvec3_add(normal, random_direction(state)));
}

#endif
