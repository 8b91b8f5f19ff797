/* Culls lights: uploads the grid that tells a shader which of them may reach a point. */
#ifndef GLISK_PASSES_LIGHT_GRID_H
#define GLISK_PASSES_LIGHT_GRID_H

#include "pipeline/job.h"
#include "scene/accel/light_cells.h"

light_source light_source_of(const light *l);

/* Whether it is cheaper to shade every light at every point. */
bool light_grid_needless(const job *j);

/* Fills `lights.grid`. */
void light_grid_upload(job *j);

#endif
