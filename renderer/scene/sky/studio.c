/* A photographer's three-light studio, arranged about the default camera at azimuth 30 and elevation 20. That camera
 * looks below the horizon toward azimuth 210, where there is only the gradient. */
#include "scene/sky/sky.h"

#include <stdlib.h>

#include "scene/sky/grid.h"

enum { STUDIO_WIDTH = 512, STUDIO_HEIGHT = 256, SOFT_BOXES = 3 };

/* A glowing rectangle at distance 1. */
typedef struct {
    dvec3 centre, right, up;
    double half_width, half_height, radiance;
} soft_box;

static soft_box soft_box_at(double azimuth, double elevation, double half_width, double half_height, double radiance)
{
    dvec3 centre = dvec3_from_angles(azimuth, elevation), right = dvec3_from_angles(azimuth + 90, 0);
    return (soft_box){centre, right, dvec3_cross(centre, right), half_width, half_height, radiance};
}

static double soft_box_radiance(const soft_box *box, dvec3 direction)
{
    const double edge = 0.04;
    double depth = dvec3_dot(direction, box->centre);
    if (depth <= 0)
        return 0;
    double x = fabs(dvec3_dot(direction, box->right)) / depth, y = fabs(dvec3_dot(direction, box->up)) / depth;
    double cover = smoothstep(edge, -edge, x - box->half_width) * smoothstep(edge, -edge, y - box->half_height);
    return box->radiance * cover * depth * depth; /* brightest in the middle, as real ones are */
}

/* The floor brightens toward the horizon like a paper sweep. The walls behind the camera are dark, which gives chrome
 * its contrast and a horizon line. */
static double room_radiance(dvec3 direction, dvec3 backdrop)
{
    double ground = 0.16 + 0.2 * smoothstep(-1, 0.1, direction.y);
    double wall = 0.08 + 0.28 * smoothstep(-0.3, 0.7, dvec3_dot(direction, backdrop));
    double above = wall + (0.4 - wall) * smoothstep(0.2, 1, direction.y);
    return ground + (above - ground) * smoothstep(-0.06, 0.1, direction.y);
}

static void paint_studio(const sky_grid *grid, hdr_image *map)
{
    const soft_box boxes[SOFT_BOXES] = {
        soft_box_at(-15, 42, 0.46, 0.34, 3.7), /* key: high on the camera's left */
        soft_box_at(92, 18, 0.26, 0.42, 1.9),  /* fill: low on its right */
        soft_box_at(185, 56, 0.42, 0.15, 2.6), /* rim: above and behind */
    };
    dvec3 backdrop = dvec3_from_angles(210, 0);
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            dvec3 direction = sky_grid_direction(grid, x, y);
            double radiance = room_radiance(direction, backdrop);
            for (int i = 0; i < SOFT_BOXES; i++)
                radiance += soft_box_radiance(&boxes[i], direction);
            float *rgb = sky_grid_texel(grid, map, x, y);
            rgb[0] = rgb[1] = rgb[2] = (float)radiance;
        }
    }
}

bool sky_studio(hdr_image *map, glisk_error *error)
{
    *map = (hdr_image){STUDIO_WIDTH, STUDIO_HEIGHT, calloc((size_t)STUDIO_WIDTH * STUDIO_HEIGHT, 3 * sizeof(float))};
    sky_grid grid;
    if (!map->rgb || !sky_grid_create(map, 1, &grid)) {
        free(map->rgb);
        *map = (hdr_image){0};
        return glisk_error_set(error, GLISK_ERROR_MEMORY, "/shading_environment/global",
                               "there is not enough memory for the built-in studio");
    }
    paint_studio(&grid, map);
    sky_grid_release(&grid);
    return true;
}
