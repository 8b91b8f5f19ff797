#include "scene/sky/cube.h"

#include <float.h>
#include <stdlib.h>

#include "scene/sky/grid.h"

/* Radiance times solid angle, and the solid angle. Doubles, since a map may span the whole range of a float. */
typedef struct {
    double sum[4];
} texel_total;

size_t sky_cube_texels(int size)
{
    return 6 * (size_t)size * (size_t)size;
}

bool sky_cube_create(int size, sky_cube *out)
{
    *out = (sky_cube){.size = size, .rgb = calloc(3 * sky_cube_texels(size), sizeof *out->rgb)};
    return out->rgb != NULL;
}

dvec3 sky_cube_direction(int size, size_t texel)
{
    size_t side = (size_t)size, row = texel / side;
    double s = (2.0 * (double)(texel % side) + 1) / size - 1, t = (2.0 * (double)(row % side) + 1) / size - 1;
    dvec3 faces[6] = {{{1, -t, -s}}, {{-1, -t, s}}, {{s, 1, t}}, {{s, -1, -t}}, {{s, -t, 1}}, {{-s, -t, -1}}};
    return dvec3_unit(faces[row / side]);
}

/* The solid angle between a face's centre and a texel corner. */
static double corner_angle(int size, int x, int y)
{
    double s = 2.0 * x / size - 1, t = 2.0 * y / size - 1;
    return atan(s * t / sqrt(s * s + t * t + 1));
}

/* The solid angles of one face's texels; the caller frees them. */
static double *face_solid_angles(int size)
{
    double *angles = calloc((size_t)size * (size_t)size, sizeof *angles);
    for (int y = 0; angles && 2 * y < size; y++) {
        for (int x = 0; 2 * x < size; x++) {
            double angle = corner_angle(size, x + 1, y + 1) - corner_angle(size, x, y + 1) -
                           corner_angle(size, x + 1, y) + corner_angle(size, x, y);
            int top = y * size, bottom = (size - 1 - y) * size, right = size - 1 - x;
            angles[top + x] = angles[top + right] = angles[bottom + x] = angles[bottom + right] = angle;
        }
    }
    return angles;
}

static inline void add_weighted(texel_total *total, const texel_total *sample, double weight)
{
    for (int c = 0; c < 4; c++)
        total->sum[c] += weight * sample->sum[c];
}

/* Shares a sample among the four nearest texels of its face, with weights that sum to 1: a tent filter. */
static inline void splat(texel_total *totals, int size, cube_point at, const float rgb[3], double solid_angle)
{
    texel_total sample = {{rgb[0] * solid_angle, rgb[1] * solid_angle, rgb[2] * solid_angle, solid_angle}};
    double s = at.s * size + 0.5, t = at.t * size + 0.5;
    int right = (int)s, below = (int)t;
    s -= right;
    t -= below;
    int left = right > 0 ? right - 1 : 0, above = below > 0 ? below - 1 : 0;
    right -= right == size;
    below -= below == size;
    int upper = (at.face * size + above) * size, lower = (at.face * size + below) * size;
    add_weighted(&totals[upper + left], &sample, (1 - s) * (1 - t));
    add_weighted(&totals[upper + right], &sample, s * (1 - t));
    add_weighted(&totals[lower + left], &sample, (1 - s) * t);
    add_weighted(&totals[lower + right], &sample, s * t);
}

/* Turns totals into means. The solid angle that a texel was given differs a little from its own, so one factor for
 * each channel brings the energy back to what came in. */
static bool resolve(const texel_total *totals, int size, sky_cube *out)
{
    double *angles = face_solid_angles(size);
    if (!angles || !sky_cube_create(size, out)) {
        free(angles);
        return false;
    }
    size_t count = sky_cube_texels(size), face_texels = count / 6;
    texel_total wanted = {{0}}, got = {{0}};
    for (size_t face = 0; face < count; face += face_texels) {
        for (size_t i = 0; i < face_texels; i++) {
            add_weighted(&wanted, &totals[face + i], 1);
            add_weighted(&got, &totals[face + i], angles[i] / totals[face + i].sum[3]);
        }
    }
    free(angles);
    double factors[3];
    for (int c = 0; c < 3; c++)
        factors[c] = got.sum[c] > 0 ? wanted.sum[c] / got.sum[c] : 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < 3; c++) {
            double mean = factors[c] * totals[i].sum[c] / totals[i].sum[3];
            out->rgb[3 * i + c] = (float)(mean < FLT_MAX ? mean : FLT_MAX);
        }
    }
    return true;
}

/* Scattering the map's texels, unlike sampling them, can miss none, however thin they get at the poles. */
bool sky_cube_resample(const hdr_image *map, int size, sky_cube *out)
{
    /* At 8 cells a texel of the face's side, even the smallest texels, in the corners, get several samples. */
    sky_grid grid;
    if (!sky_grid_create(map, 8 * (size > 16 ? size : 16), &grid))
        return false;
    texel_total *totals = calloc(sky_cube_texels(size), sizeof *totals);
    for (int y = 0; totals && y < grid.height; y++) {
        for (int x = 0; x < grid.width; x++)
            splat(totals, size, sky_cube_locate(sky_grid_direction(&grid, x, y)), sky_grid_texel(&grid, map, x, y),
                  grid.rows[y].solid_angle);
    }
    bool ok = totals && resolve(totals, size, out);
    free(totals);
    sky_grid_release(&grid);
    return ok;
}

bool sky_cube_halve(const sky_cube *fine, sky_cube *out)
{
    int size = fine->size;
    double *angles = face_solid_angles(size);
    texel_total *totals = calloc(sky_cube_texels(size / 2), sizeof *totals);
    const float *rgb = fine->rgb;
    for (int row = 0; angles && totals && row < 6 * size; row++) {
        int y = row % size;
        for (int x = 0; x < size; x++, rgb += 3)
            splat(totals, size / 2, (cube_point){row / size, (x + 0.5) / size, (y + 0.5) / size}, rgb,
                  angles[y * size + x]);
    }
    bool ok = angles && totals && resolve(totals, size / 2, out);
    free(angles);
    free(totals);
    return ok;
}
