/* Writes a map as a DDS file with all its mip levels. */
#ifndef GLISK_ASSETS_MATERIALS_DDS_WRITER_H
#define GLISK_ASSETS_MATERIALS_DDS_WRITER_H

#include "assets/materials/texel_grid.h"
#include "glisk/renderer.h"

typedef enum { MAP_FILE_BC7_SRGB, MAP_FILE_BC7, MAP_FILE_BC5, MAP_FILE_BC4, MAP_FILE_L8, MAP_FILE_L16 } map_file_format;

/* The format takes the grid's first channels. The caller frees `*file`. */
bool dds_write(const texel_grid *grid, map_file_format format, const glisk_progress *progress, uint8_t **file,
               size_t *size, glisk_error *error);

#endif
