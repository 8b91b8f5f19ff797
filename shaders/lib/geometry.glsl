// The scene's triangles and materials, by index. renderer/passes/geometry.c fills these tables.
#ifndef LIB_GEOMETRY
#define LIB_GEOMETRY

#include "lib/gbuffer.glsl"

// Three rows of the transform; first triangle, material, flags and object id; its mirror's plane; the low corner of its
// bounds, with w = 1 if it is a solid whose triangles face out, -1 if in; the high corner.
uniform usamplerBuffer instance_table;
uniform usamplerBuffer triangle_table;
uniform samplerBuffer vertex_table;   // position and u; normal and v
uniform samplerBuffer material_table; // base colour; emission; roughness and metallic

const int INSTANCE_STRIDE = 7;

vec4 instance_texel(int instance, int index)
{
    return uintBitsToFloat(texelFetch(instance_table, instance * INSTANCE_STRIDE + index));
}

uvec4 instance_indices(int instance)
{
    return texelFetch(instance_table, instance * INSTANCE_STRIDE + 3);
}

// Multiply a vec4 from the left to place it.
mat3x4 instance_transform(int instance)
{
    return mat3x4(instance_texel(instance, 0), instance_texel(instance, 1), instance_texel(instance, 2));
}

struct Triangle {
    vec3 corner, edge_1, edge_2;
    vec3 face;
    mat3 normals;
    uvec4 instance;
};

Triangle triangle_fetch(int instance, int index)
{
    Triangle t;
    mat3x4 transform = instance_transform(instance);
    t.instance = instance_indices(instance);
    ivec3 at = ivec3(texelFetch(triangle_table, int(t.instance.x) + index).xyz) * 2;
    vec3 corner = texelFetch(vertex_table, at.x).xyz;
    t.corner = vec4(corner, 1.0) * transform;
    t.edge_1 = vec4(texelFetch(vertex_table, at.y).xyz - corner, 0.0) * transform;
    t.edge_2 = vec4(texelFetch(vertex_table, at.z).xyz - corner, 0.0) * transform;
    t.face = unit(cross(t.edge_1, t.edge_2));
    // Normals go by the cofactors of the transform. Their sign does not matter: every surface has two sides.
    mat3 axes = transpose(mat3(transform));
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    t.normals = cofactors * mat3(texelFetch(vertex_table, at.x + 1).xyz, texelFetch(vertex_table, at.y + 1).xyz,
                                 texelFetch(vertex_table, at.z + 1).xyz);
    return t;
}

// The weights of the second and third corner at a point in the triangle's plane.
vec2 triangle_weights(Triangle t, vec3 point)
{
    vec3 offset = point - t.corner;
    float area = max(dot(cross(t.edge_1, t.edge_2), t.face), TINY);
    return vec2(dot(cross(offset, t.edge_2), t.face), dot(cross(t.edge_1, offset), t.face)) / area;
}

// The surface at a point of a triangle, seen from the direction `view`. The caller sets its footprint.
Surface triangle_surface(Triangle t, vec2 weights, vec3 view)
{
    Surface s;
    s.position = t.corner + weights.x * t.edge_1 + weights.y * t.edge_2;
    s.footprint = 0.0;
    s.face = t.face == vec3(0.0) ? view : dot(t.face, view) < 0.0 ? -t.face : t.face;
    vec3 normal = unit(t.normals * vec3(1.0 - weights.x - weights.y, weights));
    normal = normal == vec3(0.0) ? s.face : dot(normal, s.face) < 0.0 ? -normal : normal;
    // At an outline a smooth normal can point away from the viewer.
    s.normal = normalize(normal + view * max(1e-3 - dot(normal, view), 0.0));

    int at = int(t.instance.y) * 3;
    vec4 color = texelFetch(material_table, at);
    vec2 finish = texelFetch(material_table, at + 2).xy;
    s.material = Material(color.rgb, finish.x, finish.y);
    s.alpha = color.a;
    s.emission = texelFetch(material_table, at + 1).rgb;
    s.flags = t.instance.z | (traced_share(s.material) > 0.0 ? TRACED : 0u);
    s.object_id = t.instance.w;
    return s;
}

#endif
