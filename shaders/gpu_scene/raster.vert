#version 450
// variants: CUTOUT HAIRLINES
// Places triangles. This is all that is rasterised: which triangle is where, and how deep. HAIRLINES is for lines and
// points, each of which is a triangle with no area.

#include "gpu_scene/geometry.glsl"

#ifdef HAIRLINES
uniform int ends; // 2 for lines, 1 for points
uniform vec2 hairline_pull;
flat out int primitive;
#else
layout(location = 0) in vec3 position;
#endif
layout(location = 1) in int instance;

uniform vec3 raster_eye;
uniform mat4 raster_matrix; // from an offset to the eye
uniform vec4 raster_clip;   // likewise

// Depth peeling compares the depths that different programs give for one triangle.
invariant gl_Position;

flat out ivec2 shown; // the instance, from 1, and its material
#ifdef CUTOUT
out vec4 uv_sets;
out float vertex_alpha;
#endif

void main()
{
    Instance placed = instance_fetch(instance);
#ifdef HAIRLINES
    primitive = gl_VertexID / ends;
    int vertex = int(triangle_table_at(placed.first_triangle + primitive)[gl_VertexID % ends]);
    vec3 position = vertex_table_at(2 * vertex).xyz;
#else
    int vertex = gl_VertexID;
#endif
    vec4 offset = vec4(vec4(position, 1.0) * instance_transform(placed) - raster_eye, 1.0);
    shown = ivec2(instance + 1, placed.material);
#ifdef CUTOUT
    Corner corner = corner_fetch(placed.extras, vertex);
    uv_sets = corner.uvs;
    vertex_alpha = corner.color.a;
#endif
    gl_Position = raster_matrix * offset;
#ifdef HAIRLINES
    // Not through the near plane.
    gl_Position.z = min(gl_Position.z * hairline_pull.x + hairline_pull.y, max(gl_Position.z, 0.9999 * gl_Position.w));
#endif
    gl_ClipDistance[0] = dot(raster_clip, offset);
}
