#version 450
// Marks the tiles that need a reflection ray in every pixel. In the others, the lobes of neighbours overlap.

#include "lib/tiles.glsl"
#include "lib/gbuffer.glsl"

layout(rgba32ui) uniform readonly uimage2D shapes;
uniform float pixel_angle;
uniform writeonly image2D out_marks;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    uvec4 own = imageLoad(shapes, pixel), other = imageLoad(shapes, min(pixel + 1, size - 1));
    float roughness = unpackUnorm2x16(own.w).x;
    bool alike = own.z == other.z && (own.z & (1u << SURFACE_FLAG_BITS) - 1u & -SURFACE_TRACED) == SURFACE_TRACED &&
                 abs(unpackUnorm2x16(other.w).x - roughness) < 0.1 * roughness;
    bool overlap = distance(unpack_direction(own.x), unpack_direction(other.x)) + pixel_angle < square(roughness);
    if (!alike || !overlap || any(equal(pixel, size - 1)))
        imageStore(out_marks, pixel / TILE, vec4(1.0));
}
