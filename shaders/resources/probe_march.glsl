// Follows a ray through the distances that probes have stored.
//
// A probe is an octahedral square of an atlas. Each texel holds its triangle's plane q, scaled so that dot(q, p) is the
// distance of p from the probe over that of the surface, and in w that ratio for the object's back. The sky is q = 0.
// Where a ray goes behind something in one probe, another that can see the place takes over.

#include "resources/rays.glsl"
#include "tables/lights.h"

layout(rgba32f) uniform readonly image2D probe_planes;
// The capture point, and in w its square's column and row, and the flags of tables/lights.h.
layout(rgba32ui) uniform readonly uimage2D probe_centres;
uniform int probe_pool;              // how many probes rays may march
uniform int probe_segments;          // and how many may follow one ray in turn
uniform float probe_side;
uniform vec2 probe_jitter; // in texels; over the frames it smooths their steps
uniform vec3 static_min, static_max;

// Automatic probes cover the scene, so what none of them sees is likely to be closed in. The scene's own probes alone
// light all of their volumes.
uniform bool probes_everywhere;
#ifdef RAYS
#define probes_guess_dark false
#else
#define probes_guess_dark probes_everywhere
#endif

const int MAX_PROBE_STEPS = 160;
const float ON_SURFACE = 0.004; // of the distance from the probe

struct Probe {
    vec3 centre;
    vec2 middle; // of its square
    bool outdoors; // much of its view is sky
    bool sees_camera;
    bool walled_off; // from every probe that sees the camera
    bool camera_sealed;
    bool hollow;     // it is inside something and the camera is outdoors, so it takes only rays that it sees
    float cramped;   // how many times farther off it counts, squared, for the little room around it
    bool plain;      // a picture with no distances, which cannot be marched
};

// Of the scene's own probes, the one to try first. It may hold another time of day than the others.
int leading_probe = -1;

Probe probe_fetch(int index)
{
    ivec4 row = ivec4(imageLoad(probe_centres, ivec2(index, 0)));
    return Probe(intBitsToFloat(row.xyz), (vec2(row.w & 255, row.w >> 8 & 255) + 0.5) * probe_side,
                 (row.w & PROBE_OUTDOORS) != 0, (row.w & PROBE_SEES_CAMERA) != 0,
                 (row.w & (PROBE_WALLED_OFF | PROBE_PLAIN)) != 0,
                 (row.w & PROBE_CAMERA_SEALED) != 0, (row.w & PROBE_HOLLOW) != 0,
                 float(row.w >> PROBE_CRAMPED_SHIFT), (row.w & PROBE_PLAIN) != 0);
}

// `lens` is the probes' half side, then the jitter.
ivec2 probe_texel(Probe probe, vec3 offset, vec3 lens)
{
    return ivec2(probe.middle + clamp(octahedral_encode(offset) * lens.x + lens.yz, 0.5 - lens.x, lens.x - 0.5));
}

vec3 probe_lens()
{
    return vec3(0.5 * probe_side, probe_jitter);
}

// Below 1 for a point in front of what the probe sees.
float probe_side_of(Probe probe, vec3 point, vec3 lens)
{
    vec3 offset = point - probe.centre;
    return dot(imageLoad(probe_planes, probe_texel(probe, offset, lens)).xyz, offset);
}

// About a texel, in radians.
float probe_grain(vec3 lens)
{
    return min(2.0 / lens.x, 0.05);
}

struct Choice {
    int best;
    bool sees;      // both places
    int shallowest; // the probe for which `wanted` lies least far behind something; one that sees only it is elsewhere
    float side;     // as probe_side_of() has it there
};

// The probe to follow a ray from `known` on to `wanted`: the nearest that sees both, or else the nearest, but none of
// the last three that were tried. One that sees the camera goes first, since it cannot be behind a wall.
Choice probe_choose(vec3 known, vec3 wanted, vec3 direction, ivec3 tried)
{
    vec3 lens = probe_lens();
    float nearly = 1.0 + probe_grain(lens), best_score = -HUGE;
    Choice choice = Choice(-1, false, 0, HUGE);
    for (int i = probe_pool - 1; i >= 0; i--) {
        Probe probe = probe_fetch(i);
        float cost = (dot(wanted - probe.centre, wanted - probe.centre) + TINY) * probe.cramped;
        cost *= tried.x >= 0 ? 1.0 : i == leading_probe ? 1e-4 : probe.sees_camera ? 0.1 : 1.0;
        // A ray that starts on a shell may be on its far side, which only a look ahead tells.
        float ahead = probe.hollow && tried.x < 0 ? 3.0 * (nearly - 1.0) * distance(wanted, probe.centre) : 0.0;
        float side = probe_side_of(probe, wanted + ahead * direction, lens), known_side = probe_side_of(probe, known, lens);
        bool useful = (side < 1.0 + ON_SURFACE && known_side < nearly) || (ahead > 0.0 && known_side < 4.0 - 3.0 * nearly);
        float score = useful ? 1.0 / cost : i == leading_probe ? -1e3 * cost : -cost;
        if (score > best_score && !probe.walled_off && (useful || !probe.hollow) && all(notEqual(tried, ivec3(i)))) {
            choice.best = i;
            best_score = score;
        }
        if (side < choice.side && (useful || side > 1.0) && !probe.walled_off) {
            choice.shallowest = i;
            choice.side = side;
        }
    }
    choice.sees = best_score > 0.0;
    return choice;
}

struct Leg {
    ivec2 texel;
    float at;     // distance of the hit, or HUGE
    bool guessed; // the ray met a side of an object that this probe does not see
    float free;   // the ray is known to be free up to here
    float hidden; // the first place found behind something, or HUGE
    bool in_sight; // at its end; indoors, one that leaves the scene must do so against the sky
    float vanished; // where it last went out of sight, or HUGE if it is in sight
    bool under_sky; // the sky was behind it until then
};

// Steps by equal angles as the probe sees them, and stops short wherever the ray would cross the last plane it read.
// So a flat surface is hit exactly, whatever the step. After `leaves`, the ray is outside the scene.
Leg probe_march(Probe probe, Ray ray, vec2 span, float leaves, float turn, float phase, bool wary)
{
    vec3 lens = probe_lens(), origin = ray.origin - probe.centre;
    float nearest = -dot(origin, ray.direction), grain = probe_grain(lens);
    float miss = max(length(origin + nearest * ray.direction), 1e-3 * abs(nearest) + ray.footprint);
    Leg leg = Leg(ivec2(0), HUGE, false, span.x, HUGE, true, HUGE, false);
    vec3 plane = vec3(0.0);
    float a = span.x, clear_of_it = a, side_at_a = 0.0, tangent = turn * phase;
    // Most of what stops a ray is near its start, or where the last tier lost it. A real-time frame cannot afford to look.
    float growth = probe_segments > 2 ? 2.0 : 4.0;
    tangent = probe_segments > 2 ? min(tangent, 1.5 * grain * phase) : tangent;
    int retries = 0;
    for (int i = 0; i < MAX_PROBE_STEPS && a < span.y; i++) {
        float x = a - nearest, divisor = miss - x * tangent;
        float b = divisor > 0.0 ? min(nearest + miss * (x + miss * tangent) / divisor, span.y) : span.y;
        float closing = dot(plane, ray.direction), crossing = (1.0 - dot(plane, origin)) / closing;
        bool aimed = crossing > clear_of_it && crossing < b && (closing > 0.0 || side_at_a > 1.0 + grain);
        b = aimed ? crossing : b;

        vec3 offset = origin + b * ray.direction;
        leg.texel = probe_texel(probe, offset, lens);
        vec4 stored = imageLoad(probe_planes, leg.texel);
        float side = dot(stored.xyz, offset), side_before = dot(stored.xyz, origin + clear_of_it * ray.direction);
        bool landed = aimed && abs(side - 1.0) < grain;
        // On pleats and clutter a triangle's plane says little of its surroundings, but the texel's distance does.
        vec3 facing = offset * (side / (dot(offset, offset) + TINY));
        float depth_before = leg.hidden == HUGE && wary ? dot(facing, origin + clear_of_it * ray.direction) : HUGE;
        bool retry = side > 1.0 && min(side_before, depth_before) < 1.0 && retries < 2;
        bool inside = !retry && side > 1.0 + grain && (side < stored.w - grain || depth_before < 1.0 + grain);
        bool behind = !landed && !retry && side > 1.0 + ON_SURFACE;
        leg.hidden = behind ? min(leg.hidden, b) : leg.hidden;
        leg.free = leg.hidden == HUGE && (landed || !retry) ? b : leg.free;
        leg.in_sight = side < 1.0 && (stored.w == 0.0 || probe.outdoors || b < leaves);
        leg.vanished = behind ? min(leg.vanished, b) : retry ? leg.vanished : HUGE;
        leg.under_sky = behind || retry ? leg.under_sky : stored.w == 0.0;
        if (landed || inside) {
            leg.at = b;
            leg.guessed = !landed || closing < 0.0;
            break;
        }
        plane = retry && side_before >= 1.0 ? facing : stored.xyz;
        retries = retry || b < a ? retries + 1 : 0;
        tangent = retry ? tangent : min(tangent * growth, turn);
        // A ray within a texel of a floor can pass the foot of a wall unseen, so it may be taken back that far.
        clear_of_it = retry || (b > a && side < 1.0 && side > 1.0 - grain) ? clear_of_it : max(a, b);
        side_at_a = retry ? min(side_before, 1.0) : side;
        a = retry ? a : max(a, b);
        if (a > leaves && leg.in_sight && side < 1.0 - 4.0 * grain)
            break;
    }
    return leg;
}

// Where a ray enters and leaves the bounds of the static objects.
vec2 static_span(Ray ray)
{
    vec3 inverse = 1.0 / mix(ray.direction, vec3(1e-9), lessThan(abs(ray.direction), vec3(1e-9)));
    vec3 a = (static_min - ray.origin) * inverse, b = (static_max - ray.origin) * inverse;
    return vec2(greatest(min(a, b)), -greatest(-max(a, b)));
}

struct Find {
    ivec2 texel;
    float at; // HUGE when the ray hits nothing in its span
    bool guessed;
    bool lost;   // no probe saw how the ray ends, and `texel` stands in for its hit
    bool unseen; // `texel` is only something near the ray, so neither its light nor its glow may count
};

const Find NOTHING_FOUND = Find(ivec2(0), HUGE, false, false, false);

// For a ray that went out of sight at `hidden`: what the probe sees in its direction. Outdoors, if the ray is already
// past that, the sky is the better guess.
Find probe_fallback(Probe probe, Ray ray, float hidden, bool under_sky, bool same_space)
{
    ivec2 texel = probe_texel(probe, ray.direction, probe_lens());
    vec3 plane = imageLoad(probe_planes, texel).xyz, offset = ray.origin + hidden * ray.direction - probe.centre;
    bool past = dot(plane, offset) > 1.0, parallax = dot(plane, ray.direction) * length(offset) > 1.0;
    bool unseen = probe.outdoors ? plane != vec3(0.0) && !same_space : parallax || !same_space;
    return Find(texel, HUGE, true, !(past && (probe.outdoors || under_sky)), unseen);
}

struct Search {
    Find sure, guess;
    ivec3 tried;
    vec2 span;  // that is left
    float look; // where the next probe must see
    bool wary;  // losing sight of the ray hints at a hit; not so if it is in the open, on a side that no probe sees
};

// Follows the ray in one more probe.
Search search_leg(Search s, Ray ray, float leaves, float turn, float phase)
{
    bool first = s.tried.x < 0;
    vec3 wanted = ray.origin + s.look * ray.direction, lens = probe_lens();
    Choice choice = probe_choose(ray.origin + s.span.x * ray.direction, wanted, ray.direction, s.tried);
    bool useful = choice.best >= 0 && (first || choice.sees);
    Probe probe = probe_fetch(useful ? choice.best : choice.shallowest);
    s.wary = s.wary || choice.sees || (first && !probe.outdoors);
    Leg leg = probe_march(probe, ray, useful ? s.span : vec2(0.0), leaves, turn, phase, s.wary);
    if (!useful) {
        // Space carving (Kutulakos and Seitz 2000): a place close behind a surface, which no probe sees, is matter.
        // Not so one past the back of a thick solid.
        ivec2 texel = probe_texel(probe, wanted - probe.centre, lens);
        float back = imageLoad(probe_planes, texel).w;
        bool solid = probes_guess_dark && s.wary && !first && choice.side > 1.0 + 0.5 * probe_grain(lens) &&
                     choice.side < 1.0 + phase * square(float(min(probe_pool, 10)) / 10.0) && s.look < min(0.9 * s.guess.at, leaves) &&
                     (back < 1.0 + probe_grain(lens) || choice.side < back);
        if (solid)
            s.guess = Find(texel, s.look, true, false, true);
        if (first && probe.camera_sealed)
            s.sure = Find(ivec2(0), HUGE, true, true, true);
        return Search(s.sure, s.guess, s.tried, vec2(0.0), s.look, s.wary);
    }
    s.tried = ivec3(choice.best, s.tried.xy);
    s.look = min(leg.hidden, leg.at);
    if (first)
        s.sure = probe_fallback(probe, ray, min(min(leg.vanished, leg.at), s.span.y), leg.under_sky, choice.sees || !s.wary);

    s.guess.at = leg.free > s.guess.at * 1.1 ? HUGE : s.guess.at;
    if (leg.guessed && leg.at < s.guess.at)
        s.guess = Find(leg.texel, leg.at, true, false, false);
    if (!leg.guessed && leg.at < HUGE)
        s.sure = Find(leg.texel, leg.at, false, false, false);
    s.sure.lost = s.sure.lost && !(leg.at == HUGE && leg.in_sight);
    bool ended = (leg.hidden == HUGE && !leg.guessed) || (leg.free > leaves && !s.sure.lost);
    s.span = vec2(leg.free, ended ? 0.0 : min(s.span.y, s.sure.at));
    return s;
}

// With `went_behind`, the screen lost sight of the ray behind something.
Find probes_trace(Ray ray, vec2 span, float phase, bool went_behind)
{
#ifdef DIFFUSE
    const int LEGS = 3;
    float turn = 0.2;
#else
    const int LEGS = 4;
    float turn = mix(0.05, 0.2, saturate(ray.roughness * 2.5));
#endif
    vec2 within = static_span(ray);
    span = vec2(max(span.x, within.x), min(span.y, max(span.x, within.x) < within.y ? 4.0 * within.y : 0.0));
    Search search = Search(NOTHING_FOUND, NOTHING_FOUND, ivec3(-1), span, span.x, went_behind);
    int legs = 0;
    do {
        if (search.span.x < search.span.y)
            search = search_leg(search, ray, within.y, turn, phase);
    } while (++legs < min(probe_segments, LEGS) && anyInvocationARB(search.span.x < search.span.y));
    return search.guess.at * 1.1 + ray.footprint < search.sure.at ? search.guess : search.sure;
}
