/* The cosine is linear in direction, so a patch of sky that is wholly above a surface lights it exactly as one vector
 * does: the integral of radiance times direction. Only the patches on the surface's horizon are approximate. */
#include "scene/sky/cube.h"

#include <stdlib.h>

#include "scene/sky/grid.h"

enum { PATCH_COLUMNS = 48, PATCH_ROWS = 24, PATCHES = PATCH_COLUMNS * PATCH_ROWS };

/* By axis, then red, green, blue and a sky of 1. Dividing by that last one makes a constant sky exact. */
typedef struct {
    double vector[3][4];
} patch;

static void gather_patches(const hdr_image *map, const sky_grid *grid, patch *patches)
{
    for (int y = 0; y < grid->height; y++) {
        patch *row = patches + (size_t)y * PATCH_ROWS / (size_t)grid->height * PATCH_COLUMNS;
        for (int x = 0; x < grid->width; x++) {
            patch *into = row + (size_t)x * PATCH_COLUMNS / (size_t)grid->width;
            dvec3 direction = dvec3_scale(sky_grid_direction(grid, x, y), grid->rows[y].solid_angle);
            const float *rgb = sky_grid_texel(grid, map, x, y);
            double radiance[4] = {rgb[0], rgb[1], rgb[2], 1};
            for (int c = 0; c < 4; c++) {
                into->vector[0][c] += radiance[c] * direction.x;
                into->vector[1][c] += radiance[c] * direction.y;
                into->vector[2][c] += radiance[c] * direction.z;
            }
        }
    }
}

static void convolve(const patch *patches, dvec3 normal, float rgb[3])
{
    double sum[4] = {0};
    for (const patch *from = patches; from < patches + PATCHES; from++) {
        for (int c = 0; c < 4; c++) {
            double lit = normal.x * from->vector[0][c] + normal.y * from->vector[1][c] + normal.z * from->vector[2][c];
            sum[c] += lit + fabs(lit); /* twice the positive part, without a branch */
        }
    }
    for (int c = 0; c < 3; c++)
        rgb[c] = (float)(sum[c] / sum[3]);
}

bool sky_cube_irradiance(const hdr_image *map, int size, sky_cube *out)
{
    sky_grid grid;
    if (!sky_grid_create(map, 4 * PATCH_COLUMNS, &grid))
        return false;
    patch *patches = calloc(PATCHES, sizeof *patches);
    bool ok = patches && sky_cube_create(size, out);
    if (ok) {
        gather_patches(map, &grid, patches);
        for (size_t i = 0; i < sky_cube_texels(size); i++)
            convolve(patches, sky_cube_direction(size, i), out->rgb + 3 * i);
    }
    free(patches);
    sky_grid_release(&grid);
    return ok;
}
