#include "techniques/reflections/ray_rate.h"

#include <stdlib.h>

ray_tiles ray_rate_choose(gpu *g, const gbuffer *surfaces, texture albedo)
{
    int width = surfaces->width, height = surfaces->height;
    uint32_t *sparse = tile_marks_of_light(g, albedo);
    tile_list glossy = tiles_marked(g, width, height, sparse);
    program_use(g, "ray_rate", NULL);
    uniform_texture(g, "shapes", surfaces->normal);
    uniform_number(g, "pixel_angle", 1.0 / height);
    uint32_t *dense = tiles_dispatch_marking(g, &glossy);
    for (size_t i = 0; sparse && dense && i < tiles_in_grid(width, height); i++)
        sparse[i] = sparse[i] && !dense[i];
    ray_tiles divided = {tiles_marked(g, width, height, dense), tiles_marked(g, width, height, sparse)};
    divided.sparse.half_rate = true;
    free(sparse);
    free(dense);
    return divided;
}
