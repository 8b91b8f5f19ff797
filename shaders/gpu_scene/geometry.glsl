// The scene's triangles, by index. renderer/gpu_scene/geometry.c fills these tables.

#include "lib/gbuffer.glsl"
#include "gpu_scene/maps.glsl"
#include "lib/table.glsl"

ROW(Instance, instance_read, INSTANCE_ROW)

uniform usamplerBuffer instance_table;
TABLE_RGB(usamplerBuffer, uvec3, uint, triangle_table)
TABLE(samplerBuffer, vec4, vertex_table) // position and u; normal and v
TABLE(samplerBuffer, vec4, extra_table)  // tangent; colour; second UV set

Instance instance_fetch(int index)
{
    return instance_read(instance_table, index * ROW_TEXELS(INSTANCE_ROW));
}

// Multiply a vec4 from the left to place it.
mat3x4 instance_transform(Instance placed)
{
    return mat3x4(placed.to_x, placed.to_y, placed.to_z);
}

struct Triangle {
    vec3 corner, edge_1, edge_2;
    vec3 face;
    mat3 normals, axes;
    float handedness; // of the axes
    Instance instance;
    ivec3 vertices;
};

Triangle triangle_fetch(int instance, int index)
{
    Triangle t;
    t.instance = instance_fetch(instance);
    mat3x4 transform = instance_transform(t.instance);
    t.vertices = ivec3(triangle_table_at(t.instance.first_triangle + index));
    ivec3 at = t.vertices * 2;
    vec3 corner = vertex_table_at(at.x).xyz;
    t.corner = vec4(corner, 1.0) * transform;
    t.edge_1 = vec4(vertex_table_at(at.y).xyz - corner, 0.0) * transform;
    t.edge_2 = vec4(vertex_table_at(at.z).xyz - corner, 0.0) * transform;
    t.face = unit(cross(t.edge_1, t.edge_2));
    // Normals go by the cofactors of the transform, which a flattened object has too.
    t.axes = transpose(mat3(transform));
    mat3 cofactors = mat3(cross(t.axes[1], t.axes[2]), cross(t.axes[2], t.axes[0]), cross(t.axes[0], t.axes[1]));
    t.handedness = dot(unit(cofactors[0]), t.axes[0]) < 0.0 ? -1.0 : 1.0;
    cofactors *= t.handedness;
    t.normals = cofactors * mat3(vertex_table_at(at.x + 1).xyz, vertex_table_at(at.y + 1).xyz, vertex_table_at(at.z + 1).xyz);
    return t;
}

// The weights of the two edges in an offset within the triangle's plane.
vec2 triangle_weights(Triangle t, vec3 offset)
{
    float area = max(dot(cross(t.edge_1, t.edge_2), t.face), TINY);
    return vec2(dot(cross(offset, t.edge_2), t.face), dot(cross(t.edge_1, offset), t.face)) / area;
}

// A point that was blended from the corners of a vast triangle has lost its last digits. The ray that found it knows them.
vec3 triangle_settle(Triangle t, vec3 blended, vec3 origin, vec3 offset)
{
    vec3 point = origin + offset;
    float span = greatest(abs(t.edge_1) + abs(t.edge_2));
    bool vast = span > 16.0 * greatest(abs(origin) + abs(offset)) && distance(point, blended) < 1e-5 * span;
    return vast ? point + t.face * dot(blended - point, t.face) : blended;
}

struct Corner {
    vec4 uvs, tangent, color;
};

Corner corner_fetch(int extras, int vertex)
{
    vec2 uv = vec2(vertex_table_at(2 * vertex).w, vertex_table_at(2 * vertex + 1).w);
    if (extras == NO_EXTRAS)
        return Corner(uv.xyxy, vec4(0.0), vec4(1.0));
    int at = 3 * (vertex + extras);
    return Corner(vec4(uv, extra_table_at(at + 2).xy), extra_table_at(at), extra_table_at(at + 1));
}

struct Corners {
    mat3x4 uvs, tangents, colors;
};

Corners triangle_corners(Triangle t)
{
    Corner a = corner_fetch(t.instance.extras, t.vertices.x), b = corner_fetch(t.instance.extras, t.vertices.y), c = corner_fetch(t.instance.extras, t.vertices.z);
    return Corners(mat3x4(a.uvs, b.uvs, c.uvs), mat3x4(a.tangent, b.tangent, c.tangent), mat3x4(a.color, b.color, c.color));
}
