/* Draws the scene's triangles into a view. Every kind of view goes through here. */
#ifndef GLISK_PASSES_RASTER_H
#define GLISK_PASSES_RASTER_H

#include "gpu_scene/view.h"
#include "pipeline/job.h"

/* The instances that have all the flags of `with`, none of `without`, and that stop at least `least_opacity` of the
 * light. Of one whose alpha varies, `with` chooses the opaque or the blended part. */
typedef struct {
    unsigned with, without;
    float least_opacity;
    bool by_camera;        /* a one-sided surface is then unseen from behind; it still stops light and rays */
    const uint32_t *among; /* if given, raster_draw() looks only at these instances, which are in the draw order */
    size_t among_count;
} selection;

typedef enum {
    RASTER_DEPTH,
    RASTER_VISIBILITY, /* depth, and in `color` which triangle is nearest */
    RASTER_BACKS,      /* the depth of the far side of the solid that `color` shows */
    RASTER_PEELED,     /* as RASTER_VISIBILITY, of what lies behind the depths in `other` */
    RASTER_OCCLUDERS,  /* erases from `color` what they hide */
    RASTER_VEILS,      /* of blended surfaces before `depth`: the nearest in `color`, and in `other` what passes them */
} raster_mode;

typedef struct {
    raster_mode mode;
    texture depth, color, other;
} raster_target;

bool selection_has(selection chosen, const scene *world, const instance *placed);
bool selection_any(selection chosen, const scene *world);

/* Fails, before any work, if the camera's view would draw more than the limit `triangles`. */
void raster_check_camera(const job *j);

/* Draws into a target from now on, after clearing what its mode fills. */
void raster_begin(const job *j, const raster_target *target);

/* Draws a view with its top left at (x, y). */
void raster_draw(const job *j, const raster_target *target, const view *v, int x, int y, selection chosen);

#endif
