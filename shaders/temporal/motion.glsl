// The views of this frame and the one before. Each has the coordinates of its own scene.

uniform mat4 screen_now, screen_before;
uniform vec3 origin_shift; // added to a point of this frame, it names the same place in the one before

// How many pixels a point has moved, from `before` to `now`. z is 0 if it was behind the camera, and else 1.
vec3 screen_shift(vec3 now, vec3 before)
{
    vec4 to = screen_now * vec4(now, 1.0), from = screen_before * vec4(before, 1.0);
    return from.w > 1e-20 && to.w > 1e-20 ? vec3(to.xy / to.w - from.xy / from.w, 1.0) : vec3(0.0);
}
