#include "gpu_scene/sky_distribution.h"

#include <stdlib.h>

#include "gpu/program.h"

enum { FEWEST_ROWS = 16, MOST_ROWS = 1024, PEAK_ROWS = 64 };

/* Each map also spreads this share of its rays evenly, so that no direction goes without. */
static const double EVEN_SHARE = 0.01;

/* Four floats a cell, which the caller frees. */
static float *cell_luminances(gpu *g, const sky_maps *sky, bool peaks, const sky_distribution *grid)
{
    texture_mark mark = textures_mark(g);
    texture cells = texture_create(g, GL_RGBA32F, grid->columns, grid->rows);
    texture map = sky->map;
    program_use(g, "sky_distribution", peaks ? "PEAKS" : "", NULL);
    uniform_texture(g, "sky_levels", sky->levels);
    uniform_number(g, "level", sky->peak_level);
    uniform_texture(g, "sky_map", map);
    if (peaks)
        uniform_pair(g, "taps", 3, 3);
    else
        uniform_pair(g, "taps", fmax(ceil((double)map.width / grid->columns), 2),
                     fmax(ceil((double)map.height / grid->rows), 2));
    uniform_texture(g, "out_cells", cells);
    program_dispatch(g, grid->columns, grid->rows);
    float *luminances = texture_read(g, cells, GL_FLOAT);
    textures_release(g, mark);
    return luminances;
}

/* Every map gets the same number of rays. */
static void add_map(gpu *g, const sky_maps *sky, bool peaks, const sky_distribution *grid, double *worths)
{
    float *luminances = cell_luminances(g, sky, peaks, grid);
    if (!luminances)
        return;
    size_t columns = grid->columns, count = columns * grid->rows;
    double sines[MOST_ROWS] = {0}, mean = 0;
    for (int row = 0; row < grid->rows; row++)
        sines[row] = sin(M_PI * (row + 0.5) / grid->rows);
    for (size_t i = 0; i < count; i++)
        mean += luminances[4 * i] * sines[i / columns] * M_PI_2 / (double)count;
    for (size_t i = 0; i < count; i++)
        worths[i] += ((mean > 0 ? luminances[4 * i] / mean : 0) + EVEN_SHARE) * sines[i / columns];
    free(luminances);
}

/* Writes `count` + 1 running shares from 0 to 1, and returns the total. */
static double accumulate(const double *worths, int count, float *shares)
{
    double total = 0, so_far = 0;
    for (int i = 0; i < count; i++)
        total += worths[i];
    for (int i = 0; i < count; i++) {
        shares[i] = (float)(so_far / total);
        so_far += worths[i];
    }
    shares[count] = 1;
    return total;
}

sky_distribution sky_distribution_build(gpu *g, const environment *e, bool peaks)
{
    texture diffuse = e->maps.roles[SKY_DIFFUSE].map, specular = e->maps.roles[SKY_SPECULAR].map;
    sky_distribution made = {0}, *grid = &made;
    if (diffuse.width == 1 && diffuse.height == 1 && !environment_is_split(e))
        return made;
    grid->rows = peaks ? PEAK_ROWS : (int)fmin(fmax(fmax(diffuse.height, specular.height), FEWEST_ROWS), MOST_ROWS);
    grid->columns = 2 * grid->rows;
    size_t columns = grid->columns, rows = grid->rows, count = rows * (columns + 1) + rows + 1;
    double *worths = gpu_host_memory(g, rows * columns, sizeof *worths), row_worths[MOST_ROWS] = {0};
    float *shares = gpu_host_memory(g, count, sizeof *shares);
    if (worths && shares) {
        add_map(g, &e->maps.roles[SKY_DIFFUSE], peaks, grid, worths);
        if (environment_is_split(e))
            add_map(g, &e->maps.roles[SKY_SPECULAR], peaks, grid, worths);
        for (size_t row = 0; row < rows; row++)
            row_worths[row] = accumulate(worths + row * columns, grid->columns, shares + row * (columns + 1));
        accumulate(row_worths, grid->rows, shares + rows * (columns + 1));
        grid->shares = texture_create_table(g, GL_R32F, count, shares);
    }
    free(shares);
    free(worths);
    return made;
}

void sky_distribution_bind(gpu *g, const sky_distribution *grid, const environment *e)
{
    uniform_texture(g, "glossy_sky_map", e->maps.roles[SKY_SPECULAR].map);
    uniform_texture(g, "sky_shares", grid->shares);
    uniform_pair(g, "sky_cells", grid->columns, grid->rows);
}
