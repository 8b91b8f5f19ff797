/* Punctual and box lights, and the grid that culls them (shaders/gpu_scene/lights.glsl and light_grid.glsl). */
#ifndef GLISK_GPU_SCENE_LIGHTS_H
#define GLISK_GPU_SCENE_LIGHTS_H

#include "gpu_scene/environment.h"

/* As scene/accel/light_cells.h describes. `sources` has the list's lights and then those of type `points`. */
typedef struct {
    texture sources, levels, starts, entries;
    int level_count;     /* 0 when the lights are too few to cull */
    size_t longest_walk; /* no point has more lights to look at */
} light_grid;

/* The scene's lights, then the skies' suns. */
typedef struct {
    light *all;
    size_t count;
    texture table;
    bool any_box, any_sun, any_shadowed;
    light_grid grid;
} light_list;

/* Fills all but `grid`. The caller frees `all`. */
light_list lights_upload(gpu *g, const scene *world, const environment *e);

/* Whether it is cheaper to shade every light at every point. */
bool light_grid_needless(const light_list *lights, const glisk_request *request);
light_grid light_grid_upload(gpu *g, const light_list *lights, const scene *world, const glisk_request *request);

/* The program needs the macro BOXES if `any_box`, and CULLED if `grid` has levels. */
void lights_bind(gpu *g, const light_list *lights);

#endif
