/* The steps that fill a model, in the order in which they must run. Each does nothing once one has failed. */
#ifndef GLISK_ASSETS_GLTF_PARTS_H
#define GLISK_ASSETS_GLTF_PARTS_H

#include "assets/gltf/reader.h"

void gltf_read_textures(gltf_reader *reader);
void gltf_read_materials(gltf_reader *reader);
void gltf_read_variants(gltf_reader *reader);
void gltf_read_cameras(gltf_reader *reader);
void gltf_read_lights(gltf_reader *reader);
/* The tree, and which of it the default scene draws. */
void gltf_read_nodes(gltf_reader *reader);
void gltf_read_skins(gltf_reader *reader);
/* Those that are drawn, with the morph weights of their nodes. */
void gltf_read_meshes(gltf_reader *reader);
void gltf_read_animations(gltf_reader *reader);

/* For gltf_read_materials: the map that a textureInfo member describes, with its TEXCOORD_n in `uv_set`. */
material_map gltf_texture_map(gltf_reader *reader, const json_place *owner, const char *key, const char *strength_key);
/* For gltf_read_meshes: false on failure, and when the primitive draws nothing. */
bool gltf_read_primitive(gltf_reader *reader, const json_place *place, model_primitive *out);
/* For gltf_read_primitive: the index of glTF's default material, which is added when it is first needed. */
uint32_t gltf_default_material(gltf_reader *reader);

#endif
