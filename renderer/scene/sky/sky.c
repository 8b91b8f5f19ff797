#include "scene/sky/sky.h"

#include <stdlib.h>
#include <string.h>

#include "scene/sky/cube.h"

enum { MAX_FACE_SIZE = 256 };

/* A face spans a quarter of the map's width and half of its height; this is the nearest power of two. */
static int face_size(const hdr_image *map)
{
    double wanted = fmax(map->width / 4.0, map->height / 2.0);
    int size = 1;
    while (size < MAX_FACE_SIZE && size * M_SQRT2 < wanted)
        size *= 2;
    return size;
}

static bool fill_cube(const float colour[3], int size, sky_cube *out)
{
    if (!sky_cube_create(size, out))
        return false;
    for (size_t i = 0; i < sky_cube_texels(size); i++)
        memcpy(out->rgb + 3 * i, colour, 3 * sizeof *colour);
    return true;
}

static bool prepare_colour(const float colour[3], sky *out)
{
    out->level_count = 1;
    return fill_cube(colour, 1, &out->levels[0]) && fill_cube(colour, SKY_IRRADIANCE_SIZE, &out->irradiance);
}

static bool prepare_map(const hdr_image *map, sky *out)
{
    float *sunless = NULL;
    bool ok = sky_suns_extract(map, out, &sunless);
    hdr_image rest = {map->width, map->height, sunless ? sunless : map->rgb};
    ok = ok && sky_cube_irradiance(&rest, SKY_IRRADIANCE_SIZE, &out->irradiance) &&
         sky_cube_resample(&rest, face_size(map), &out->levels[0]);
    free(sunless);
    for (out->level_count = 1; ok && out->levels[out->level_count - 1].size > 1; out->level_count++)
        ok = sky_cube_halve(&out->levels[out->level_count - 1], &out->levels[out->level_count]);
    return ok;
}

bool sky_prepare(const hdr_image *map, sky *out, glisk_error *error)
{
    *out = (sky){0};
    if (map->width == 1 && map->height == 1 ? prepare_colour(map->rgb, out) : prepare_map(map, out))
        return true;
    sky_release(out);
    return glisk_error_set(error, GLISK_ERROR_MEMORY, "/shading_environment/global",
                           "there is not enough memory to prepare the environment");
}

void sky_release(sky *prepared)
{
    for (int i = 0; i < SKY_MAX_LEVELS; i++)
        free(prepared->levels[i].rgb);
    free(prepared->irradiance.rgb);
    *prepared = (sky){0};
}
