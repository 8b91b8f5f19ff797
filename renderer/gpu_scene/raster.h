/* Draws the scene's triangles into a view. Every kind of view goes through here. */
#ifndef GLISK_GPU_SCENE_RASTER_H
#define GLISK_GPU_SCENE_RASTER_H

#include "gpu_scene/gpu_scene.h"
#include "gpu_scene/view.h"

typedef enum {
    RASTER_DEPTH,
    RASTER_VISIBILITY,    /* depth, and in `color` which triangle is nearest */
    RASTER_BACKS,         /* the depth of the far side of the solid that `color` shows */
    RASTER_PEELED,        /* as RASTER_VISIBILITY, of what lies behind the depths in `other` */
    RASTER_TRANSMITTANCE, /* of blended surfaces before `depth`: the nearest in `color`, and in `other` what passes */
} raster_mode;

typedef struct {
    raster_mode mode;
    texture depth, color, other;
    int samples;                 /* how many jittered frames will be averaged; 0 counts as 1 */
    bool keeps_depth;            /* it is not cleared, and hides what lies behind it */
    bool decals;                 /* are drawn a little nearer, so that one which lies in a surface stays visible */
    texture front_transmittance; /* of the blended surfaces before `depth`, if that has been drawn too */
} raster_target;

/* Fails if a view would draw more than the limit `triangles`. */
void raster_check_triangles(gpu *g, const gpu_scene *s, const view *v, selection chosen);

/* Draws into a target from now on, after clearing what its mode fills. */
void raster_begin(gpu *g, const gpu_scene *s, const raster_target *target);

/* Draws a view with its top left at (x, y). */
void raster_draw(gpu *g, const gpu_scene *s, const raster_target *target, const view *v, int x, int y,
                 selection chosen);

#endif
