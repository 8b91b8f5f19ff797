/* Finds the surface that each texel of a view or a probe shows. */
#ifndef GLISK_PASSES_GBUFFER_H
#define GLISK_PASSES_GBUFFER_H

#include "gpu_scene/raster.h"

/* `planes` has room for a depth pyramid only `for_view`, as opposed to probes. */
surface_buffer surface_buffer_create(gpu *g, int width, int height, bool for_view);

/* Sets the uniforms of shaders/lib/gbuffer.glsl and brdf.glsl. */
void surface_buffer_bind(const job *j, const surface_buffer *surfaces);

/* Sets the images that a G-buffer and its planes are written to. */
void surface_buffer_bind_output(gpu *g, const surface_buffer *surfaces);

/* The blocks that send reflection rays from a mirror, numbered from 1, or with 0 from any other surface. */
block_list surface_blocks_traced(gpu *g, const surface_buffer *surfaces, int mirror, const texture *allowed);

/* As in shaders/gpu_scene/materials.glsl. Normal maps are left out where texels are too far apart to follow them. */
typedef enum { WITHOUT_RELIEF, WITH_RELIEF, CLEARCOAT } surface_kind;

typedef struct {
    selection chosen;
    surface_kind wanted;
    int samples;        /* how many jittered frames will be averaged */
    int layer;          /* above 0: the chosen surface that is so many deep, where nothing opaque hides it */
    bool traced;        /* rays will march it, so they need the objects' thickness */
    bool all_solid;     /* they also hit what is not `in_reflections` */
    texture visibility; /* if given, of GL_RG32UI: it receives the instance and the triangle of each pixel */
} gbuffer_options;

/* Leaves the list of `shown` blocks on the stack of textures. */
void gbuffer_capture(const job *j, const view *v, const gbuffer_options *options, surface_buffer *out);

/* The same in steps, to fill only some blocks of a G-buffer that starts out clear. Filling spoils the drawn depth. */
void gbuffer_clear(gpu *g, const surface_buffer *surfaces);
raster_target gbuffer_rasterise(const job *j, const view *v, const gbuffer_options *options);
void gbuffer_fill(const job *j, const view *v, const gbuffer_options *options, raster_target *drawn,
                  const block_list *blocks, surface_buffer *out);

extern const selection PROBE_CONTENT;

/* The static scene as rasterised all around a point. */
typedef struct {
    vec3s centre;
    int side;
    float near;
    texture visibility, backs;
} cube_capture;

cube_capture gbuffer_rasterise_cube(const job *j, vec3s centre, int side);
void gbuffer_unfold_cube(const job *j, const cube_capture *cube, const surface_buffer *atlas, region square);

#endif
