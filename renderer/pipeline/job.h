/* What the passes of one request share: the request, its scene, and the results of the passes before. */
#ifndef GLISK_PASSES_JOB_H
#define GLISK_PASSES_JOB_H

#include "assets/store/source.h"
#include "gpu/tiles.h"
#include "gpu_scene/light_tables.h"
#include "gpu_scene/tree_tables.h"
#include "gpu_scene/view.h"
#include "scene/sky/sky.h"
#include "techniques/temporal/temporal_tables.h"

/* A G-buffer (shaders/lib/gbuffer.glsl) with its light: of a view, or of all probes side by side. */
typedef struct {
    int width, height;
    texture position, shape, paint, finish;
    texture planes;   /* what rays march: a depth pyramid, or a probe's distances */
    texture arriving; /* direct light, as in shaders/resources/direct_light.glsl */
    texture direct;   /* as it leaves toward the eye; probes have none */
    texture ambient;
    block_list shown; /* where it has any surface; its light is defined only there */
    vec4s eye;        /* a point, or with w = 0 the direction toward an orthographic camera */
} surface_buffer;

/* The scene's meshes, in the order of their keys. */
typedef struct {
    texture vertices, extras, triangles;
} mesh_tables;

/* Where one of them starts in each table. */
typedef struct {
    size_t vertex, extra, triangle;
} mesh_start;

enum { MAP_PAGES = 4 };

/* The images of material maps. */
typedef struct {
    texture pages[MAP_PAGES], table;
    int page_count;
    bool shared_exponents; /* some image has them */
    int row_bits;
} map_images;

/* Where the meshes are placed, and how they look. */
typedef struct {
    texture instances, materials;
    mesh_start *starts;               /* by mesh */
    uint32_t *draw_order;             /* instances, with those that one call can draw together */
    bool static_crowd, dynamic_crowd; /* some instances are INSTANCE_LOW_LOD */
} instance_tables;

typedef struct {
    texture map, levels, irradiance;
    light suns[SKY_MAX_SUNS];
    size_t sun_count;
} environment;

/* As shaders/pathtrace/sky_sampling.glsl reads it. */
typedef struct {
    texture shares;
    int columns, rows;
} sky_table;

/* A request may give diffuse light and reflections maps of their own. */
typedef enum { SKY_BACKGROUND, SKY_DIFFUSE, SKY_SPECULAR, SKY_ROLES } sky_role;

typedef struct {
    texture table;
    int count;
    float power;
    float brightest; /* luminance; infinite if some are in no probe, so that only aimed rays find them */
    bool mapped;     /* some glow by a map */
} emitter_list;

/* The scene's own probes first, in its order; then the automatic ones; then the capture for `bake_from`, if any. */
typedef struct {
    surface_buffer atlas;
    texture centres;
    int count, columns, side;
    bounds box;     /* of all that they hold */
    float dimmest;  /* the mean luminance of ambient light around the probe that has least */
    bool any_plain; /* some are pictures with no distances */
    int pool;       /* the first so many may be marched */
    int global;     /* the index of the capture for `bake_from`, or -1 */
} probe_set;

/* The probes' surfaces. Only those that were loaded from a file have their light yet. */
typedef struct {
    probe_set fine, coarse;
} probe_captures;

/* The screens, and the pictures that they show. */
typedef struct {
    texture table, texels;
} screen_frames;

/* The shaded view in linear light, premultiplied by coverage, with no background. */
typedef struct {
    texture color, reflection, sources;
    texture cover;        /* how much of the background it hides, by colour; how much of a pixel shows a surface */
    double typical_light; /* luminance, for automatic exposure; 0 if there is none */
    double shares[4];     /* of planar reflections, the screen, probes and rays, over the pixels that show a surface */
    double cost_ms;
    bool cost_in_doubt; /* it includes the compiling of shaders */
    int traced_samples; /* by the path tracer */
    texture odd;        /* the colour by every other one of them */
    double noise;       /* that it left */
    bool paused;        /* its textures still hold sums */
} picture;

typedef struct {
    gpu *gpu;
    const glisk_request *request;
    glisk_render_options options;
    const glisk_limits *limits;
    asset_source *assets;
    asset_cache *decoded;
    texture brdf_table;

    scene world;
    camera eye;
    mirror_list mirrors;
    digest sky_contents[SKY_ROLES];
    mesh_tables meshes;
    map_images maps;
    instance_tables placed;
    mesh_trees mesh_trees;
    instance_tree instance_tree;
    environment skies[SKY_ROLES];
    sky_table sky_table;
    light_list lights;
    emitter_list emitters;
    shadow_maps shadows;
    screen_frames frames;
    probe_captures captures;
    probe_set probes;
    texture probe_volumes;
    picture picture;

    const frame_record *before; /* of the same sequence; NULL for a first frame */
    frame_record *record;       /* NULL outside a sequence */
    motion_field motion;
} job;

#endif
