/* Splits triangles until no edge is longer than a given length, without opening cracks. */
#ifndef GLISK_SCENE_GEOMETRY_TESSELLATE_H
#define GLISK_SCENE_GEOMETRY_TESSELLATE_H

#include "scene/geometry/mesh.h"

/* `longest_edge` is raised as far as it takes to stay within `most_triangles`. False when out of memory; the caller
 * still releases `out`. */
bool tessellate(const mesh *coarse, size_t most_triangles, double longest_edge, mesh *out);

#endif
