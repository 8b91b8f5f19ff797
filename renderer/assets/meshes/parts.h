/* The steps from a file to a model. Each does nothing harmful after a failure. */
#ifndef GLISK_ASSETS_MESHES_PARTS_H
#define GLISK_ASSETS_MESHES_PARTS_H

#include "assets/meshes/reader.h"

/* Whether the bytes start as the format does. */
bool obj_recognise(span file);
bool ply_recognise(span file);
bool stl_recognise(span file);

/* These fill the reader's mesh, groups and materials. */
void obj_read(mesh_reader *reader);
void ply_read(mesh_reader *reader);
void stl_read(mesh_reader *reader);

/* Adds the materials of an MTL file. One that is absent is a warning. */
void mtl_read(mesh_reader *reader, const char *path);

/* The reader's material of this name, or MODEL_NONE. */
uint32_t mtl_find(const mesh_reader *reader, span name);

/* Adds a material that has only a diffuse map. */
void mtl_add_textured(mesh_reader *reader, span map);

/* Reads the maps too. Without a source it is the neutral material, which is white under vertex colours. */
material mesh_material_convert(mesh_reader *reader, const mesh_material *source);

/* Sets the maps of `out`. MTL keeps alpha, roughness and metalness in pictures of their own, and glTF in channels. */
void mesh_maps_convert(mesh_reader *reader, const mtl_map *maps, material *out);

/* A triangle, or a line or a point that repeats its first corner. */
typedef struct {
    uint32_t corners[3], polygon;
} mesh_triangle;

/* The caller frees the result. */
mesh_triangle *mesh_triangulate(mesh_reader *reader, size_t *count);

/* Three for each triangle: the file's where it has them, else smooth up to a crease angle. The caller frees them. */
vec3s *mesh_corner_normals(mesh_reader *reader, const mesh_triangle *triangles, size_t count);

/* Makes the model: a node for each group, with a primitive for each material and kind in it. */
void mesh_assemble(mesh_reader *reader);

static inline vec3s mesh_position(const polygon_mesh *mesh, uint32_t corner)
{
    const float *at = mesh->positions + 3 * (size_t)mesh->corners[corner].position;
    return (vec3s){{at[0], at[1], at[2]}};
}

#endif
