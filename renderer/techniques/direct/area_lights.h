/* The light of screens. World-space rays find its shadows, so it needs neither the screen-space tier nor probes. */
#ifndef GLISK_PASSES_SCREENS_H
#define GLISK_PASSES_SCREENS_H

#include "techniques/diffuse/diffuse.h"

/* Fills the light's `screens`, from `rays->count` shadow rays a point. */
void screens_gather(const job *j, const ray_batch *rays, const gathered_light *light);

/* Adds their specular reflection to the rays' `aimed_light`. */
void screens_reflect(const job *j, const ray_batch *rays);

bool image_is_of_screens(glisk_image_kind kind);

/* Traces what one of those images needs, and selects the program that writes it. */
void screens_use_image(const job *j, glisk_image_kind kind, const surface_buffer *centres);

#endif
