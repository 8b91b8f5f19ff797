/* A request as plain data, defaults filled in. The field table gives each member's range, default and meaning.
 * Collections are sorted by name, so that nothing depends on the order in the file. */
#ifndef GLISK_REQUEST_REQUEST_H
#define GLISK_REQUEST_REQUEST_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/arena.h"
#include "base/hash.h"
#include "glisk/image.h"
#include "glisk/request.h"
#include "tables/material.h"

typedef struct {
    bool given;
    double value[3];
} optional_vec3;

typedef struct {
    bool given;
    double value;
} optional_number;

typedef struct {
    bool given, value;
} optional_flag;

/* Column-major. */
typedef struct {
    bool given;
    double value[16];
} optional_matrix;

typedef struct {
    float *values;
    size_t count;
} float_list;

typedef struct {
    double *values;
    size_t count;
} double_list;

typedef struct {
    uint32_t *values;
    size_t count;
} index_list;

typedef struct {
    const char **values;
    size_t count;
} name_list;

typedef struct {
    const char *reference; /* NULL when not given */
    const char *pointer;   /* where the request names it, for errors */
} asset_ref;

typedef enum { AXES_OPENGL, AXES_OPENCV } axes_kind;
typedef enum { FRAME_BY_SPHERE, FRAME_BY_OUTLINE } frame_by_kind;
typedef enum { PROJECTION_PERSPECTIVE, PROJECTION_EQUIRECTANGULAR } projection_kind;

/* In pixels, whose centres lie at whole numbers. */
typedef struct {
    double fx, fy, cx, cy;
} intrinsics_spec;

typedef struct {
    const char *name; /* of a camera in a model, or NULL */
    optional_vec3 position, target;
    double up[3];
    double fov;
    optional_number orthographic_height;
    name_list frame;
    double azimuth, elevation, margin;
    frame_by_kind frame_by;
    bool frame_orbit;
    optional_matrix matrix;
    axes_kind axes;
    intrinsics_spec intrinsics;
    bool intrinsics_given;
    projection_kind projection;
    double aperture;
    optional_number focus_distance;
} camera_spec;

typedef enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } alpha_kind;

#define MAP_SLOT(slot, srgb) slot,
typedef enum { NO_MAP = -1, MATERIAL_MAPS(MAP_SLOT) MAP_SLOTS } map_slot;

typedef double spec_float, spec_vec2[2], spec_vec3[3], spec_vec4[4];
#define FACTOR_VALUE(type, name, initial, map) spec_##type name;
#define FACTOR_GIVEN(type, name, initial, map) bool name;

/* A request can set the factors and maps that have a row in fields_material.c. */
typedef struct {
    const char *name;
    MATERIAL_FACTORS(FACTOR_VALUE)
    alpha_kind alpha_mode;
    bool unlit;
    int version;
    asset_ref maps[MAP_SLOTS], thickness_map, displacement_map, asset;
    double displacement_scale, uv_scale[2];
    struct {
        MATERIAL_FACTORS(FACTOR_GIVEN)
        bool alpha_mode, unlit, version, maps[MAP_SLOTS], thickness_map, displacement_map, asset, displacement_scale,
            uv_scale;
    } given; /* which were written, since only those override */
} material_spec;

typedef enum { SHAPE_PLANE, SHAPE_BOX, SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_TORUS, SHAPE_MESH, SHAPE_MODEL } shape_kind;

typedef struct {
    const char *name;
    optional_flag visible, casts_shadow, receives_ssr, in_reflections, dynamic, planar_reflection, catcher;
    const char *label; /* NULL when not given */
} node_spec;

typedef struct {
    const char *name;
    shape_kind shape;
    double size[3]; /* a plane's [x, z] is stored as x, 1, z */
    double radius, height, tube_radius;
    double_list positions;
    float_list normals, uvs, colors; /* 3 or 4 numbers a vertex, for the colours */
    index_list indices;
    asset_ref asset;
    const char *animation, *variant; /* NULL when not given */
    optional_number fit;
    material_spec *materials;
    node_spec *nodes;
    size_t material_count, node_count;
    const material_spec *material; /* never NULL: the default material when the object names none */
    double position[3];
    double rotation[4]; /* a unit quaternion x, y, z, w */
    double scale[3];
    optional_matrix matrix; /* as written; the three above hold its factors */
    const char *label;      /* NULL when not given */
    bool visible, casts_shadow, receives_ssr, in_reflections, dynamic, planar_reflection, catcher;
    bool dynamic_given; /* without it, what is animated is dynamic */
} object_spec;

typedef enum { LIGHT_POINT, LIGHT_SPOT, LIGHT_DIRECTIONAL, LIGHT_BOX, LIGHT_POINTS } light_kind;

typedef struct {
    const char *name;
    light_kind type;
    double color[3];
    double intensity;
    double position[3], direction[3]; /* the direction has length 1 */
    optional_number range;
    double inner_angle, outer_angle;
    double size[3];
    double_list positions;
    float_list colors;
    bool shadows;
} light_spec;

typedef enum { DIFFUSE_AREA, DIFFUSE_EMITTER_UV } diffuse_model_kind;

typedef struct {
    asset_ref map;
    optional_number u_start, u_end, v_start, v_end;
} attenuation_spec;

typedef struct {
    const char *name;
    double position[3], rotation[4];
    double width, aspect;
    asset_ref source;
    double intensity;
    diffuse_model_kind diffuse_model;
    int emitter_samples;
    attenuation_spec attenuation;
} screen_spec;

typedef struct {
    const char *name;
    optional_vec3 position, min, max, trace_min, trace_max;
    optional_number radius;
    double rotation[4];
    double falloff, intensity;
    asset_ref map;
    bool enabled;
} probe_spec;

typedef struct {
    optional_vec3 color; /* with neither this nor a map, the built-in studio */
    asset_ref map, diffuse_map, specular_map;
    optional_vec3 bake_from;
    double intensity, rotation;
} global_spec;

typedef enum { BACKGROUND_ENVIRONMENT, BACKGROUND_TRANSPARENT, BACKGROUND_COLOR } background_kind;

typedef struct {
    background_kind kind;
    double color[3];
} background_spec;

typedef enum { PARALLAX_DEPTH, PARALLAX_BOX, PARALLAX_NONE } parallax_kind;

typedef struct {
    bool enabled, automatic;
    int resolution, bounces;
    parallax_kind parallax;
} probe_settings;

typedef enum { TRACE_HIZ, TRACE_LINEAR } trace_kind;
typedef enum { ROUGH_STOCHASTIC, ROUGH_BLUR } rough_kind;
typedef enum { THICKNESS_AUTO, THICKNESS_INFINITE, THICKNESS_METRES } thickness_kind;

typedef struct {
    thickness_kind kind;
    double metres;
} thickness_spec;

typedef struct {
    bool enabled;
    trace_kind trace;
    int max_steps;
    double step_size, step_growth;
    int refine_steps;
    thickness_spec thickness;
    optional_number max_distance;
    double edge_fade, max_roughness;
    rough_kind rough;
    int rays, blur_levels;
    double resolution_scale;
    bool distance_attenuation, fresnel, diffuse;
} ssr_settings;

typedef struct {
    optional_flag enabled; /* not given for "auto" */
} ray_settings;

typedef enum { EXPOSURE_DEFAULT, EXPOSURE_AUTO, EXPOSURE_STOPS } exposure_kind;

typedef struct {
    exposure_kind kind;
    double stops; /* 0 unless the kind is EXPOSURE_STOPS */
} exposure_spec;

typedef enum { TONEMAP_NEUTRAL, TONEMAP_ACES, TONEMAP_AGX, TONEMAP_REINHARD, TONEMAP_NONE } tonemap_kind;

typedef enum { RENDERER_RASTER, RENDERER_REFERENCE } renderer_kind;

typedef struct {
    int width, height, samples;
    uint32_t seed;
    glisk_image_kind images[GLISK_IMAGE_KINDS];
    size_t image_count;
    glisk_format formats[GLISK_IMAGE_KINDS]; /* by kind */
    int quality;
    optional_number depth_unit;
    bool annotations;
    name_list object_order, label_order;
    renderer_kind renderer;
    bool cache;
    int repeat;
} output_spec;

enum { READS_BITS = 16 };

/* The digest of a request's objects for each bit of request_reads, once it has been asked for. */
typedef struct {
    pthread_mutex_t lock;
    unsigned known;
    digest by_bit[READS_BITS];
} object_digests;

struct glisk_request {
    camera_spec camera;
    material_spec *materials;
    object_spec *objects;
    light_spec *lights;
    probe_spec *probes;
    screen_spec *screens;
    size_t material_count, object_count, light_count, probe_count, screen_count;
    double time;

    global_spec global;
    background_spec background;
    probe_settings probe_settings;
    ssr_settings ssr;
    ray_settings rays;
    exposure_spec exposure;
    tonemap_kind tonemap;

    output_spec output;

    material_spec default_material; /* its name is empty */
    arena memory;                   /* owns all that the members point to, but for what is borrowed */
    glisk_request *lender;          /* if set, the materials, the objects and their digests are that request's */
    object_digests *digests;        /* NULL in a request that was not parsed */
    atomic_uint holders;            /* its caller, a cache, and the requests that borrow from it */
};

/* What a pass reads. Each row of the field table belongs to one of these, and an object's or a material's row counts
 * as static or dynamic by the object that uses it. A model's count as dynamic, since only its file says which of its
 * parts move: the scene's `static_assets` stands for the others. */
typedef enum {
    READS_STATIC_SHAPES = 1 << 0, /* names, shapes, placement and flags of the objects that are not dynamic */
    READS_DYNAMIC_SHAPES = 1 << 1,
    READS_STATIC_MATERIALS = 1 << 2,
    READS_DYNAMIC_MATERIALS = 1 << 3,
    READS_LIGHT_PLACES = 1 << 4,   /* all that a shadow map depends on */
    READS_LIGHT_COLORS = 1 << 5,   /* color and intensity */
    READS_SKY = 1 << 6,            /* global, but for bake_from */
    READS_PROBES = 1 << 7,         /* scene.probes, shading_environment.probes and bake_from */
    READS_VIEW = 1 << 8,           /* camera, size, samples and seed */
    READS_DISPLAY = 1 << 9,        /* background, exposure, tonemap, labels, and the images and their formats */
    READS_SCREEN_PLACES = 1 << 10, /* where screens stand, and their size */
    READS_SCREEN_LIGHT = 1 << 11,  /* all else of them */
    READS_TIERS = 1 << 12,         /* ssr and rays */
} request_reads;

/* Adds the values of all rows in `reads`. An asset adds only whether it is given: the caller adds its content. */
void request_hash(const glisk_request *request, unsigned reads, hasher *hash);

/* False for an object that has the default material. */
bool object_names_material(const glisk_request *request, const object_spec *object);

/* The item of a collection that has this name, or NULL. */
const void *collection_item(const char *name, const void *items, size_t count, size_t item_size);

/* Copies the fields that `over` gives. */
void material_spec_override(material_spec *spec, const material_spec *over);

/* Adds its values, and which of them are given. */
void material_spec_hash(const material_spec *spec, hasher *hash);

typedef enum { ASSET_IMAGE, ASSET_MODEL, ASSET_MATERIAL, ASSET_FOOTAGE /* an image or a video */ } asset_kind;
typedef bool asset_visitor(const asset_ref *asset, asset_kind kind, void *context);

/* Visits every asset that is given, in use or not. Stops, and returns false, when `visit` does. */
bool request_each_asset(const glisk_request *request, asset_visitor *visit, void *context);
bool material_spec_each_asset(const material_spec *spec, asset_visitor *visit, void *context);

/* Reads a material file as the `default_material` of a request that holds nothing else. Pointers, in errors and in its
 * assets, are into the file. */
glisk_request *request_parse_material(const char *json, size_t size, const glisk_limits *limits, glisk_error *error);

#endif
