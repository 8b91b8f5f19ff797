/* Sorts lights into the cells of space that they reach, for shaders/gpu_scene/light_grid.glsl.
 *
 * Lights whose reaches are within a factor of two share a level: a spatial hash grid, with cells as wide as the longest
 * of those reaches. Lights that never end have a level of one bucket. */
#ifndef GLISK_SCENE_ACCEL_LIGHT_CELLS_H
#define GLISK_SCENE_ACCEL_LIGHT_CELLS_H

#include <cglm/struct.h>
#include <stdbool.h>
#include <stdint.h>

/* One for each exponent of a float, and so one for infinity. */
enum { MAX_LIGHT_LEVELS = 256 };

/* What every light has. */
typedef struct {
    vec3s position;
    float inverse_reach; /* 0 if it never ends */
    vec3s intensity;
    float inverse_range;
} light_source;

typedef struct {
    float cells_per_metre;
    uint32_t first_bucket, bucket_mask;
    uint32_t longest; /* how many lights its fullest bucket lists */
} light_level;

typedef struct {
    light_level levels[MAX_LIGHT_LEVELS];
    size_t level_count, bucket_count, entry_count;
    uint32_t *starts;  /* of each bucket in `entries`, and then the end of the last */
    uint32_t *entries; /* the indices of lights, rising within a bucket */
} light_cells;

/* False when memory, or 32 bits of index, run out. Release it either way. */
bool light_cells_build(const light_source *lights, size_t count, light_cells *out);
void light_cells_release(light_cells *cells);

#endif
