/* A .gltf, a .glb or a zip of one, as a model. These are model_read and model_list_side_files for such a file. */
#ifndef GLISK_ASSETS_GLTF_GLTF_H
#define GLISK_ASSETS_GLTF_GLTF_H

#include "assets/model/model.h"

model *gltf_read(const model_file *file, glisk_error *error);
bool gltf_list_side_files(const model_file *file, model_side_visitor *visit, void *context, glisk_error *error);

#endif
