// Rays against the very triangles of the unit plane, box, sphere and cylinder of renderer/scene/geometry/primitives.c, with no tree.

#include "lib/math.glsl"

const int LATHE_SEGMENTS = 64, SPHERE_RINGS = 32, MOST_NEWTON_STEPS = 12;
const float LATHE_STEP = 2.0 * PI / float(LATHE_SEGMENTS);

// A finite stand-in for 1/0 avoids 0 times infinity.
vec3 inverse_direction_of(vec3 direction)
{
    return 1.0 / mix(direction, vec3(1e-20), lessThan(abs(direction), vec3(1e-20)));
}

// Where a ray enters and leaves a box about the origin.
vec2 box_span(vec3 origin, vec3 direction, vec3 half_size)
{
    vec3 inverse_direction = inverse_direction_of(direction), middle = -origin * inverse_direction, half_span = half_size * abs(inverse_direction);
    return vec2(greatest(middle - half_span), -greatest(-middle - half_span));
}

// Where a ray first crosses a box or a plane, and where next; HUGE for never. Planes overlap, so that walls meet.
vec2 flat_intersect(vec3 origin, vec3 direction, bool box)
{
    vec2 span = box_span(origin, direction, box ? vec3(0.5) : vec3(0.500001, 0.0, 0.500001));
    bool met = span.x <= span.y && span.y > 0.0, outside = span.x > 0.0;
    return vec2(met ? outside ? span.x : span.y : HUGE, met && outside && box ? span.y : HUGE);
}

// Here a vec2 is a value and its slope along the ray.
vec2 sloped_abs(vec2 v)
{
    return vec2(abs(v.x), v.x < 0.0 ? -v.y : v.y);
}

// Folds a sector of twice this angle in half. It also stretches it by 1 / cos(angle).
void sector_fold(inout vec2 x, inout vec2 y, float angle)
{
    vec2 along = x + tan(angle) * y;
    y = sloped_abs(y - tan(angle) * x);
    x = along;
}

// The radius of the lathe's polygon that passes through a point.
vec2 polygon_radius(vec2 x, vec2 y)
{
    x = sloped_abs(x);
    y = sloped_abs(y);
    sector_fold(x, y, 8.0 * LATHE_STEP);
    sector_fold(x, y, 4.0 * LATHE_STEP);
    sector_fold(x, y, 2.0 * LATHE_STEP);
    sector_fold(x, y, LATHE_STEP);
    const float shrink = 0.637643577; // the product of the four cosines
    return (x + tan(0.5 * LATHE_STEP) * y) * shrink;
}

// The same for a sphere or a cylinder. The radius is convex along the ray and straight over each facet, so Newton's
// method goes from the smooth shape to the right facet in a step or two. The second crossing is the smooth shape's.
vec2 round_intersect(vec3 origin, vec3 direction, bool sphere, float reach, float blind)
{
    vec2 span = box_span(origin, direction, vec3(1.001, sphere ? 1.001 : 0.5, 1.001));
    float start = max(span.x, 0.0);
    vec3 axes = vec3(1.0, float(sphere), 1.0), o = (origin + start * direction) * axes, d = direction * axes;
    float slow = 1.0 / max(dot(d, d), TINY), middle = -dot(o, d) * slow;
    vec3 closest = o + middle * d;
    float room = 1.0001 - dot(closest, closest), half_chord = sqrt(max(room, 0.0) * slow);
    float at = max(middle - half_chord, 0.0), leave = min(middle + half_chord, span.y - start);
    bool going = room > 0.0 && at <= leave && start + at < reach, inside = false;
    vec2 crossings;
    for (int steps = 0;; steps++) {
        vec3 p = o + at * d;
        vec2 radius = polygon_radius(vec2(p.x, d.x), vec2(p.z, d.z));
        radius = sphere ? polygon_radius(radius, vec2(p.y, d.y)) : radius;
        bool at_origin = steps == 0 && start + at == 0.0, turning = at_origin && radius.x < 1.0;
        if (going && !at_origin && (radius.x < 1.000002 || steps == MOST_NEWTON_STEPS)) {
            crossings = inside ? vec2(at < blind ? HUGE : at, HUGE) : start + vec2(at, leave);
            break;
        }
        bool nearing = inside ? radius.y > 0.0 : radius.y < 0.0;
        at = turning ? leave : at - (radius.x - 1.0) / radius.y;
        inside = inside || turning;
        if (!(going && (turning || nearing) && at <= leave)) {
            crossings = vec2(HUGE);
            break;
        }
    }
    return crossings;
}

// A quad is the triangles (upper left, lower left, lower right) and (upper left, lower right, upper right). `across` is
// measured from its left edge, and `down` is a share of its height. Returns which triangle holds the point.
int quad_half(float across, float down, float upper_width, float lower_width, out vec2 weights)
{
    down = saturate(down);
    float beyond = across - down * lower_width;
    bool second = lower_width == 0.0 || (beyond > 0.0 && upper_width > 0.0);
    float share = second ? clamp(beyond / upper_width, 0.0, 1.0 - down) : clamp(across / lower_width, 0.0, down);
    weights = vec2(second ? down : down - share, share);
    return int(second);
}

int flat_triangle(vec3 p, bool box, out vec2 weights)
{
    vec3 size = abs(p);
    int axis = !box || size.y >= max(size.x, size.z) ? 1 : size.x > size.z ? 0 : 2;
    float side = box && (axis == 0 ? p.x : axis == 1 ? p.y : p.z) < 0.0 ? -1.0 : 1.0;
    vec2 uv = 0.5 + (axis == 0 ? vec2(-side * p.z, -p.y) : axis == 1 ? vec2(p.x, side * p.z) : vec2(side * p.x, -p.y));
    return (box ? 4 * axis + (side < 0.0 ? 2 : 0) : 0) + quad_half(uv.x, uv.y, 1.0, 1.0, weights);
}

int round_triangle(vec3 p, bool sphere, out vec2 weights)
{
    int segment = int(floor(atan(-p.x, -p.z + TINY) / LATHE_STEP)) & (LATHE_SEGMENTS - 1);
    float angle = (float(segment) + 0.5) * LATHE_STEP, s = sin(angle), c = cos(angle);
    float radius = max(-(s * p.x + c * p.z) / cos(0.5 * LATHE_STEP), TINY);
    float across = 0.5 * radius + (s * p.z - c * p.x) / (2.0 * sin(0.5 * LATHE_STEP));

    // The two points of the outline, as radius and height. A cylinder's rings are its side, top and bottom.
    int ring = clamp(int(atan(radius, p.y) / LATHE_STEP), 0, SPHERE_RINGS - 1);
    vec2 upper = vec2(sin(float(ring) * LATHE_STEP), cos(float(ring) * LATHE_STEP));
    vec2 lower = upper * cos(LATHE_STEP) + vec2(upper.y, -upper.x) * sin(LATHE_STEP);
    vec2 radii = vec2(ring == 0 ? 0.0 : upper.x, ring == SPHERE_RINGS - 1 ? 0.0 : lower.x), heights = vec2(upper.y, lower.y);
    int first = max(2 * ring - 1, 0) * LATHE_SEGMENTS;
    if (!sphere) {
        ring = radius > 2.0 * abs(p.y) ? 0 : p.y > 0.0 ? 1 : 2;
        radii = vec2(ring != 1, ring != 2);
        heights = vec2(ring != 2, ring == 1) - 0.5;
        first = ring == 0 ? 0 : (ring + 1) * LATHE_SEGMENTS;
    }
    vec2 edge = vec2(radii.y - radii.x, heights.y - heights.x);
    float down = dot(vec2(radius - radii.x, p.y - heights.x), edge) / dot(edge, edge);
    int second = quad_half(across, down, radii.x, radii.y, weights);
    return first + (radii.x * radii.y == 0.0 ? segment : 2 * segment + second);
}
