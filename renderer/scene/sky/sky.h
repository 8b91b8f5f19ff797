/* The global environment, prepared for lighting: its suns taken out as lights, and the rest prefiltered. All of it is
 * in the map's own axes and units; the passes apply `rotation` and `intensity`. */
#ifndef GLISK_SCENE_SKY_SKY_H
#define GLISK_SCENE_SKY_SKY_H

#include "assets/image/hdr_image.h"
#include "scene/scene.h"

enum { SKY_MAX_SUNS = 4, SKY_MAX_LEVELS = 10, SKY_IRRADIANCE_SIZE = 16 };

/* Six square faces in OpenGL's cube map order and orientation, as RGB floats. */
typedef struct {
    int size;
    float *rgb;
} sky_cube;

typedef struct {
    light suns[SKY_MAX_SUNS]; /* directional; they carry exactly the energy that `levels` lack */
    size_t sun_count;
    sky_cube levels[SKY_MAX_LEVELS]; /* the map without its suns: a mip chain down to size 1 */
    int level_count;
    sky_cube irradiance; /* of the map without its suns, divided by pi */
} sky;

/* `map` is equirectangular; one texel stands for a plain colour. */
bool sky_prepare(const hdr_image *map, sky *out, glisk_error *error);
void sky_release(sky *prepared);

/* A step of sky_prepare. Fills `out->suns`. If there are any, `*rest` becomes a copy of the map's texels without them,
 * which the caller frees; otherwise it is NULL. False when out of memory. */
bool sky_suns_extract(const hdr_image *map, sky *out, float **rest);

/* The built-in neutral studio. */
bool sky_studio(hdr_image *map, glisk_error *error);

#endif
