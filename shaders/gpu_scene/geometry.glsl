// The scene's triangles, by index. renderer/gpu_scene/geometry.c fills these tables.
#ifndef LIB_GEOMETRY
#define LIB_GEOMETRY

#include "lib/gbuffer.glsl"
#include "gpu_scene/maps.glsl"

// Three rows of the transform; first triangle, material, flags and object id; its mirror's plane; the low corner of its
// bounds, with w = 1 if it is a solid whose triangles face out, -1 if in; the high corner, with the offset from its
// vertices to their extras.
uniform usamplerBuffer instance_table;
uniform usamplerBuffer triangle_table;
uniform samplerBuffer vertex_table;   // position and u; normal and v
uniform samplerBuffer extra_table; // tangent; colour; second UV set

const int INSTANCE_STRIDE = 7, NO_EXTRAS = 1 << 30;

vec4 instance_texel(int instance, int index)
{
    return uintBitsToFloat(texelFetch(instance_table, instance * INSTANCE_STRIDE + index));
}

uvec4 instance_indices(int instance)
{
    return texelFetch(instance_table, instance * INSTANCE_STRIDE + 3);
}

int instance_extras(int instance)
{
    return int(texelFetch(instance_table, instance * INSTANCE_STRIDE + 6).w);
}

// Multiply a vec4 from the left to place it.
mat3x4 instance_transform(int instance)
{
    return mat3x4(instance_texel(instance, 0), instance_texel(instance, 1), instance_texel(instance, 2));
}

struct Triangle {
    vec3 corner, edge_1, edge_2;
    vec3 face;
    mat3 normals, axes;
    float handedness; // of the axes
    uvec4 instance;
    ivec3 vertices;
    int extras;
};

Triangle triangle_fetch(int instance, int index)
{
    Triangle t;
    mat3x4 transform = instance_transform(instance);
    t.instance = instance_indices(instance);
    t.extras = instance_extras(instance);
    t.vertices = ivec3(texelFetch(triangle_table, int(t.instance.x) + index).xyz);
    ivec3 at = t.vertices * 2;
    vec3 corner = texelFetch(vertex_table, at.x).xyz;
    t.corner = vec4(corner, 1.0) * transform;
    t.edge_1 = vec4(texelFetch(vertex_table, at.y).xyz - corner, 0.0) * transform;
    t.edge_2 = vec4(texelFetch(vertex_table, at.z).xyz - corner, 0.0) * transform;
    t.face = unit(cross(t.edge_1, t.edge_2));
    // Normals go by the cofactors of the transform, which a flattened object has too.
    t.axes = transpose(mat3(transform));
    mat3 cofactors = mat3(cross(t.axes[1], t.axes[2]), cross(t.axes[2], t.axes[0]), cross(t.axes[0], t.axes[1]));
    t.handedness = dot(unit(cofactors[0]), t.axes[0]) < 0.0 ? -1.0 : 1.0;
    cofactors *= t.handedness;
    t.normals = cofactors * mat3(texelFetch(vertex_table, at.x + 1).xyz, texelFetch(vertex_table, at.y + 1).xyz,
                                 texelFetch(vertex_table, at.z + 1).xyz);
    return t;
}

// The weights of the two edges in an offset within the triangle's plane.
vec2 triangle_weights(Triangle t, vec3 offset)
{
    float area = max(dot(cross(t.edge_1, t.edge_2), t.face), TINY);
    return vec2(dot(cross(offset, t.edge_2), t.face), dot(cross(t.edge_1, offset), t.face)) / area;
}

struct Corner {
    vec4 uvs, tangent, color;
};

Corner corner_fetch(int extras, int vertex)
{
    vec2 uv = vec2(texelFetch(vertex_table, 2 * vertex).w, texelFetch(vertex_table, 2 * vertex + 1).w);
    if (extras == NO_EXTRAS)
        return Corner(uv.xyxy, vec4(0.0), vec4(1.0));
    int at = 3 * (vertex + extras);
    return Corner(vec4(uv, texelFetch(extra_table, at + 2).xy), texelFetch(extra_table, at), texelFetch(extra_table, at + 1));
}

struct Corners {
    mat3x4 uvs, tangents, colors;
};

Corners triangle_corners(Triangle t)
{
    Corner a = corner_fetch(t.extras, t.vertices.x), b = corner_fetch(t.extras, t.vertices.y), c = corner_fetch(t.extras, t.vertices.z);
    return Corners(mat3x4(a.uvs, b.uvs, c.uvs), mat3x4(a.tangent, b.tangent, c.tangent), mat3x4(a.color, b.color, c.color));
}

#endif
