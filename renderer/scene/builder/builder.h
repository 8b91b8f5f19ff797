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
    displacement heights; /* without a picture if it displaces nothing */
} material_info;

/* An instance to be. */
typedef struct {
    dvec3 axes[3], centre; /* these take its mesh into the world */
    vec3s stretch;         /* how much longer than the mesh's the object's own axes are */
    extent span;
    uint32_t object, node, mesh, material;
    unsigned flags;
} part;

/* Shapes of one kind and material are mostly many, so their meshes and materials are found without a hash. */
enum { RECENT_MATERIALS = 61 };

typedef struct {
    struct {
        bool known;
        uint32_t index;
    } meshes[SHAPE_TORUS]; /* of the shapes that have only one */
    struct {
        const material_spec *spec;
        uint32_t index;
    } materials[RECENT_MATERIALS];
} shape_memo;

typedef struct {
    const glisk_request *request;
    const glisk_limits *limits;
    asset_cache *cache;
    glisk_error *error;
    scene *world;
    asset_set assets;
    arena scratch; /* freed when the scene is built */
    part *parts;
    material_info *material_infos; /* by material */
    size_t part_count;
    digest_map mesh_places, material_places, image_places;
    shape_memo recent;
    const asset_entry *preloaded; /* the model whose images were preloaded last */
    uint64_t triangles, texels, nodes;
} builder;

/* The steps, in order. The first finds the origin, meshes, materials, instances and boxes. */
bool instances_build(builder *b);
bool screens_build(builder *b);
/* The request's lights, and then those of its models. Those of type `points` are too many to copy. */
bool lights_build(builder *b);
/* Sets INSTANCE_LOW_LOD, and holds what is left to draw to the limit. */
bool lod_choose(builder *b);
bool probe_volumes_build(builder *b);

/* Breaks a model into parts, and notes where its lights and cameras are. */
bool model_parts_add(builder *b, uint32_t object);

/* The black plane of a video screen, as if the request had listed it among its objects. */
object_spec screen_as_object(const screen_spec *spec);

enum { MATERIAL_LAYERS = 3 };

typedef struct {
    const asset_entry *file; /* the model whose material it starts from, or NULL to start from a plain one */
    uint32_t embedded;
    bool translucent_vertices;
    bool black;                                   /* it starts from a material that reflects nothing */
    bool hairline;                                /* it is for lines or points */
    const material_spec *layers[MATERIAL_LAYERS]; /* each overrides those before it; any may be NULL */
} material_recipe;

/* Makes the material and its images when it is first used. */
bool materials_find(builder *b, const material_recipe *recipe, uint32_t *index);

/* Decodes the images that these of a model's materials have, side by side, so that materials_find finds them ready. */
void materials_preload(builder *b, const asset_entry *file, const bool *used);

bool builder_fail_memory(builder *b);

/* Counts triangles against their limit. */
bool builder_count_triangles(builder *b, uint64_t added);

/* Counts the nodes, parts and animation channels of models, which cost time and memory beside their triangles. */
bool builder_count_nodes(builder *b, uint64_t added);

/* Takes the mesh over, also on failure. */
bool builder_add_mesh(builder *b, mesh *made, uint32_t *index);

/* Adds the flags that follow from its axes and its material. */
bool builder_add_part(builder *b, part added);

/* The tight extent of a mesh as `placed` puts it. The cache remembers that of a large one. */
bool builder_measure(builder *b, const mesh *shape, const part *placed, extent *out);

/* The instance_flags that an object's own fields set. */
unsigned object_flags(const object_spec *object);

#endif
