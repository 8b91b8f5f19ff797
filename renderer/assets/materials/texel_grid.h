/* A map on its way from a decoded image to a DDS file. */
#ifndef GLISK_ASSETS_MATERIALS_TEXEL_GRID_H
#define GLISK_ASSETS_MATERIALS_TEXEL_GRID_H

#include "assets/image/bitmap.h"

enum { GRID_ONE = 65535 };

typedef enum {
    GRID_DATA,
    GRID_COLOR,  /* sRGB, with linear alpha */
    GRID_NORMAL, /* three channels: n / 2 + 0.5 */
} grid_kind;

/* A zeroed grid is absent. The functions that return bool fail only for want of memory. */
typedef struct {
    int width, height, channels;
    grid_kind kind;
    uint16_t *samples; /* rows from the top; from malloc */
} texel_grid;

static inline size_t grid_texels(const texel_grid *grid)
{
    return (size_t)grid->width * (size_t)grid->height;
}

bool grid_create(int width, int height, int channels, grid_kind kind, texel_grid *out);
void grid_free(texel_grid *grid);

bool grid_from_color(const bitmap *image, texel_grid *out);
bool grid_from_channel(const bitmap *image, int channel, texel_grid *out);
/* Floats outside 0..1 are scaled to fit. */
bool grid_from_heights(const bitmap *image, texel_grid *out);
/* Of unit length. */
bool grid_from_normals(const bitmap *image, texel_grid *out);

void grid_invert_channel(texel_grid *grid, int channel);

/* Makes `grid` as large as `like`. Maps tile, so the filter wraps round. */
bool grid_upsample(texel_grid *grid, const texel_grid *like);

/* The next mip level: each texel is the mean of the area that it covers. */
bool grid_downsample(const texel_grid *grid, texel_grid *out);

#endif
