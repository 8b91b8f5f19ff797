// The ray through each pixel of a view. With PANORAMA, the view is equirectangular.

#include "lib/sampling.glsl"

// Times (x, y, 1) in pixels. The direction advances one unit of depth.
uniform mat3 view_origins, view_directions;
// A panorama's right, up and forward; and from pixels to turns of longitude and latitude, a scale and an offset.
uniform mat3 view_axes;
uniform vec4 view_turns;
uniform vec2 view_lens; // its radius, and the depth in focus

vec3 view_origin(vec2 at)
{
    return view_origins * vec3(at, 1.0);
}

vec3 view_direction(vec2 at)
{
#ifdef PANORAMA
    vec2 turns = at * view_turns.xy + view_turns.zw, around = on_circle(turns.x), up = on_circle(turns.y);
    return view_axes * vec3(around.y * up.x, up.y, around.x * up.x);
#else
    return view_directions * vec3(at, 1.0);
#endif
}

// How that changes to the next pixel in x and in y.
mat2x3 view_steps(vec2 at)
{
#ifdef PANORAMA
    return mat2x3(view_direction(at + vec2(0.5, 0.0)) - view_direction(at - vec2(0.5, 0.0)),
                  view_direction(at + vec2(0.0, 0.5)) - view_direction(at - vec2(0.0, 0.5)));
#else
    return mat2x3(view_directions);
#endif
}

float view_footprint(float depth)
{
    return length(view_origins[1]) + depth * length(view_directions[1]);
}

// From the middle of the lens to a point of it, evenly by `random`.
vec3 lens_offset(vec2 random)
{
    return view_axes * vec3(on_circle(random.y) * (sqrt(random.x) * view_lens.x), 0.0);
}

// A shadow that the border cut off would show the picture's own outline on a page.
float catcher_fade(ivec2 pixel, ivec2 picture_size)
{
#ifdef PANORAMA
    return 1.0;
#else
    // The contours are squircles, which show no corners. A long picture has a straight stretch between two halves of one.
    vec2 half_size = 0.5 * vec2(picture_size - 1);
    float radius = max(min(half_size.x, half_size.y), 0.5);
    vec2 outward = max(abs(vec2(pixel) - half_size) - (half_size - radius), 0.0) / radius;
    return 1.0 - smoothstep(0.72, 1.0, pow(dot(outward * outward, outward * outward) + TINY, 0.25));
#endif
}
