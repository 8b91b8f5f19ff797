/* Shades one layer of a picture: its jittered samples, their rays, the filter and the blend. */
#ifndef GLISK_PIPELINE_LAYER_H
#define GLISK_PIPELINE_LAYER_H

#include "pipeline/tiers.h"
#include "resources/irradiance_grid.h"
#include "resources/picture.h"
#include "techniques/gbuffer/gbuffer.h"

/* What the layers of one picture share. */
typedef struct {
    light_transport transport;
    timer *timer;
    view view;
    const mirror_list *mirrors;
    screen_source opaque_points, opaque_frame; /* what the rays of blended layers march */
    irradiance_grid mirrored_light[MAX_MIRRORS];
    picture picture;
} frame;

vec2s jitter_of(int index, int count);

/* Layer 0 is opaque; 1 is the nearest blended surface that does not refract, 2 the next. */
gbuffer_options layer_options(const light_transport *t, int layer);

/* A mirror shows a blended surface as solid in the share of its samples that matches the surface's alpha. */
gbuffer_options mirror_options(const light_transport *t, float progress);

/* Shades a layer in `source`, and lays it over the picture so far. Another side than the front only adds its light. */
void shade_layer(const frame *f, gbuffer_options options, screen_source *source, const irradiance_grid *light);

#endif
