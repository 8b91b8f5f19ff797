#version 450
// variants: CUTOUT
// Places triangles. This is all that is rasterised: which triangle is where, and how deep.

#include "gpu_scene/geometry.glsl"

layout(location = 0) in vec3 position;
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
    vec4 offset = vec4(vec4(position, 1.0) * instance_transform(placed) - raster_eye, 1.0);
    shown = ivec2(instance + 1, placed.material);
#ifdef CUTOUT
    Corner corner = corner_fetch(placed.extras, gl_VertexID);
    uv_sets = corner.uvs;
    vertex_alpha = corner.color.a;
#endif
    gl_Position = raster_matrix * offset;
    gl_ClipDistance[0] = dot(raster_clip, offset);
}
