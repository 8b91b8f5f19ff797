/* Makes the meshes of objects. A call that returns false ran out of memory; the caller still releases the mesh. */
#ifndef GLISK_SCENE_GEOMETRY_MESH_H
#define GLISK_SCENE_GEOMETRY_MESH_H

#include "assets/model/vertex.h"
#include "assets/store/asset_cache.h"
#include "base/dvec3.h"
#include "request/request.h"
#include "scene/geometry/bounds.h"

typedef struct {
    vertex *vertices;
    vertex_extra *extras; /* NULL, or one for each vertex */
    uint32_t *indices;
    size_t vertex_count, triangle_count;
    size_t lod_triangle_count; /* of a low LOD on the same vertices, which follows in `indices`; may be 0 */
    bounds box;
    bool closed;   /* watertight, and wound counter-clockwise seen from outside */
    bool borrowed; /* its arrays are the cache's */
    digest key;    /* equal keys mean equal meshes */
} mesh;

/* An empty mesh with this much room. */
bool mesh_allocate(mesh *out, size_t vertices, size_t triangles, bool with_extras);

/* A copy with arrays of its own, and room for `spare` more vertices and triangles. */
bool mesh_copy(const mesh *source, size_t spare, mesh *out);

/* Known without making the mesh. */
size_t mesh_triangle_count(const object_spec *object);

/* The same of its low LOD, or of the mesh if it has none. */
size_t mesh_fewest_triangles(const object_spec *object);

/* The tube's radius as a share of the torus's outer radius. */
float mesh_torus_tube(const object_spec *object);

/* Unit meshes: a plane and a box of side 1, a sphere of radius 1, a cylinder of radius and height 1, and a torus of
 * outer radius 1. */
digest mesh_primitive_key(const object_spec *object);
bool mesh_make_primitive(const object_spec *object, mesh *out);

/* Which of those it is. A torus counts as SHAPE_MESH, like every other mesh. */
shape_kind mesh_primitive_kind(const mesh *shape);

static inline vec3s mesh_corner(const mesh *shape, size_t triangle, int corner)
{
    return shape->vertices[shape->indices[3 * triangle + corner]].position;
}

bounds mesh_triangle_box(const mesh *shape, size_t triangle);

/* An inline mesh, moved so that `pivot` is its origin. `closed` is left to mesh_orient. */
bool mesh_make_inline(const object_spec *object, dvec3 pivot, mesh *out);

/* Whether one of its `colors` has an alpha below 1. */
bool mesh_inline_is_translucent(const object_spec *object);

/* Finds whether the mesh is watertight, and flips its winding if it is so but inside out. */
bool mesh_orient(mesh *shape);

/* Sets `box` and `closed`, and leaves the winding alone: a mesh that is inside out is not closed. */
bool mesh_measure(mesh *shape);

/* For each vertex, the first one with its position, and with `by_normal` its normal too. The caller frees the list. */
uint32_t *mesh_weld(const mesh *shape, bool by_normal);

/* Gives the mesh arrays of its own, with only the vertices that its triangles use. */
bool mesh_drop_unused(mesh *shape);

/* Splits triangles until no edge is longer than `longest_edge`, without opening cracks. That length is raised as far
 * as it takes to stay within `most_triangles`. */
bool mesh_tessellate(const mesh *coarse, size_t most_triangles, double longest_edge, mesh *out);

/* Hands the mesh to the cache under its key, and releases it on failure. */
const mesh *mesh_keep(asset_cache *cache, mesh *shape);

void mesh_release(mesh *shape);

#endif
