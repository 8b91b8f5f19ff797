/* Draws the scene's triangles into a view. Every kind of view goes through here. */
#ifndef GLISK_PASSES_RASTER_H
#define GLISK_PASSES_RASTER_H

#include "passes/job.h"
#include "passes/view.h"

/* The instances that have all the flags of `with` and none of `without`. */
typedef struct {
    unsigned with, without;
} selection;

typedef enum {
    RASTER_DEPTH,
    RASTER_VISIBILITY, /* depth, and which triangle is nearest */
    RASTER_BACKS,      /* the depth of the far side of the solid that `visibility` shows */
} raster_mode;

typedef struct {
    raster_mode mode;
    texture depth, visibility;
} raster_target;

bool selection_has(selection chosen, const instance *placed);

/* Clears a target and draws into it from now on. */
void raster_begin(const job *j, const raster_target *target);

/* Draws a view with its top left at (x, y). */
void raster_draw(const job *j, const raster_target *target, const view *v, int x, int y, selection chosen);

#endif
