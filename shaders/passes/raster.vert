#version 450
// Places triangles. This is all that is rasterised: which triangle is where, and how deep.

#include "lib/geometry.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in int instance;

uniform vec3 raster_eye;
uniform mat4 raster_matrix; // from an offset to the eye

flat out uint shown;

void main()
{
    shown = uint(instance) + 1u;
    gl_Position = raster_matrix * vec4(vec4(position, 1.0) * instance_transform(instance) - raster_eye, 1.0);
}
