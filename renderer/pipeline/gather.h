/* The sequence that gathers diffuse light for a view, at a sparse grid of points. */
#ifndef GLISK_GATHER_H
#define GLISK_GATHER_H

#include "techniques/diffuse/diffuse.h"
#include "techniques/gbuffer/gbuffer.h"
#include "techniques/reflections/ssr.h"

/* `options` choose the view's surfaces. Their rays march `behind` if it is given, and else those surfaces themselves,
 * which are then left in `own` unless that is NULL. */
gathered_light gather_diffuse(const job *j, const view *v, gbuffer_options options, const screen_source *behind,
                              screen_source *own);

#endif
