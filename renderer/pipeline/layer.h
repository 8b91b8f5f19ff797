/* Shades one layer of a picture: its jittered samples, their rays, the filter and the blend. */
#ifndef GLISK_PIPELINE_LAYER_H
#define GLISK_PIPELINE_LAYER_H

#include "pipeline/buckets.h"
#include "pipeline/tiers.h"
#include "resources/irradiance_grid.h"
#include "resources/picture.h"
#include "techniques/gbuffer/gbuffer.h"

enum { MOST_KEPT_DEPTHS = 8 };

/* What the layers of one picture share. */
typedef struct {
    light_transport transport;
    timer *timer;
    view view;
    const mirror_list *mirrors;
    screen_source opaque_points, opaque_frame; /* what the rays of blended layers march */
    bucket_grid buckets;
    texture opaque_depths[MOST_KEPT_DEPTHS]; /* of the first samples, if blended layers follow */
    texture opaque_points_depth;
    irradiance_grid mirrored_light[MAX_MIRRORS];
    picture picture;
} frame;

vec2s jitter_of(int index, int count);

/* Layer 0 is opaque; 1 is the nearest blended surface that does not refract, 2 the next. */
gbuffer_options layer_options(const light_transport *t, int layer);

/* A mirror shows a blended surface as solid in the share of its samples that matches the surface's alpha. */
gbuffer_options mirror_options(const light_transport *t, float progress);

/* Draws and lights a view for rays to march, with diffuse light from a grid. */
void shade_source(const light_transport *t, const gbuffer_options *options, const irradiance_grid *light, int sample,
                  screen_source *seen);

/* Shades a layer in `source`, which has the size of a bucket, and lays it over the picture so far. Another side than
 * the front only adds its light. */
void shade_layer(const frame *f, gbuffer_options options, screen_source *source, const irradiance_grid *light);

#endif
