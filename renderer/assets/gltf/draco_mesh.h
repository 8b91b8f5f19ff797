/* The little of Draco's C++ decoder that glTF needs, for C. */
#ifndef GLISK_ASSETS_GLTF_DRACO_MESH_H
#define GLISK_ASSETS_GLTF_DRACO_MESH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct draco_mesh draco_mesh;

typedef struct {
    size_t vertices, triangles;
} draco_counts;

/* What the stream's header claims, which Draco would allocate on trust. False unless it is a mesh of bitstream 2.2. */
bool draco_mesh_peek(const uint8_t *bytes, size_t size, draco_counts *claimed);

/* NULL if the stream is damaged. */
draco_mesh *draco_mesh_decode(const uint8_t *bytes, size_t size, draco_counts *counts);
void draco_mesh_destroy(draco_mesh **mesh);

/* Three a triangle, not checked against the number of vertices. */
void draco_mesh_indices(const draco_mesh *mesh, uint32_t *out);

/* `width` numbers a vertex, with integers divided by `divisor`. False if there is no such attribute of that width. */
bool draco_mesh_attribute(draco_mesh *mesh, uint32_t id, size_t width, float divisor, float *out);

#ifdef __cplusplus
}
#endif

#endif
