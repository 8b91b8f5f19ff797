/* Turns a primitive of any mode into a list of triangles over only the vertices that it uses. */
#ifndef GLISK_ASSETS_GLTF_TOPOLOGY_H
#define GLISK_ASSETS_GLTF_TOPOLOGY_H

#include "assets/gltf/attributes.h"

typedef struct {
    uint32_t *indices; /* kept in the model */
    uint32_t *origins; /* for each vertex, the file's vertex that it copies */
    primitive_kind kind;
    size_t vertex_count, triangle_count;
} topology;

/* False on failure, and when there is nothing to draw. */
bool topology_make(gltf_reader *reader, const attribute_source *source, topology *out);

#endif
