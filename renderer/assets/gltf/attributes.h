/* A primitive's vertex data and indices as the file has them, from accessors or from a Draco stream. */
#ifndef GLISK_ASSETS_GLTF_ATTRIBUTES_H
#define GLISK_ASSETS_GLTF_ATTRIBUTES_H

#include "assets/gltf/draco_mesh.h"
#include "assets/gltf/reader.h"

typedef struct {
    const float *numbers; /* finite; NULL when the attribute is absent */
    size_t width;
} attribute;

/* Must not be moved. */
typedef struct {
    const json_place *primitive;
    json_place names, extensions, compression, compressed_names;
    draco_mesh *draco;
    attribute positions;
    size_t vertex_count;
    const uint32_t *indices; /* not yet checked; NULL when the vertices are taken in order */
    size_t corner_count;
} attribute_source;

/* False on failure, and for a primitive without positions. The source must be closed either way. */
bool attributes_open(gltf_reader *reader, const json_place *primitive, attribute_source *out);
void attributes_close(attribute_source *source);

/* `vertex_count` elements of `least` to `most` numbers. `names` is the source's own, or a morph target. */
attribute attributes_read(gltf_reader *reader, const attribute_source *source, const json_place *names,
                          const char *name, size_t least, size_t most);

#endif
