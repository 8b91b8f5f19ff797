// Marches a ray through a view's depth: by the hiz (Hi-Z), or with LINEAR in growing steps and a binary search.

#include "resources/hiz.glsl"
#include "lib/math.glsl"

layout(rgba32f) uniform readonly image2D hiz;
uniform mat4 screen_matrix;   // to pixels and depth
uniform vec4 screen_crop;     // left, top, right and bottom of what it shows
uniform vec2 screen_fineness; // a pixel's width as a change of depth: x * depth + y
uniform bool rays_resume;     // so the march ends where it first goes behind something
uniform int max_steps, refine_steps;
uniform float step_size, step_growth;

// The part of a ray that is on the screen: start + s * delta, for s from 0 to 1.
struct March {
    vec3 start, delta;
    vec2 w; // of its two ends
    float reach;
    float pixel; // the s that crosses one
    bool leaves_screen;
};

struct MarchResult {
    ivec2 pixel;
    float at;   // s of the hit, or -1
    float seen; // s where the ray first went behind something, or where the march ended
    bool guessed; // the hit is on a hidden side; with no hit, the ray went behind something
};

March march_project(vec3 origin, vec3 direction, float reach)
{
    vec4 from = screen_matrix * vec4(origin, 1.0), along = screen_matrix * vec4(direction, 0.0);
    vec3 first = vec3(screen_crop.xy, 0.0), last = vec3(screen_crop.zw, 1.0);
    vec3 falling = along.xyz - first * along.w, rising = along.xyz - last * along.w;
    vec3 ends = min(mix(vec3(HUGE), (first * from.w - from.xyz) / falling, lessThan(falling, vec3(0.0))),
                    mix(vec3(HUGE), (last * from.w - from.xyz) / rising, greaterThan(rising, vec3(0.0))));
    bool leaves_screen = min(ends.x, ends.y) < min(ends.z, reach);
    reach = clamp(-greatest(-ends) * 0.9999, 0.0, reach);
    vec4 to = from + reach * along;
    vec3 start = from.xyz / from.w, delta = to.xyz / to.w - start;
    delta.xy = mix(delta.xy, vec2(1e-6), lessThan(abs(delta.xy), vec2(1e-6)));
    return March(start, delta, vec2(from.w, to.w), reach, 1.0 / max(abs(delta.x), abs(delta.y)), leaves_screen);
}

float march_distance(March march, float s)
{
    return march.reach * s * march.w.x / mix(march.w.y, march.w.x, s);
}

// The ray against one texel of the hiz: it is in front by gap + s * closing.
struct Approach {
    float gap, closing;
};

Approach march_approach(March march, vec2 centre, vec4 depth)
{
    return Approach(march.start.z - depth.x - dot(depth.yz, march.start.xy - centre),
                    march.delta.z - dot(depth.yz, march.delta.xy));
}

const int IN_FRONT = 0, BEHIND = 1, INSIDE = 2, CROSSING = 3;

// Whether the surface at a pixel joins the one at the pixel that the ray came from, as in a corner.
bool joins_previous(March march, ivec2 pixel, float s, vec4 depth, float tolerance)
{
    ivec2 previous = ivec2(march.start.xy + max(s - 0.5 * march.pixel, 0.0) * march.delta.xy);
    vec4 other = imageLoad(hiz, previous);
    float step = depth.x - other.x - dot(other.yz, vec2(pixel - previous));
    return step < tolerance + dot(abs(depth.yz - other.yz), vec2(1.5));
}

// What the ray does at a pixel between s = span.x and span.y. The test is against the triangle's own plane, and only a
// ray that heads into it can hit it, so a surface never hits itself at any angle or scale.
int march_classify(March march, ivec2 pixel, vec2 span, Approach approach, vec4 depth, vec2 fineness)
{
    float tolerance = fineness.x * depth.x + fineness.y;
    // In a corner, the ray may have crossed this plane where the pixel before shows the other one.
    float earliest = joins_previous(march, pixel, span.x, depth, tolerance) ? max(span.x - march.pixel, 0.0) : span.x;
    float gap_in = approach.gap + earliest * approach.closing;
    float gap_out = approach.gap + span.y * approach.closing;
    bool solid = depth.w != UNREFLECTED;
    float clearance = span.x > 0.0 ? 0.0 : 0.25 * tolerance; // a round outline stores a flatter plane than its own
    if (solid && approach.closing < 0.0 && gap_out <= 0.0 && gap_in > -0.5 * tolerance && approach.gap > clearance)
        return CROSSING;
    if (gap_out > -tolerance || depth.x < 0.0)
        return IN_FRONT;
    vec2 depths = march.start.z + span * march.delta.z;
    bool within = max(depths.x, depths.y) > depth.w + tolerance && depth.w < depth.x;
    return within && span.x > 2.0 * march.pixel ? INSIDE : BEHIND;
}

#ifdef LINEAR

struct Sample {
    ivec2 pixel;
    vec4 depth;
    Approach approach;
    bool in_front;
};

Sample march_sample(March march, float s)
{
    ivec2 pixel = ivec2(march.start.xy + s * march.delta.xy);
    vec4 depth = imageLoad(hiz, pixel);
    Approach approach = march_approach(march, vec2(pixel) + 0.5, depth);
    return Sample(pixel, depth, approach, approach.gap + s * approach.closing > 0.0);
}

MarchResult march_run(March march)
{
    MarchResult found = MarchResult(ivec2(0), -1.0, 1.0, false);
    float s = 0.0, aim = 0.0, stride = step_size * march.pixel;
    bool was_in_front = true;
    for (int i = 0; i < max_steps && s < 1.0 && march.reach > 0.0; i++) {
        // A step ends early at the plane last seen, or it could pass through a surface and out beyond its edge.
        vec2 span = vec2(s, min(s + stride, aim > s ? min(aim, 1.0) : 1.0));
        s = span.y;
        stride *= step_growth;
        Sample end = march_sample(march, s);
        aim = end.approach.closing < 0.0 ? end.approach.gap / -end.approach.closing * 1.0001 : 0.0;
        for (int round = was_in_front && !end.in_front ? refine_steps : 0; round > 0; round--) {
            float middle = 0.5 * (span.x + span.y);
            Sample probe = march_sample(march, middle);
            span = probe.in_front ? vec2(middle, span.y) : vec2(span.x, middle);
            if (!probe.in_front)
                end = probe;
        }
        span.x = was_in_front ? span.x : span.y;
        was_in_front = end.in_front;
        int verdict = march_classify(march, end.pixel, span, end.approach, end.depth, screen_fineness);
        found.seen = verdict == IN_FRONT ? found.seen : min(found.seen, span.x);
        found.guessed = found.guessed || verdict == BEHIND;
        if (verdict >= INSIDE) {
            found = MarchResult(end.pixel, span.y, found.seen, verdict == INSIDE);
            break;
        }
    }
    found.seen = min(found.seen, s);
    return found;
}

#else

MarchResult march_run(March march)
{
    MarchResult found = MarchResult(ivec2(0), -1.0, 1.0, false);
    // llvmpipe would load a uniform again at every step.
    int width = hiz_size.x, column = hiz_column, top = hiz_top;
    vec2 fineness = screen_fineness;
    ivec2 ahead = ivec2(greaterThan(march.delta.xy, vec2(0.0)));
    vec2 nudged = march.start.xy + (vec2(ahead) - 0.5) * 0.02, inverse = 1.0 / march.delta.xy;
    float s = 0.0;
    int level = min(2, top), left = march.reach > 0.0 ? max_steps : 0;
    bool hidden = false;
    while (left > 0 && s < 1.0) {
        // Skip all that the ray clears, until a pixel needs a closer look.
        ivec2 pixel;
        vec2 span;
        vec4 depth;
        Approach approach;
        bool close = false;
        for (; left > 0 && s < 1.0 && !close; left--) {
            pixel = ivec2(nudged + s * march.delta.xy);
            ivec2 cell = pixel >> level, border = cell + ahead;
            float side = float(1 << level);
            vec2 exits = (vec2(border) * side - march.start.xy) * inverse;
            span = vec2(s, min(min(exits.x, exits.y), 1.0));
            depth = imageLoad(hiz, level == 0 ? cell : cell + ivec2(width, column - (2 * column >> level)));
            approach = march_approach(march, (vec2(cell) + 0.5) * side, depth);
            vec2 gaps = approach.gap + span * approach.closing;
            bool in_front = gaps.y > 0.0 && (gaps.x > 0.0 || level == 0);
            // The pixel where it first goes behind is always looked at: it may be the foot of a wall.
            bool behind = !in_front && level > 0 && hidden && march.start.z + max(s * march.delta.z, span.y * march.delta.z) < depth.w;
            bool clear = in_front || behind;
            close = !clear && level == 0;
            hidden = hidden && !in_front;
            s = clear || close ? span.y : gaps.x > 0.0 ? approach.gap / -approach.closing : s;
            // It climbs when it leaves the parent cell too, or draws away from the surface.
            int leaves = 1 - ((exits.x < exits.y ? border.x : border.y) & 1);
            level = clear ? min(level + leaves + int(in_front && gaps.y > 2.0 * gaps.x), top) : max(level - 1, 0);
        }
        int verdict = close ? march_classify(march, pixel, span, approach, depth, fineness) : IN_FRONT;
        if (verdict >= INSIDE) {
            float at = verdict == CROSSING ? approach.gap / -approach.closing : span.x;
            found = MarchResult(pixel, at, min(found.seen, span.x), verdict == INSIDE);
            break;
        }
        found.seen = verdict == BEHIND ? min(found.seen, span.x) : found.seen;
        hidden = verdict == BEHIND;
        found.guessed = found.guessed || hidden;
        left = hidden && rays_resume ? min(left, 2) : left;
        level = int(hidden);
    }
    found.seen = min(found.seen, s);
    return found;
}

#endif
