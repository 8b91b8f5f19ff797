/* A G-buffer (shaders/lib/gbuffer.glsl) with its light: of a view, or of all probes side by side. */
#ifndef GLISK_RESOURCES_GBUFFER_H
#define GLISK_RESOURCES_GBUFFER_H

#include "gpu/tiles.h"
#include "gpu_scene/view.h"

typedef struct {
    int width, height;
    region whole; /* as in `view` */
    texture position, normal, color, material;
    texture lobes;      /* only for a view of a scene that has any */
    texture planes;     /* what rays march: a Hi-Z pyramid, or a probe's distances */
    texture irradiance; /* of direct light, as in shaders/lighting/direct_light.glsl */
    texture direct;     /* that light as it leaves toward the eye; probes have none */
    texture ambient;    /* the mean radiance of all other light */
    tile_list shown;    /* where it has any surface; its light is defined only there */
    vec4s eye;          /* a point, or with w = 0 the direction toward an orthographic camera */
} gbuffer;

/* A lit G-buffer with its Hi-Z, and the view that it shows. */
typedef struct {
    gbuffer surfaces;
    view view;
    bool wall_edge_on; /* so that rays may cross it unseen */
} screen_source;

/* `planes` has room for a pyramid only in a view of a scene. For probes, `viewed` is NULL. */
gbuffer gbuffer_create(gpu *g, int width, int height, const scene *viewed);
void gbuffer_clear(gpu *g, const gbuffer *surfaces);

/* Binds each texture under its member's name with this prefix. */
void gbuffer_bind_as(gpu *g, const gbuffer *surfaces, const char *prefix);

/* As the G-buffer that the pass works on. */
void gbuffer_bind(gpu *g, const gbuffer *surfaces);

/* The tiles that send reflection rays from a mirror, numbered from 1, or with 0 from any other surface. */
tile_list gbuffer_tiles_traced(gpu *g, const gbuffer *surfaces, int mirror, const texture *allowed);

#endif
