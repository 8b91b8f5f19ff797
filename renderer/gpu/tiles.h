/* Lists the tiles of 8 by 4 texels that a pass has work in (shaders/lib/tiles.glsl). Marks and lists stay on the
 * device, and a pass runs over a list by indirect dispatch. Each is left on the stack of textures. */
#ifndef GLISK_GPU_TILES_H
#define GLISK_GPU_TILES_H

#include "gpu/program.h"

/* One that is all zero is empty. */
typedef struct {
    texture table;     /* shaders/tables/tiles.h */
    int most;          /* tiles that it may hold */
    uint32_t serial;   /* under which the device reports whether it is empty; 0 if it holds `most` */
    int width, height; /* of the grid */
    bool half_rate;    /* a pass visits only the first texel of every two by two */
} tile_list;

/* A texel for each tile of a grid. */
texture tile_texture_create(gpu *g, GLenum format, int width, int height);

/* Those whose texel of `marks` is above 0 in its first channel. */
tile_list tiles_marked(gpu *g, int width, int height, texture marks);

/* Those whose texel is above `least` in all four channels. */
tile_list tiles_above(gpu *g, int width, int height, texture marks, const float least[4]);

/* The marked ones of a list. */
tile_list tiles_among(gpu *g, const tile_list *tiles, texture marks);

/* The marked ones and their eight neighbours. */
tile_list tiles_around(gpu *g, int width, int height, texture marks);

/* The marked ones that are not marked in `excepted`. */
tile_list tiles_except(gpu *g, int width, int height, texture marks, texture excepted);

/* Of a G-buffer's `shape`: those with a surface whose flags, under `mask`, are `flags`; if `allowed` is given, only the
 * ones marked there. */
tile_list tiles_with_flags(gpu *g, texture shape, unsigned mask, unsigned flags, const texture *allowed);

/* Of a visibility buffer: those that show anything. */
tile_list tiles_with_triangles(gpu *g, texture visibility);

/* Those with a colour other than black. */
tile_list tiles_with_light(gpu *g, texture light);

/* The same as marks. */
texture tile_marks_of_light(gpu *g, texture light);

/* Those that touch a rectangle inside the grid. */
tile_list tiles_within(gpu *g, int width, int height, int left, int top, int right, int bottom);
tile_list tiles_all(gpu *g, int width, int height);

/* True if the device has already found the list empty. It never waits, so the answer depends on timing: use it only to
 * skip work that would change nothing. */
bool tiles_known_empty(const gpu *g, const tile_list *tiles);

/* Waits for the device unless that has already reported on the list, which must be one of the last thousand. */
bool tiles_empty(gpu *g, const tile_list *tiles);

/* Waits for the device. */
int tiles_count(gpu *g, const tile_list *tiles);

/* Runs the current program over them. */
void tiles_dispatch(gpu *g, const tile_list *tiles);

/* The same, for a program that marks some in `out_marks`. Returns the marks. */
texture tiles_dispatch_marking(gpu *g, const tile_list *tiles);

#endif
