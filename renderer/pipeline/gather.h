/* The sequences of passes that gather diffuse light. */
#ifndef GLISK_PIPELINE_GATHER_H
#define GLISK_PIPELINE_GATHER_H

#include "pipeline/tiers.h"
#include "resources/irradiance_grid.h"
#include "techniques/gbuffer/gbuffer.h"

/* At a sparse grid of points on the surfaces that `options` choose. Their rays march `behind` if it is given, and else
 * those surfaces themselves, which are then left in `own` unless that is NULL. */
irradiance_grid gather_diffuse(const light_transport *t, const view *v, gbuffer_options options,
                               const screen_source *behind, screen_source *own);

/* Adds the batch's rays, all in world space, and more where they are needed. Returns the rate of each tile. */
ray_tiles gather_traced(const light_transport *t, ray_batch rays, const irradiance_grid *light);

/* Fills the grid's `screens`, from `rays.count` shadow rays a point, for a picture of so many pixels. */
void gather_screens(gpu *g, const gpu_scene *s, ray_batch rays, size_t pixels, const irradiance_grid *light);

#endif
