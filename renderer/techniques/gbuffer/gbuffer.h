/* Finds the surface that each texel of a view or a probe shows, by way of a visibility buffer. */
#ifndef GLISK_GBUFFER_GBUFFER_H
#define GLISK_GBUFFER_GBUFFER_H

#include "gpu_scene/raster.h"
#include "resources/gbuffer.h"

typedef struct {
    selection chosen;
    int wanted;                /* LAYER_BASE and its like: shaders/tables/geometry.h */
    int side;                  /* SIDE_FRONT and its like */
    int samples;               /* how many jittered frames will be averaged */
    float faint_roughness;     /* as in `quality` */
    int layer;                 /* above 0: the chosen surface that is so many deep, where nothing opaque hides it */
    const thickness_spec *ssr; /* if rays will march it: how thick they take objects to be */
    bool all_solid;            /* they also hit what is not `in_reflections` */
    bool weighted;             /* alpha includes the weight of shaders/lib/sample_weights.glsl */
    texture visibility;        /* if given, of GL_RG32UI: it receives the instance and the triangle of each pixel */
    texture opaque_depth;      /* if given, layer 0 leaves its depth there, which spares the others drawing it again */
} gbuffer_options;

/* Leaves the list of `shown` tiles on the stack of textures. */
void gbuffer_capture(gpu *g, const gpu_scene *s, const view *v, const gbuffer_options *options, gbuffer *out);

/* The same in steps, to fill only some tiles of a G-buffer that starts out clear. Filling spoils the drawn depth. */
raster_target gbuffer_rasterise(gpu *g, const gpu_scene *s, const view *v, const gbuffer_options *options);
void gbuffer_fill(gpu *g, const gpu_scene *s, const view *v, const gbuffer_options *options, raster_target *drawn,
                  const tile_list *tiles, gbuffer *out);

/* The static scene as rasterised all around a point. */
typedef struct {
    vec3s centre;
    int side;
    float near;
    texture visibility, backs;
} cube_capture;

cube_capture gbuffer_rasterise_cube(gpu *g, const gpu_scene *s, vec3s centre, int side);
void gbuffer_unfold_cube(gpu *g, const gpu_scene *s, const cube_capture *cube, const gbuffer *atlas, region square);

#endif
