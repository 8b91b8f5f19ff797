// The vertices of the paths that fill the irradiance cache, and the fixed-point sums of its cells.

#include "tables/lights.h"

const uint LEAVES_NOT = 0u, LEAVES_DIFFUSELY = 1u, LEAVES_OTHERWISE = 2u;

struct PathVertex {
    vec3 light;  // that it sends back, but for its indirect light
    vec3 albedo; // for that
    vec3 onward; // if it leaves diffusely, the irradiance of area lights over pi; else the weight of the next vertex
    vec3 direct; // irradiance over pi
    uint key, leaves;
};

ivec2 vertex_texel(ivec2 path, int depth, int part)
{
    return path * ivec2(CACHE_VERTEX_TEXELS, CACHE_PATH_VERTICES) + ivec2(part, depth);
}

uvec4 vertex_pack(PathVertex v, int part)
{
    vec3 color = part == 0 ? v.light : part == 1 ? v.albedo : part == 2 ? v.onward : v.direct;
    // A comparison is false for what is not a number.
    return uvec4(floatBitsToUint(mix(vec3(0.0), color, lessThan(color, vec3(1e30)))), part == 0 ? v.key : v.leaves);
}

// A slot's sums lie side by side: red, green, blue, the count, and the bits of the greatest sample.
const int SUM_COUNT = 3, SUM_GREATEST = 4;

ivec2 sum_texel(ivec2 slot, int which)
{
    return ivec2(slot.x * CACHE_SUMS + which, slot.y);
}
