#include "techniques/reflections/ray_rate.h"

ray_tiles ray_rate_choose(gpu *g, const gbuffer *surfaces, texture albedo)
{
    int width = surfaces->width, height = surfaces->height;
    texture glossy = tile_marks_of_light(g, albedo);
    tile_list candidates = tiles_marked(g, width, height, glossy);
    program_use(g, "ray_rate", NULL);
    uniform_texture(g, "shapes", surfaces->normal);
    uniform_number(g, "pixel_angle", 1.0 / height);
    texture dense = tiles_dispatch_marking(g, &candidates);
    ray_tiles divided = {.dense = tiles_marked(g, width, height, dense)};
    divided.sparse = tiles_except(g, width, height, glossy, dense);
    divided.sparse.half_rate = true;
    return divided;
}
