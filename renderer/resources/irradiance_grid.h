/* Diffuse light as gathered at the texels of a sparse G-buffer (shaders/resources/irradiance.glsl). */
#ifndef GLISK_RESOURCES_IRRADIANCE_GRID_H
#define GLISK_RESOURCES_IRRADIANCE_GRID_H

#include "resources/gbuffer.h"

typedef struct {
    texture position, normal; /* of the points */
    texture sky, bounce, moments, screens;
    int square;    /* the side of each probe among the points; 0 if they are of one view */
    bool catchers; /* some points may lie on one */
} irradiance_grid;

irradiance_grid irradiance_grid_create(gpu *g, int width, int height, bool with_screens);

/* The same points, with new means of zero. */
irradiance_grid irradiance_grid_renewed(gpu *g, irradiance_grid light);

/* Copies the points' places, so that their G-buffer need not be kept. */
void irradiance_grid_place(gpu *g, const irradiance_grid *light, const gbuffer *points);
void irradiance_grid_bind(gpu *g, const irradiance_grid *light);

#endif
