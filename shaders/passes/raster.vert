#version 450
// Places triangles. This is all that is rasterised: which triangle is where, and how deep.

#include "lib/geometry.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in int instance;

uniform vec3 raster_eye;
uniform mat4 raster_matrix; // from an offset to the eye
uniform vec4 raster_clip;   // likewise

flat out uint shown;
flat out float alpha;

void main()
{
    vec4 offset = vec4(vec4(position, 1.0) * instance_transform(instance) - raster_eye, 1.0);
    shown = uint(instance) + 1u;
    alpha = texelFetch(material_table, int(instance_indices(instance).y) * 3).a;
    gl_Position = raster_matrix * offset;
    gl_ClipDistance[0] = dot(raster_clip, offset);
}
