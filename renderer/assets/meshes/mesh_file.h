/* OBJ, PLY and STL files, and zips of one, as models. */
#ifndef GLISK_ASSETS_MESHES_MESH_FILE_H
#define GLISK_ASSETS_MESHES_MESH_FILE_H

#include "assets/model/model.h"

/* "obj", "ply" or "stl", or NULL for any other file. It goes by the bytes, and by the name only where those say
 * nothing, as in a damaged file. A zip goes by its entries' names, and gives NULL if it also holds glTF. */
const char *mesh_file_extension(const model_file *file);

/* As model_read and model_list_side_files, for a file that has such an extension. */
model *mesh_file_read(const model_file *file, glisk_error *error);
bool mesh_file_list_side_files(const model_file *file, model_side_visitor *visit, void *context, glisk_error *error);

#endif
