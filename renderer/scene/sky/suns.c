/* Takes small, very bright regions out of a map, so that they cast shadows and do not sparkle. Bright energy is binned
 * into cells. From each of the strongest, a cone moves to the middle of the light around it, and holds a sun if it is
 * far brighter than the ring just outside, which the inside of a soft box is not. */
#include "scene/sky/sky.h"

#include <stdlib.h>
#include <string.h>

#include "scene/sky/cube.h"
#include "scene/sky/grid.h"

enum { CELL_SIDE = 16, CELLS = 6 * CELL_SIDE * CELL_SIDE, CENTRING_STEPS = 4 };

static const double SUN_RADIUS = 5.25 * M_PI / 180;
static const double RING_RADIUS = 1.5 * 5.25 * M_PI / 180;
static const double MIN_CONTRAST = 20;    /* of a sun's texel, over the map's mean */
static const double MIN_SHARE = 0.02;     /* of the map's energy */
static const double MAX_RING_LEVEL = 0.3; /* over the cone's mean; a long strip of light gives 0.4 */

typedef struct {
    hdr_image map; /* the caller's texels until the first sun is taken out, then `copy` */
    float *copy;
    sky_grid grid;
    double energy, bright; /* the map's total, and the least level of a sun's texel */
} sun_search;

/* The texels within SUN_RADIUS of `centre` that are above `cut`. */
typedef struct {
    dvec3 centre;
    double cut;
} sun_region;

/* Visits the texels whose centres lie within a cone. */
typedef struct {
    const sun_search *search;
    dvec3 centre;
    double cos_radius;
    int first_x, columns, last_y, step;
    int x, y;
    dvec3 direction;
    float *rgb;
    double level, solid_angle;
} cone_walk;

static double level_of(const float rgb[3])
{
    return ((double)rgb[0] + rgb[1] + rgb[2]) / 3;
}

static cone_walk cone_begin(const sun_search *search, dvec3 centre, double radius)
{
    int width = search->grid.width, height = search->grid.height;
    double across = hypot(centre.x, centre.z), polar = atan2(across, centre.y);
    double spread = across > sin(radius) ? asin(sin(radius) / across) : M_PI;
    double first_u = (atan2(centre.z, centre.x) - spread) / (2 * M_PI) + 0.5;
    return (cone_walk){
        .search = search,
        .centre = centre,
        .cos_radius = cos(radius),
        .first_x = (int)((first_u - floor(first_u)) * width),
        .columns = (int)fmin(spread / M_PI * width + 2, width),
        .y = (int)fmax((polar - radius) / M_PI * height, 0),
        .last_y = (int)fmin((polar + radius) / M_PI * height, height - 1),
    };
}

static bool cone_next(cone_walk *walk)
{
    const sky_grid *grid = &walk->search->grid;
    for (; walk->y <= walk->last_y; walk->y++, walk->step = 0) {
        while (walk->step < walk->columns) {
            walk->x = (walk->first_x + walk->step++) % grid->width;
            walk->direction = sky_grid_direction(grid, walk->x, walk->y);
            if (dvec3_dot(walk->direction, walk->centre) < walk->cos_radius)
                continue;
            walk->rgb = sky_grid_texel(grid, &walk->search->map, walk->x, walk->y);
            walk->level = level_of(walk->rgb);
            walk->solid_angle = grid->rows[walk->y].solid_angle;
            return true;
        }
    }
    return false;
}

static double map_energy(const sun_search *search)
{
    double energy = 0;
    for (int y = 0; y < search->grid.height; y++) {
        for (int x = 0; x < search->grid.width; x++)
            energy += level_of(sky_grid_texel(&search->grid, &search->map, x, y)) * search->grid.rows[y].solid_angle;
    }
    return energy;
}

static int strongest_first(const void *a, const void *b)
{
    double left = dvec3_length(*(const dvec3 *)a), right = dvec3_length(*(const dvec3 *)b);
    return (left < right) - (left > right);
}

/* Each cell is the sum of energy times direction over its bright texels. */
static void bin_bright_texels(const sun_search *search, dvec3 cells[CELLS])
{
    for (int y = 0; y < search->grid.height; y++) {
        for (int x = 0; x < search->grid.width; x++) {
            double level = level_of(sky_grid_texel(&search->grid, &search->map, x, y));
            if (level <= search->bright)
                continue;
            dvec3 direction = sky_grid_direction(&search->grid, x, y);
            cube_point at = sky_cube_locate(direction);
            int column = (int)fmin(at.s * CELL_SIDE, CELL_SIDE - 1), row = (int)fmin(at.t * CELL_SIDE, CELL_SIDE - 1);
            dvec3 *cell = &cells[(at.face * CELL_SIDE + row) * CELL_SIDE + column];
            *cell = dvec3_add(*cell, dvec3_scale(direction, level * search->grid.rows[y].solid_angle));
        }
    }
    qsort(cells, CELLS, sizeof *cells, strongest_first);
}

/* False when the light there is gone, or is part of something larger. */
static bool find_region(const sun_search *search, dvec3 start, sun_region *region)
{
    region->centre = start;
    for (int step = 0; step < CENTRING_STEPS; step++) {
        dvec3 sum = {{0}};
        for (cone_walk at = cone_begin(search, region->centre, RING_RADIUS); cone_next(&at);) {
            if (at.level > search->bright)
                sum = dvec3_add(sum, dvec3_scale(at.direction, at.level * at.solid_angle));
        }
        if (dvec3_length(sum) == 0)
            return false;
        region->centre = dvec3_unit(sum);
    }
    double energy[2] = {0}, area[2] = {0}; /* the cone, then the ring */
    for (cone_walk at = cone_begin(search, region->centre, RING_RADIUS); cone_next(&at);) {
        bool in_ring = dvec3_dot(at.direction, region->centre) < cos(SUN_RADIUS);
        energy[in_ring] += at.level * at.solid_angle;
        area[in_ring] += at.solid_angle;
    }
    if (area[0] == 0 || area[1] == 0)
        return false; /* the map is too coarse to tell */
    double ring_level = energy[1] / area[1];
    region->cut = fmax(search->bright, 2 * ring_level);
    return ring_level <= MAX_RING_LEVEL * energy[0] / area[0];
}

/* The mean colour of the texels that touch the region, which leaves neither a hole nor a bump in its place. */
static void border_colour(const sun_search *search, sun_region region, float colour[3])
{
    const sky_grid *grid = &search->grid;
    double sum[3] = {0}, count = 0;
    for (cone_walk at = cone_begin(search, region.centre, SUN_RADIUS); cone_next(&at);) {
        int neighbours[4][2] = {{(at.x + 1) % grid->width, at.y},
                                {(at.x + grid->width - 1) % grid->width, at.y},
                                {at.x, at.y - (at.y > 0)},
                                {at.x, at.y + (at.y + 1 < grid->height)}};
        for (int i = 0; at.level > region.cut && i < 4; i++) {
            const float *rgb = sky_grid_texel(grid, &search->map, neighbours[i][0], neighbours[i][1]);
            if (level_of(rgb) > region.cut)
                continue;
            for (int c = 0; c < 3; c++)
                sum[c] += rgb[c];
            count++;
        }
    }
    for (int c = 0; c < 3; c++)
        colour[c] = count > 0 ? (float)(sum[c] / count) : 0;
}

/* The light that the region holds above `fill`. A uniform disc of radius r has a mean cosine of (1 + cos r) / 2 about
 * its centre, and a texel of sides a and b lowers the mean cosine by (a^2 + b^2) / 24. */
static light measure_sun(const sun_search *search, sun_region region, const float fill[3])
{
    double tall = M_PI / search->grid.height, weight = 0;
    dvec3 energy = {{0}}, moment = {{0}};
    for (cone_walk at = cone_begin(search, region.centre, SUN_RADIUS); cone_next(&at);) {
        if (at.level <= region.cut)
            continue;
        dvec3 taken;
        for (int c = 0; c < 3; c++)
            taken.raw[c] = fmax((double)at.rgb[c] - fill[c], 0) * at.solid_angle;
        double wide = at.solid_angle / tall, own = taken.x + taken.y + taken.z;
        energy = dvec3_add(energy, taken);
        moment = dvec3_add(moment, dvec3_scale(at.direction, own * (1 - (wide * wide + tall * tall) / 24)));
        weight += own;
    }
    return (light){
        .type = LIGHT_DIRECTIONAL,
        .direction = dvec3_narrow(dvec3_scale(dvec3_unit(moment), -1)),
        .intensity = dvec3_narrow(energy),
        .angular_radius = weight > 0 ? (float)acos(fmin(2 * dvec3_length(moment) / weight - 1, 1)) : 0,
        .shadows = true,
    };
}

static bool erase_region(sun_search *search, sun_region region, const float fill[3])
{
    if (!search->copy) {
        size_t bytes = 3 * sizeof(float) * (size_t)search->map.width * (size_t)search->map.height;
        search->copy = malloc(bytes);
        if (!search->copy)
            return false;
        search->map.rgb = memcpy(search->copy, search->map.rgb, bytes);
    }
    for (cone_walk at = cone_begin(search, region.centre, SUN_RADIUS); cone_next(&at);) {
        for (int c = 0; at.level > region.cut && c < 3; c++)
            at.rgb[c] = fminf(at.rgb[c], fill[c]);
    }
    return true;
}

static bool take_suns(sun_search *search, const dvec3 cells[CELLS], sky *out)
{
    /* A sun may straddle four cells. The least share also bounds the number of tries. */
    double least = MIN_SHARE * search->energy;
    for (int i = 0; i < CELLS && out->sun_count < SKY_MAX_SUNS && dvec3_length(cells[i]) > least / 4; i++) {
        sun_region region;
        if (!find_region(search, dvec3_unit(cells[i]), &region))
            continue;
        float fill[3];
        border_colour(search, region, fill);
        light sun = measure_sun(search, region, fill);
        if (level_of(sun.intensity.raw) < least || sun.angular_radius > SUN_RADIUS)
            continue;
        if (!erase_region(search, region, fill))
            return false;
        out->suns[out->sun_count++] = sun;
    }
    return true;
}

bool sky_suns_extract(const hdr_image *map, sky *out, float **rest)
{
    sun_search search = {.map = *map};
    dvec3 *cells = calloc(CELLS, sizeof *cells);
    bool ok = cells && sky_grid_create(map, 1, &search.grid);
    if (ok) {
        search.energy = map_energy(&search);
        search.bright = MIN_CONTRAST * search.energy / (4 * M_PI);
        bin_bright_texels(&search, cells);
        ok = take_suns(&search, cells, out);
    }
    free(cells);
    sky_grid_release(&search.grid);
    *rest = search.copy;
    return ok;
}
