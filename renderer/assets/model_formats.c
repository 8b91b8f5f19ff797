/* Hands a model's file to the reader of its format. */
#include <stdlib.h>
#include <string.h>

#include "assets/gltf/gltf.h"
#include "assets/meshes/mesh_file.h"

model *model_read(const model_file *file, glisk_error *error)
{
    return (mesh_file_extension(file) ? mesh_file_read : gltf_read)(file, error);
}

bool model_list_side_files(const model_file *file, model_side_visitor *visit, void *context, glisk_error *error)
{
    return (mesh_file_extension(file) ? mesh_file_list_side_files : gltf_list_side_files)(file, visit, context, error);
}

const char *model_extension(const model_file *file)
{
    const char *extension = mesh_file_extension(file);
    return extension ? extension : file->size >= 4 && memcmp(file->bytes, "glTF", 4) == 0 ? "glb" : "gltf";
}

void model_destroy(model **doomed)
{
    if (*doomed)
        arena_free(&(*doomed)->memory);
    free(*doomed);
    *doomed = NULL;
}
