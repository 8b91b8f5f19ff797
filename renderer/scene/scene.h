/* A request's scene as flat arrays for the passes: no GL, no JSON.
 *
 * Every position here is relative to `origin`, which is subtracted in double precision, so that a scene far from the
 * world's origin keeps its detail. The origin depends on the static objects alone, unless there are none. */
#ifndef GLISK_SCENE_SCENE_H
#define GLISK_SCENE_SCENE_H

#include <cglm/struct.h>

#include "assets/image/bitmap.h"
#include "assets/model/model.h"
#include "scene/geometry/extent.h"
#include "scene/geometry/mesh.h"
#include "scene/light.h"

typedef struct {
    const bitmap *pixels;
    digest key;         /* equal keys mean equal pixels, and an equal cutoff */
    float alpha_cutoff; /* as mipmaps_build() takes it */
} scene_image;

typedef enum {
    INSTANCE_CASTS_SHADOW = 1 << 0,
    INSTANCE_RECEIVES_SSR = 1 << 1,
    INSTANCE_IN_REFLECTIONS = 1 << 2,
    INSTANCE_DYNAMIC = 1 << 3,
    INSTANCE_FLIPPED = 1 << 4,    /* its transform mirrors, so the winding is reversed */
    INSTANCE_BLENDED = 1 << 5,    /* some of it may let light through: by alpha or by transmission */
    INSTANCE_ALPHA_ZERO = 1 << 6, /* its alpha leaves nothing to draw */
    INSTANCE_PLANAR = 1 << 7,
    INSTANCE_OPAQUE = 1 << 8,       /* some of it may let none through */
    INSTANCE_ALPHA_VARIES = 1 << 9, /* its alpha counts, and varies by a map or by vertex colours */
    INSTANCE_CATCHER = 1 << 10,
    INSTANCE_LOW_LOD = 1 << 11, /* its low LOD casts its shadow, and is drawn wherever it looks small */
    INSTANCE_UNLIT = 1 << 12,
    INSTANCE_HAIRLINE = 1 << 13, /* lines or points: only the camera sees them, at a width in pixels */
    INSTANCE_POINTS = 1 << 14,
    INSTANCE_REFRACTS = 1 << 15, /* blended, and what it transmits bends: it bounds a volume, or is frosted */
} instance_flags;

/* X(a flag of the request's objects and nodes, the instance flag that it sets). */
// clang-format off
#define OBJECT_FLAGS(X) \
    X(casts_shadow, INSTANCE_CASTS_SHADOW) X(receives_ssr, INSTANCE_RECEIVES_SSR) X(dynamic, INSTANCE_DYNAMIC) \
    X(in_reflections, INSTANCE_IN_REFLECTIONS) X(planar_reflection, INSTANCE_PLANAR) X(catcher, INSTANCE_CATCHER)
// clang-format on

typedef struct {
    mat4s transform;
    bounds box;
    uint32_t mesh, material;
    uint32_t object_id; /* 1 + its index among the scene's objects */
    uint32_t node;      /* in its model, or MODEL_NONE */
    unsigned flags;
    int mirror; /* 1 + its index among the mirrors, or 0 */
} instance;

/* A video screen. It is also a black instance, whose object id is 1 + the request's object count + its own index. */
typedef struct {
    vec3s centre;
    mat3s axes; /* its columns: right, up, and the way that it shines */
    vec2s half_size;
    const screen_spec *spec;
} screen;

/* A probe's volume is a box or a ball about `centre`, in axes turned by `rotation`. */
typedef struct {
    vec3s position; /* the capture point */
    vec3s centre;
    mat3s rotation;  /* its columns are the volume's axes */
    vec3s half_size; /* the radius three times for a ball */
    bool ball;
    vec3s trace_min, trace_max; /* the parallax box, in the volume's axes and relative to `centre` */
    float falloff, intensity;
    const probe_spec *spec;
    int depth; /* 0, or 1 + the greatest depth of the probes that contain it */
} probe;

/* What has become of one of the request's objects or screens. */
typedef struct {
    const model *source; /* NULL for the other shapes */
    double fit;          /* the scale that `fit` gave the model */
    size_t first_instance, instance_count;
    extent whole;   /* in world space: of its instances, or without any, of what is hidden */
    extent subject; /* of its instances that are not catchers */
} scene_object;

/* A node of a model that has a camera or a light, in world space. */
typedef struct {
    uint32_t object, node;
    dvec3 position, forward, up;
    bool shines; /* it has a light, and that is on */
} locator;

typedef struct {
    double origin[3];
    mesh *meshes;        /* no two are equal; primitives of one kind share a mesh and differ by transform */
    material *materials; /* an alpha that does not count is 1 */
    scene_image *images; /* no two are equal, and every one is in a map of a visible instance */
    size_t image_count;
    instance *instances; /* the visible objects, in the request's order */
    light *lights;
    probe *probes;   /* the enabled ones, deepest first, then by name; none when probes are switched off */
    screen *screens; /* as in the request */
    size_t mesh_count, material_count, instance_count, light_count, probe_count, screen_count;
    scene_object *objects; /* the request's, and then its screens */
    locator *locators;     /* by object */
    size_t object_count, locator_count;
    bounds box, static_box;
    /* Of all that the static and the other instances take from beyond their own rows of the request. */
    digest static_assets, dynamic_assets;
    bool lit_by_model;
    char *files; /* from asset_set_describe */
    char **warnings;
    size_t warning_count;
    arena memory; /* owns the arrays that do not grow */
} scene;

void scene_release(scene *world);

/* The name of the object or the screen that has this id. */
const char *scene_object_name(const glisk_request *request, size_t object_id);

/* One triangle of an instance, as placed. The normal of a solid's points outward. */
typedef struct {
    vec3s corner, normal;
    float area;
} scene_triangle;

scene_triangle instance_triangle(const scene *world, const instance *placed, size_t triangle);

/* A world-space point of the request, in the scene's own coordinates. */
vec3s scene_point(const scene *world, const double point[3]);

#endif
