// Draws points on a screen, about evenly in the solid angle that it fills as seen from a receiver.
//
// Each axis is drawn by the sine of the angle from the point nearest to the receiver. That needs no inverse sine, which
// llvmpipe only approximates, and keeps its precision at any distance.

#include "gpu_scene/screens.glsl"

struct ScreenView {
    vec3 from;     // the receiver, in the screen's axes
    vec2 nearest;  // place on the screen
    float squared; // distance to that
};

ScreenView screen_view(Screen screen, vec3 receiver)
{
    vec3 from = screen_local(screen, receiver);
    vec2 nearest = clamp(from.xy, -screen.half_size, screen.half_size), aside = from.xy - nearest;
    return ScreenView(from, nearest, max(dot(aside, aside) + square(from.z), square(0.01 * min(screen.half_size.x, screen.half_size.y))));
}

// The sines of an axis's two ends.
vec2 axis_sines(float half_size, float nearest, float squared)
{
    vec2 ends = vec2(-half_size, half_size) - nearest;
    return ends * inversesqrt(ends * ends + squared);
}

float axis_draw(vec2 sines, float squared, float random)
{
    float sine = mix(sines.x, sines.y, random);
    return sine * sqrt(squared / max(1.0 - sine * sine, 1e-7));
}

// The area that one drawn point stands for.
float screen_area_at(Screen screen, ScreenView view, vec2 place)
{
    vec2 offset = place - view.nearest;
    float across = view.squared + square(offset.x), whole = across + square(offset.y);
    vec2 x = axis_sines(screen.half_size.x, view.nearest.x, view.squared), y = axis_sines(screen.half_size.y, view.nearest.y, across);
    return (x.y - x.x) * sqrt(across) * (y.y - y.x) * sqrt(whole) * (whole / view.squared);
}

struct ScreenSample {
    vec2 place;
    vec3 direction;
    float reach;       // for a shadow ray: it stops just short of the screen, and of a wall in the same plane
    float area;        // that it stands for
    float solid_angle; // the same, as the receiver sees it; 0 from behind
};

ScreenSample screen_sample_at(Screen screen, ScreenView view, vec2 place)
{
    vec3 offset = vec3(place, 0.0) - view.from;
    float distance = max(length(offset), 1e-20), area = screen_area_at(screen, view, place);
    float gap = 1e-4 * (screen.half_size.x + view.from.z) + 2e-6 * greatest(abs(screen.row.centre));
    return ScreenSample(place, screen.axes * offset / distance, distance * saturate(1.0 - gap / max(view.from.z, TINY)), area,
                        view.from.z > 0.0 ? area / distance * (view.from.z / distance) / distance : 0.0);
}

vec2 screen_draw(Screen screen, ScreenView view, vec2 random)
{
    float x = axis_draw(axis_sines(screen.half_size.x, view.nearest.x, view.squared), view.squared, random.x);
    float across = view.squared + x * x;
    float y = axis_draw(axis_sines(screen.half_size.y, view.nearest.y, across), across, random.y);
    return clamp(view.nearest + vec2(x, y), -screen.half_size, screen.half_size);
}
