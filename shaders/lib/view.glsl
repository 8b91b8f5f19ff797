// The ray through each pixel of a view.

// Times (x, y, 1) in pixels. The direction advances one unit of depth.
uniform mat3 view_origins, view_directions;

vec3 view_origin(vec2 at)
{
    return view_origins * vec3(at, 1.0);
}

vec3 view_direction(vec2 at)
{
    return view_directions * vec3(at, 1.0);
}

float view_footprint(float depth)
{
    return length(view_origins[1]) + depth * length(view_directions[1]);
}
