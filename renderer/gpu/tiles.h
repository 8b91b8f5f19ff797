/* Lists the tiles of 8 by 4 texels that a pass has work in (shaders/lib/tiles.glsl). */
#ifndef GLISK_PASSES_BLOCKS_H
#define GLISK_PASSES_BLOCKS_H

#include "gpu/program.h"

typedef struct {
    texture table;
    int count;
    int width, height; /* of the grid */
    bool half_rate;    /* a pass visits only the first texel of every two by two */
} tile_list;

size_t tiles_in_grid(int width, int height);

/* A texel for each tile of a grid. */
texture tile_texture_create(gpu *g, GLenum format, int width, int height);

/* `marks` has a word for each tile, row by row. */
tile_list tiles_marked(gpu *g, int width, int height, const uint32_t *marks);

/* The marked ones and their eight neighbours. */
tile_list tiles_around(gpu *g, int width, int height, const uint32_t *marks);

/* Of a G-buffer's `shape`: those with a surface whose flags, under `mask`, are `flags`; if `allowed` is given, only the
 * ones marked there. */
tile_list tiles_with_flags(gpu *g, texture shape, unsigned mask, unsigned flags, const texture *allowed);

/* Those with a colour other than black. */
tile_list tiles_with_light(gpu *g, texture light);

/* The same as marks, which the caller frees. */
uint32_t *tile_marks_of_light(gpu *g, texture light);

/* Those that touch a rectangle inside the grid. */
tile_list tiles_within(gpu *g, int width, int height, int left, int top, int right, int bottom);
tile_list tiles_all(gpu *g, int width, int height);

/* Runs the current program over them. */
void tiles_dispatch(gpu *g, const tile_list *tiles);

/* The same, for a program that marks some in `out_marks`. The caller frees the marks. */
uint32_t *tiles_dispatch_marking(gpu *g, const tile_list *tiles);

#endif
