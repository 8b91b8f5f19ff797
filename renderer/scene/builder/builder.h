/* What the steps of scene_build share. Objects are first broken into parts in world space, since the scene's origin is
 * known only when all are. A call that returns false has set the error. */
#ifndef GLISK_SCENE_BUILDER_BUILDER_H
#define GLISK_SCENE_BUILDER_BUILDER_H

#include "assets/asset_set.h"
#include "scene/geometry/displace.h"
#include "scene/scene.h"

/* What goes with one of the scene's materials. */
typedef struct {
    unsigned flags;   /* the instance_flags that follow from it */
    bool from_assets; /* it is more than the request's rows say */
    digest key;
    relief heights; /* without a picture if it displaces nothing */
} look;

/* An instance to be. */
typedef struct {
    dvec3 axes[3], centre; /* these take its mesh into the world */
    vec3s stretch;         /* how much longer than the mesh's the object's own axes are */
    extent room;
    uint32_t object, node, mesh, material;
    unsigned flags;
} part;

typedef struct {
    const glisk_request *request;
    const glisk_limits *limits;
    asset_cache *cache;
    glisk_error *error;
    scene *world;
    asset_set assets;
    part *parts;
    look *looks; /* by material */
    size_t part_count;
    digest_map mesh_places, material_places, image_places;
    uint64_t triangles, texels, nodes;
} builder;

bool builder_fail_memory(builder *b);

/* Counts triangles against their limit. */
bool builder_count_triangles(builder *b, uint64_t added);

/* Counts the nodes, parts and animation channels of models, which cost time and memory beside their triangles. */
bool builder_count_nodes(builder *b, uint64_t added);

bool builder_find_mesh(const builder *b, const digest *key, uint32_t *index);

/* Takes the mesh over, also on failure. */
bool builder_add_mesh(builder *b, mesh *made, uint32_t *index);

/* Adds the flags that follow from its axes and its material. */
bool builder_add_part(builder *b, part added);

/* The tight extent of a mesh as `placed` puts it. The cache remembers that of a large one. */
bool builder_measure(builder *b, const mesh *shape, const part *placed, extent *out);

/* The instance_flags that an object's own fields set. */
unsigned object_flags(const object_spec *object);

#endif
