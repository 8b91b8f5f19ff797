/* A list of tiles: a table of words, each column + 65536 * row, after a header. */
#ifndef GLISK_TABLES_TILES_H
#define GLISK_TABLES_TILES_H

/* The header starts with the three arguments of an indirect dispatch. */
#define TILE_LIST_HALF_RATE 3 /* the same at half rate */
#define TILE_LIST_COUNT 6
#define TILE_LIST_REPORT 7 /* twice the list's serial number, plus one unless it is empty */
#define TILE_LIST_FIRST 8

#define TILES_PER_GROUP 8 /* and four times as many at half rate */

/* Lies outside every grid, and pads the last work groups. */
#define NO_TILE 0x7fff7fff

/* llvmpipe gives each thread one run of the list, so every run should reach across the picture. The list therefore
 * takes every eighth row, in eight passes. */
#define TILE_INTERLEAVE 8

#endif
