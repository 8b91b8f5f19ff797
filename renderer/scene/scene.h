/* A request's scene as flat arrays for the passes: no GL, no JSON.
 *
 * Every position here is relative to `origin`, which is subtracted in double precision, so that a scene far from the
 * world's origin keeps its detail. The origin depends on the static objects alone, unless there are none. */
#ifndef GLISK_SCENE_SCENE_H
#define GLISK_SCENE_SCENE_H

#include <cglm/struct.h>

#include "request/request.h"
#include "scene/bounds.h"

typedef struct {
    vec3s position;
    float u;
    vec3s normal; /* unit length, or zero for "use the triangle's own" */
    float v;
} vertex;

typedef struct {
    vertex *vertices;
    uint32_t *indices;
    size_t vertex_count, triangle_count;
    bounds box;
    bool closed; /* the skin of a solid, wound counter-clockwise seen from outside */
    digest key;  /* equal keys mean equal meshes */
} mesh;

typedef struct {
    vec4s base_color; /* alpha is 1 unless it blends */
    vec3s emissive;
    float metallic, roughness;
} material;

typedef enum {
    INSTANCE_CASTS_SHADOW = 1 << 0,
    INSTANCE_RECEIVES_SSR = 1 << 1,
    INSTANCE_IN_REFLECTIONS = 1 << 2,
    INSTANCE_DYNAMIC = 1 << 3,
    INSTANCE_FLIPPED = 1 << 4, /* its transform mirrors, so the winding is reversed */
    INSTANCE_BLENDED = 1 << 5,
    INSTANCE_CLEAR = 1 << 6, /* its alpha leaves nothing to draw */
    INSTANCE_PLANAR = 1 << 7,
} instance_flags;

typedef struct {
    mat4s transform;
    bounds box;
    uint32_t mesh, material;
    uint32_t object_id; /* 1 + the object's index in the request */
    unsigned flags;
    int mirror; /* 1 + its index among the mirrors, or 0 */
} instance;

typedef struct {
    light_kind type;
    vec3s position;
    vec3s direction; /* unit; the way that the light travels */
    vec3s intensity; /* colour times intensity */
    float range;     /* 0 for none */
    float cos_inner, cos_outer;
    float angular_radius; /* radians; above 0 only for a sun taken from the sky */
    bool shadows;
} light;

/* A probe's volume is a box or a ball about `centre`, in axes turned by `rotation`. */
typedef struct {
    vec3s position; /* the capture point */
    vec3s centre;
    mat3s rotation;  /* its columns are the volume's axes */
    vec3s half_size; /* the radius three times for a ball */
    bool ball;
    vec3s trace_min, trace_max; /* the parallax box, in the volume's axes and relative to `centre` */
    float falloff, intensity;
    int depth; /* 0, or 1 + the greatest depth of the probes that contain it */
} probe;

typedef struct {
    double origin[3];
    mesh *meshes; /* no two are equal; primitives of one kind share a mesh and differ by transform */
    material *materials;
    instance *instances; /* the visible objects, in the request's order */
    light *lights;
    probe *probes; /* the enabled ones, deepest first, then by name; none when probes are switched off */
    size_t mesh_count, material_count, instance_count, light_count, probe_count;
    bounds box, static_box;
} scene;

bool scene_build(const glisk_request *request, const glisk_limits *limits, scene *out, glisk_error *error);
void scene_release(scene *world);

/* One triangle of an instance, as placed. The normal of a solid's points outward. */
typedef struct {
    vec3s corner, normal;
    float area;
} facet;

facet instance_facet(const scene *world, const instance *placed, size_t triangle);

/* A world-space point of the request, in the scene's own coordinates. */
vec3s scene_point(const scene *world, const double point[3]);

#endif
