/* A model in glTF 2.0's terms, as plain data that never changes once read, and its pose at a time. The readers are in
 * renderer/assets/gltf/ and renderer/assets/meshes/. */
#ifndef GLISK_ASSETS_MODEL_MODEL_H
#define GLISK_ASSETS_MODEL_MODEL_H

#include "assets/image/bitmap.h"
#include "assets/model/material.h"
#include "assets/model/vertex.h"
#include "base/arena.h"
#include "base/hash.h"
#include "glisk/limits.h"

/* For an index that refers to nothing. Every other index is in range, every number finite, and no name NULL. */
#define MODEL_NONE UINT32_MAX

/* An affine map: p goes to origin + p[0] * axes[0] + p[1] * axes[1] + p[2] * axes[2]. It may mirror or be singular. */
typedef struct {
    double axes[3][3], origin[3];
} model_matrix;

typedef struct {
    double translation[3], rotation[4], scale[3];
} model_trs;

typedef struct {
    uint16_t joints[4];
    float weights[4];
} model_influence;

/* Offsets for each vertex; each may be NULL. */
typedef struct {
    const float *positions, *normals, *tangents; /* three numbers */
    const float *uvs[2];                         /* two, for each of the vertices' sets */
    const float *colors;                         /* four */
} model_morph;

typedef enum { PRIMITIVE_TRIANGLES, PRIMITIVE_LINES, PRIMITIVE_POINTS } primitive_kind;

/* Triangles, counter-clockwise from the front. A line from a to b is the triangle (a, b, a), and a point is (a, a, a):
 * they have no area, so no ray hits them. None is empty, and every vertex is used. */
typedef struct model_primitive {
    const vertex *vertices;
    const vertex_extra *extras; /* NULL without tangents, colours and a second UV set; else absent colours are white */
    const uint32_t *indices;    /* three a triangle */
    size_t vertex_count, triangle_count;
    primitive_kind kind;
    uint32_t material; /* never MODEL_NONE */
    bool translucent;  /* some vertex colour has an alpha below 1 */

    const model_influence *influences; /* `influence_sets` runs of `vertex_count` */
    size_t influence_sets, joints_needed;
    const model_morph *morphs;
    size_t morph_count;

    /* NULL, or for each of the model's variants what is drawn in its place, or NULL. These have another material, and
     * share the arrays of vertices where that has the same UV sets. */
    const struct model_primitive *const *variants;
    uint32_t uvs_for; /* the material whose UV sets the vertices were made for */
} model_primitive;

typedef struct {
    const char *name;
    const model_primitive *primitives;
    size_t primitive_count, triangle_count;
    size_t morph_count;
    const float *weights; /* `morph_count` of them */
} model_mesh;

/* The file's materials keep their indices. After them may come glTF's default material, whose `source` is MODEL_NONE.
 */
typedef struct {
    const char *name;
    uint32_t source;
    material parameters;
    const char *fault; /* NULL, or why it cannot be drawn; only a variant's primitives have such a material */
} model_material;

/* Still encoded. `bytes` is NULL for an image that no material uses. */
typedef struct {
    const char *name; /* for messages: its file, else its name, else "#index" */
    const uint8_t *bytes;
    size_t size;
    digest content;
    const bitmap *pixels; /* in place of `bytes`, for a picture that the reader made from others */
} model_image;

/* Looks down its node's -Z, with +Y up. */
typedef struct {
    const char *name;
    bool orthographic;
    double fov;    /* vertical, in degrees */
    double height; /* of an orthographic view */
} model_camera;

/* Shines down its node's -Z. */
typedef struct {
    const char *name;
    light_kind type;
    double color[3], intensity;
    double range;                    /* 0 for none */
    double inner_angle, outer_angle; /* degrees */
} model_light;

typedef struct {
    const char *name;
    uint32_t parent, mesh, skin, camera, light;
    bool in_scene; /* part of the file's default scene; others are not to be drawn */
    /* With EXT_mesh_gpu_instancing the mesh is drawn at model_matrix_multiply(world, instances[i]), and not at the
     * node itself. NULL otherwise. */
    const model_matrix *instances;
    size_t instance_count;

    model_matrix local;
    model_trs trs;        /* what animation starts from */
    const float *weights; /* the mesh's `morph_count` of them */
} model_node;

typedef struct {
    const uint32_t *joints;     /* nodes */
    const float *inverse_binds; /* 16 numbers a joint, by columns; NULL for identities */
    size_t joint_count;
} model_skin;

typedef enum { PATH_TRANSLATION, PATH_ROTATION, PATH_SCALE, PATH_WEIGHTS } model_path;
typedef enum { CURVE_LINEAR, CURVE_STEP, CURVE_CUBIC } model_curve;

typedef struct {
    uint32_t node;
    model_path path;
    model_curve curve;
    const float *times, *values;
    size_t key_count, width; /* `width` numbers a key, or three times that with tangents */
} model_channel;

typedef struct {
    const char *name;
    double duration; /* seconds */
    const model_channel *channels;
    size_t channel_count;
} model_animation;

typedef struct {
    model_node *nodes;
    uint32_t *order;    /* every node's index, each after its parent's */
    model_mesh *meshes; /* one that the default scene does not draw is left without primitives */
    model_material *materials;
    model_image *images;
    model_camera *cameras;
    model_light *lights;
    model_skin *skins;
    model_animation *animations;
    const char **variants; /* the names of KHR_materials_variants */
    const char **warnings; /* sentences that do not name the file */
    size_t node_count, mesh_count, material_count, image_count, camera_count, light_count, skin_count;
    size_t animation_count, variant_count, warning_count;

    uint64_t triangle_count; /* as drawn; at most the limit `triangles` */
    size_t bytes;            /* of memory held */
    arena memory;
} model;

/* Reads a file that lies beside the model. `path` is relative to the model's folder, percent-decoded, with forward
 * slashes; it may start with "../", and is never absolute or a URL. `*bytes` is from malloc and the reader frees it.
 * The error is passed on as it is. */
typedef bool model_side_reader(void *context, const char *path, uint8_t **bytes, size_t *size, glisk_error *error);

typedef struct {
    const uint8_t *bytes; /* glTF, OBJ, PLY, STL or a zip of one; not needed after the call */
    size_t size;
    const char *name;    /* errors start with it */
    const char *pointer; /* errors carry it; may be NULL */
    const glisk_limits *limits;
    model_side_reader *read_side; /* NULL when the model has no folder; never called for a zip */
    void *context;
    bool uploaded; /* or inline: `read_side` can only say that no file lies beside it */
} model_file;

model *model_read(const model_file *file, glisk_error *error);
void model_destroy(model **doomed);

/* Calls `visit` with each path that model_read may give to `read_side`, perhaps more than once. A zip has none, and
 * the maps of an OBJ are found only with a `read_side`. An error of `visit` is passed on as it is. */
typedef bool model_side_visitor(void *context, const char *path, glisk_error *error);
bool model_list_side_files(const model_file *file, model_side_visitor *visit, void *context, glisk_error *error);

/* What a file of this format is called, without the dot. Not for a zip. */
const char *model_extension(const model_file *file);

typedef struct {
    model_matrix world; /* from the node into the model */
    bool animated;      /* the animation moves it or a node above it, or deforms its mesh */
    bool deformed;      /* its primitives must go through model_deform */
    const float *weights;
} model_posed_node;

typedef struct {
    model_matrix place;
    const model_matrix *joints; /* from the mesh into `place` */
    bool animated;
} model_posed_skin;

typedef struct {
    model_posed_node *nodes;
    model_posed_skin *skins;
    arena memory;
} model_pose;

/* `animation` is MODEL_NONE for the rest pose; `time` loops over its duration. False when out of memory. A matrix may
 * overflow in a deep tree, so check the bounds that come of it. */
bool model_pose_make(const model *source, uint32_t animation, double time, model_pose *out);
void model_pose_release(model_pose *pose);

/* Where the mesh of a node is drawn; `instance` is 0 without instancing. A skinned mesh follows its joints and not its
 * node, so this is then the place of its first joint, about which model_deform leaves the vertices. */
model_matrix model_pose_place(const model *source, const model_pose *pose, uint32_t node, size_t instance);

/* Morphs and skins a primitive of the node's mesh into `vertex_count` vertices, and as many extras if it has them. */
void model_deform(const model *source, const model_pose *pose, uint32_t node, const model_primitive *primitive,
                  vertex *vertices, vertex_extra *extras);

/* `inner` first, then `outer`. */
model_matrix model_matrix_multiply(const model_matrix *outer, const model_matrix *inner);

#endif
