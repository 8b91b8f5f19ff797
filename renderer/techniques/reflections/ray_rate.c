#include "techniques/reflections/ray_rate.h"

#include <stdlib.h>

ray_blocks thinning_divide(gpu *g, const surface_buffer *surfaces, texture albedo)
{
    int width = surfaces->width, height = surfaces->height;
    uint32_t *thin = block_marks_of_light(g, albedo);
    block_list glossy = blocks_marked(g, width, height, thin);
    program_use(g, "ray_rate", NULL);
    uniform_texture(g, "shapes", surfaces->shape);
    uniform_number(g, "pixel_angle", 1.0 / height);
    uint32_t *dense = blocks_dispatch_marking(g, &glossy);
    for (size_t i = 0; thin && dense && i < blocks_in_grid(width, height); i++)
        thin[i] = thin[i] && !dense[i];
    ray_blocks divided = {blocks_marked(g, width, height, dense), blocks_marked(g, width, height, thin)};
    divided.thin.thinned = true;
    free(thin);
    free(dense);
    return divided;
}
