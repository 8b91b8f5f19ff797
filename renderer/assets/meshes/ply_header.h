/* What a PLY file says that it holds. */
#ifndef GLISK_ASSETS_MESHES_PLY_HEADER_H
#define GLISK_ASSETS_MESHES_PLY_HEADER_H

#include "assets/meshes/reader.h"

typedef struct {
    const char *spellings;
    size_t bytes;
    bool is_signed, is_float;
} ply_type;

typedef struct {
    span name;
    const ply_type *type, *count_type; /* the second is NULL unless it is a list */
} ply_property;

enum { PLY_MOST_ELEMENTS = 32, PLY_MOST_PROPERTIES = 512 };

typedef struct {
    span name;
    uint64_t count;
    const ply_property *properties;
    size_t property_count;
} ply_element;

/* Must not be moved. */
typedef struct {
    span format;
    bool text, big_endian;
    span texture; /* of MeshLab's "comment TextureFile" */
    size_t texture_count;
    ply_element elements[PLY_MOST_ELEMENTS];
    ply_property properties[PLY_MOST_PROPERTIES];
    size_t element_count, property_count;
    line_reader body;
} ply_header;

/* Refuses counts that the rest of the file is too short for. `*out` starts zeroed. */
bool ply_header_read(mesh_reader *reader, ply_header *out);

#endif
