/* Chooses the views from which a light's shadows are drawn. They depend on the casters and never on the camera. */
#ifndef GLISK_PASSES_SHADOW_VIEWS_H
#define GLISK_PASSES_SHADOW_VIEWS_H

#include "gpu_scene/raster.h"

enum { MAX_FITTED_VIEWS = 4 };

/* Nested views, the finest first, each around the casters below some size: a vast floor then costs the things on it no
 * detail. A light that shines all around also has the six faces of a cube, for the rest. */
typedef struct {
    camera cameras[MAX_FITTED_VIEWS + 6];
    int fitted;
    bool cube;
    bool distant; /* the views hold the whole scene */
} shadow_views;

/* The same casters, among only those that the light reaches. `room` has a place for every instance. */
selection shadow_casters_of(const gpu_scene *s, const light *l, selection casters, uint32_t *room);

/* Each view just fits what it must show; the caller adds a margin for its filter. `casters` are as above. */
shadow_views shadow_views_choose(const scene *world, const light *l, selection casters);

#endif
