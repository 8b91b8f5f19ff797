/* Directions and solid angles of an equirectangular grid: +Y at the top, u = atan2(z, x) / 2 pi + 0.5. */
#ifndef GLISK_SCENE_SKY_GRID_H
#define GLISK_SCENE_SKY_GRID_H

#include "assets/image/hdr_image.h"
#include "base/dvec3.h"

typedef struct {
    double x, z;
    size_t source; /* where the map's texel starts within its row */
} sky_column;

typedef struct {
    double y, radius;
    double solid_angle; /* of one cell */
    size_t source;      /* where the map's row starts */
} sky_row;

typedef struct {
    int width, height;
    sky_column *columns;
    sky_row *rows;
} sky_grid;

/* Splits the map's texels evenly until there are at least `width` by `width` / 2 cells. False when out of memory. */
bool sky_grid_create(const hdr_image *map, int width, sky_grid *grid);
void sky_grid_release(sky_grid *grid);

static inline dvec3 sky_grid_direction(const sky_grid *grid, int x, int y)
{
    const sky_row *row = &grid->rows[y];
    return (dvec3){{grid->columns[x].x * row->radius, row->y, grid->columns[x].z * row->radius}};
}

static inline float *sky_grid_texel(const sky_grid *grid, const hdr_image *map, int x, int y)
{
    return map->rgb + grid->rows[y].source + grid->columns[x].source;
}

#endif
