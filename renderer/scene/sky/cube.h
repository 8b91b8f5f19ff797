/* Cube maps of the sky. A call that returns false ran out of memory; the caller still frees `out->rgb`. */
#ifndef GLISK_SCENE_SKY_CUBE_H
#define GLISK_SCENE_SKY_CUBE_H

#include "base/dvec3.h"
#include "scene/sky/sky.h"

/* A place on a face; s and t run from 0 to 1. */
typedef struct {
    int face;
    double s, t;
} cube_point;

/* OpenGL 4.5, table 8.19. */
static inline cube_point sky_cube_locate(dvec3 direction)
{
    double x = fabs(direction.x), y = fabs(direction.y), z = fabs(direction.z);
    if (x >= y && x >= z)
        return (cube_point){direction.x < 0, 0.5 - 0.5 * direction.z / direction.x, 0.5 - 0.5 * direction.y / x};
    if (y >= z)
        return (cube_point){2 + (direction.y < 0), 0.5 + 0.5 * direction.x / y, 0.5 + 0.5 * direction.z / direction.y};
    return (cube_point){4 + (direction.z < 0), 0.5 + 0.5 * direction.x / direction.z, 0.5 - 0.5 * direction.y / z};
}

/* The unit direction of a texel's centre; texels count through rows, then faces. */
dvec3 sky_cube_direction(int size, size_t texel);

size_t sky_cube_texels(int size);
bool sky_cube_create(int size, sky_cube *out);

/* Both keep the energy of each channel, and leave a constant sky constant. */
bool sky_cube_resample(const hdr_image *map, int size, sky_cube *out);
bool sky_cube_halve(const sky_cube *fine, sky_cube *out);

/* The map convolved with the clamped cosine, divided by pi. */
bool sky_cube_irradiance(const hdr_image *map, int size, sky_cube *out);

#endif
