#include "scene/sky/grid.h"

#include <stdlib.h>

bool sky_grid_create(const hdr_image *map, int width, sky_grid *grid)
{
    int across = 1 + (width - 1) / map->width, down = 1 + (width - 1) / 2 / map->height;
    *grid = (sky_grid){.width = map->width * across, .height = map->height * down};
    grid->rows = malloc((size_t)grid->height * sizeof *grid->rows + (size_t)grid->width * sizeof *grid->columns);
    if (!grid->rows)
        return false;
    grid->columns = (sky_column *)(grid->rows + grid->height);
    double column_angle = 2 * M_PI / grid->width, row_angle = M_PI / grid->height;
    for (int x = 0; x < grid->width; x++) {
        double angle = (x + 0.5) * column_angle - M_PI;
        grid->columns[x] = (sky_column){cos(angle), sin(angle), 3 * (size_t)(x / across)};
    }
    for (int y = 0; y < grid->height; y++) {
        double angle = (y + 0.5) * row_angle, solid_angle = 2 * sin(angle) * sin(row_angle / 2) * column_angle;
        grid->rows[y] = (sky_row){cos(angle), sin(angle), solid_angle, 3 * (size_t)(y / down) * (size_t)map->width};
    }
    return true;
}

void sky_grid_release(sky_grid *grid)
{
    free(grid->rows);
    *grid = (sky_grid){0};
}
