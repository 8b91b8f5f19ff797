/* The C++ parsers: tinyobjloader for OBJ and MTL, and Assimp for PLY and STL. They see only the bytes that they are
 * given. Both pass over damage, and Assimp trusts counts, so those bytes must have been checked. */
#ifndef GLISK_ASSETS_MESHES_LIBRARIES_H
#define GLISK_ASSETS_MESHES_LIBRARIES_H

#include <stdbool.h>

#include "assets/meshes/polygons.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    bool out_of_memory;
    char cause[200];
} parser_failure;

/* Fills all of `out` but its polygons. Every position gets a colour. */
bool tinyobj_parse_obj(const char *text, size_t size, polygon_mesh *out, parser_failure *failure);

typedef enum {
    MTL_DIFFUSE,
    MTL_ALPHA,
    MTL_EMISSIVE,
    MTL_ROUGHNESS,
    MTL_METALLIC,
    MTL_NORMAL,
    MTL_BUMP,
    MTL_MAPS
} mtl_slot;

typedef struct {
    const char *path; /* empty if absent */
    float scale[2], offset[2], strength;
    bool clamp;
} mtl_map;

typedef struct {
    const char *name;
    float ambient[3], diffuse[3], specular[3], emission[3];
    float shininess, ior, dissolve, roughness, metallic, clearcoat, clearcoat_roughness;
    int illum;
    mtl_map maps[MTL_MAPS];
} mtl_material;

/* Calls `visit` with each material, whose strings last for that call, until it returns false. */
typedef bool mtl_visitor(void *context, const mtl_material *found);
bool tinyobj_parse_mtl(const char *text, size_t size, mtl_visitor *visit, void *context, parser_failure *failure);

/* `extension` is "ply" or "stl", and only that importer is loaded. Each of Assimp's meshes becomes a group. */
bool assimp_parse(const char *extension, const void *bytes, size_t size, polygon_mesh *out, parser_failure *failure);

#ifdef __cplusplus
}
#endif

#endif
