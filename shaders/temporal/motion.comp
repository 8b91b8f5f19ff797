#version 450
// Follows the point that each pixel shows back to the frame before: the same place on the same triangle.

#include "gpu_scene/geometry.glsl"
#include "lib/grid.glsl"
#include "temporal/motion.glsl"

ROW(Former, former_read, FORMER_ROW)

uniform usampler2D visibility;
uniform usamplerBuffer former_table;
uniform samplerBuffer former_vertices;

uniform writeonly image2D out_shift;  // as screen_shift(); the instance, from 1
uniform writeonly image2D out_place;  // the former position; the former instance
uniform writeonly image2D out_facing; // the former normal; 1 if it is blended or has a clearcoat

// A corner and two edges.
mat3 placed_triangle(samplerBuffer table, ivec3 vertices, mat3x4 transform)
{
    vec3 corner = texelFetch(table, 2 * vertices.x).xyz;
    return mat3(vec4(corner, 1.0) * transform, vec4(texelFetch(table, 2 * vertices.y).xyz - corner, 0.0) * transform,
                vec4(texelFetch(table, 2 * vertices.z).xyz - corner, 0.0) * transform);
}

mat3 axes_of(mat3 triangle)
{
    vec3 along = unit(triangle[1]), face = unit(cross(triangle[1], triangle[2]));
    return mat3(along, cross(face, along), face);
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    ivec2 visible = ivec2(texelFetch(visibility, pixel, 0).xy);
    int instance = max(visible.x - 1, 0);
    Triangle t = triangle_fetch(instance, visible.y);
    Former former = former_read(former_table, instance * ROW_TEXELS(FORMER_ROW));
    mat3x4 transform = mat3x4(former.to_x, former.to_y, former.to_z);
    mat3 now = placed_triangle(vertex_table, t.vertices, instance_transform(t.instance));
    mat3 before = placed_triangle(former_vertices, t.vertices + former.vertex_offset, transform);

    // Only the difference is interpolated, so that what stood still has not moved by a rounding error.
    vec3 weights = vec3(1.0, clamp(triangle_weights(t, s.position - t.corner), -0.25, 1.25));
    vec3 place = s.position + (former.number > 0 ? (before - now) * weights : origin_shift);
    vec3 facing = former.number > 0 ? axes_of(before) * (s.smooth_normal * axes_of(now)) : s.smooth_normal;
    bool shown = s.footprint > 0.0;
    imageStore(out_shift, pixel, shown ? vec4(screen_shift(s.position, place), visible.x) : vec4(0.0, 0.0, 1.0, 0.0));
    imageStore(out_place, pixel, shown ? vec4(place, former.number) : vec4(0.0));
    imageStore(out_facing, pixel, shown ? vec4(facing, former.layered) : vec4(0.0));
}
