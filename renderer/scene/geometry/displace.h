/* Moves a surface along its normals by a picture of heights. */
#ifndef GLISK_SCENE_GEOMETRY_DISPLACE_H
#define GLISK_SCENE_GEOMETRY_DISPLACE_H

#include "assets/image/bitmap.h"
#include "scene/geometry/mesh.h"

typedef struct {
    const bitmap *picture;
    digest content;
    float scale, uv_scale[2];
    bool keep_normals; /* a normal map has the slopes already */
} displacement;

/* `base` stretched along its axes, split into up to `most_triangles` unless it has more, and displaced. The cache owns
 * the result. NULL when out of memory. */
const mesh *displace_mesh(asset_cache *cache, const mesh *base, vec3s stretch, const displacement *heights,
                          size_t most_triangles);

#endif
