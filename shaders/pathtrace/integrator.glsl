// Takes a path to its next surface, adds the light there, and sends it on.

#include "pathtrace/light_sampling.glsl"

// Russian roulette starts at the first depth. From the second it also ends paths that lose no light.
const uint ROULETTE_DEPTH = 2u, LONG_DEPTH = 64u, LAST_DEPTH = 4096u;

// False where offer_sky() and offer_screens() have counted all of the light, or a catcher shows the background.
bool path_sees_sources(Path p)
{
#ifdef FLAGGED
    return path_is(p, GLOSSY) || !path_is(p, SCATTERED);
#else
    return true;
#endif
}

// The camera's own rays leave the sky to the background.
vec3 sky_met(Path p)
{
    SkyLight sky = sky_light(p.direction);
    bool counts = path_is(p, SCATTERED) && !path_is(p, CAUGHT) && path_sees_sources(p);
    return counts ? (path_is(p, GLOSSY) ? sky.glossy : sky.even) * share_of(p.density, sky.density) : vec3(0.0);
}

// A screen wins over a wall in its own plane.
vec3 screen_met(Path p, float surface_at)
{
    ScreenHit crossing = screens_intersect(p.origin, p.direction);
    Screen screen = screen_fetch(crossing.screen);
    ScreenSample point = screen_sample_at(screen, screen_view(screen, p.origin - p.travelled * p.direction), crossing.place);
    bool counts = crossing.at < HUGE && crossing.at * NEARLY_THERE <= surface_at && path_sees_sources(p);
    float share = p.density < HUGE ? share_of(p.density * point.solid_angle, 1.0) : 1.0;
    return counts ? screen_picture(screen, crossing.place, 0.0) * (share * p.screen_strength) : vec3(0.0);
}

// The density with which emitter_sample() finds this point.
float aimed_density(Path p, Intersection c, Triangle t)
{
    MaterialRow row = material_fetch(t.instance.material);
    float density = emitter_density(row.emissive * row.base_color.a, p.travelled + c.at, abs(dot(t.face, p.direction)));
#ifdef TRANSLUCENT
    density = emitter_is_hidden(t, p.origin - p.travelled * p.direction, p.direction) ? 0.0 : density;
#endif
    return row.workflow == WORKFLOW_UNLIT ? 0.0 : density;
}

vec3 light_met(Path p, Intersection c, Triangle t, Vertex v)
{
    vec3 glow = v.catcher ? vec3(0.0) : v.surface.emission * v.surface.alpha;
#ifdef EMITTERS
    glow *= share_of(p.density, aimed_density(p, c, t));
#endif
    vec3 light = c.at < HUGE ? glow : sky_met(p);
#ifdef SCREENS
    light += screen_met(p, c.at);
#endif
    return light;
}

// A clearcoat is a sheet of clear glass over the rest, and a path meets one of the two. Returns how much of the chosen
// layer is there and how much is not, over the chance of choosing it.
vec2 layer_choose(Path p, Intersection c, Triangle t, inout Surface s)
{
    vec2 presence = vec2(s.alpha, 1.0 - s.alpha);
#ifdef COATS
    Surface coat = triangle_surface(t, c.weights, -p.direction, mat2x3(0.0), LAYER_CLEARCOAT);
    float amount = coat.alpha * s.alpha, taken = 1.0 - material_albedo(coat.material, -dot(coat.normal, p.direction)).through.x;
    float chance = amount * clamp(taken, path_is(p, SCATTERED) ? 0.05 : 0.25, 0.75);
    if (path_random(p, FOR_LAYER).x < chance) {
        s.normal = coat.normal;
        s.material = coat.material;
        s.material.color = vec3(0.0);
        return vec2(amount / chance, 0.0);
    }
    presence = vec2(presence.x - amount * taken, presence.y) / (1.0 - chance);
#endif
    return presence;
}

Vertex vertex_at(Path p, Intersection c, Triangle t)
{
    Vertex v;
    v.surface = triangle_surface(t, c.weights, -p.direction, mat2x3(0.0), LAYER_BASE);
    v.gap = surface_gap(t);
    v.origin = v.surface.position + v.surface.face * v.gap;
    v.surface.footprint = 100.0 * v.gap;
    v.catcher = false;
#ifdef TRANSLUCENT
    bool one_sided = material_fetch(t.instance.material).one_sided != 0u;
    if (one_sided && !path_is(p, SCATTERED) && dot(t.face, p.direction) * t.handedness > 0.0)
        v.surface.alpha = 0.0;
#else
    v.surface.alpha = 1.0;
#endif
    vec2 presence = layer_choose(p, c, t, v.surface);
    // A sharp reflection over a dark base shows its noise most.
    Material m = v.surface.material;
    float favour = path_is(p, SCATTERED) ? 1.0 : 1.0 + 4.0 * (1.0 - m.roughness) * saturate(1.0 - luminance(m.color));
    v.lobes = lobes_of(v.surface, -p.direction, presence.x, presence.y, favour);
#ifdef CATCHERS
    // Its even lobe becomes a light meter.
    v.catcher = (v.surface.flags & SURFACE_CATCHER) != 0u && !path_is(p, SCATTERED) && v.surface.alpha > 0.0;
    if (v.catcher) {
        float glossy = traced_share(v.surface.material);
        v.lobes.f0 *= glossy;
        v.lobes.f90 *= glossy;
        v.lobes.even = vec3(v.surface.alpha);
        v.lobes.sheen = 0.0;
        v.lobes.straight = vec3(presence.y);
        v.lobes.chances = vec3(v.surface.alpha * vec2(1.0 - 0.5 * glossy, 0.5 * glossy), 1.0 - v.surface.alpha);
    }
#endif
    return v;
}

// Adds how much of the background the vertex hides.
void cover_add(Path p, Vertex v)
{
    vec4 cover = vec4(p.weight * (1.0 - v.lobes.straight), p.unseen * v.surface.alpha);
#ifdef CATCHERS
    sums.caught.x += v.catcher ? luminance(cover.rgb) : 0.0;
    sums.caught.w += path_is(p, CAUGHT) ? luminance(p.weight) * v.surface.alpha : 0.0;
    cover.rgb = v.catcher ? vec3(0.0) : cover.rgb;
#endif
    sums.cover += path_is(p, SCATTERED) ? vec4(0.0) : cover;
}

void path_pass(inout Path p, Vertex v, float at)
{
    p.origin = v.surface.position - v.surface.face * v.gap;
    p.travelled += at;
    p.unseen *= (1.0 - v.surface.alpha) / max(v.lobes.chances.z, TINY);
}

// A direction about a smooth normal can enter the triangle. It grazes it instead, so that no light is lost.
void path_scatter(inout Path p, Vertex v, Bounce bounce)
{
    float below = max(1e-4 - dot(bounce.direction, v.surface.face), 0.0);
    p.origin = v.origin;
    p.direction = normalize(bounce.direction + v.surface.face * below);
    p.density = below > 0.0 || v.catcher ? HUGE : bounce.density;
    p.travelled = 0.0;
    p.weight *= bounce.glossy ? 1.0 : v.surface.occlusion;
    p.reflected = path_is(p, SCATTERED) ? p.reflected : bounce.glossy ? 1.0 : v.lobes.sheen;
    p.screen_strength = bounce.glossy ? screen_strengths(v).y : screen_strengths(v).x;
    bool mirror = bounce.glossy && v.lobes.alpha < SHARPEST_HIGHLIGHT;
    p.traits = p.traits & (BLURRED | METERING) | SCATTERED | (bounce.glossy ? GLOSSY : 0u) | (mirror ? 0u : BLURRED) |
               (!v.catcher ? 0u : bounce.glossy ? CAUGHT : METERING);
}

// A path that has ended has depth 0 and the next number.
void path_roulette(inout Path p, float random)
{
    float strength = greatest(p.weight);
    float chance = p.depth < ROULETTE_DEPTH || !path_is(p, SCATTERED) ? 1.0 : min(sqrt(strength), p.depth < LONG_DEPTH ? 1.0 : 0.98);
    bool goes_on = strength > 0.0 && strength < HUGE && random < chance && p.depth < LAST_DEPTH;
    p.weight /= max(chance, TINY);
    p.depth = goes_on ? p.depth + 1u : 0u;
    p.number += uint(!goes_on);
}

void path_step(inout Path p)
{
    Intersection c = bvh_closest_hit(p.origin, p.direction, HUGE, path_is(p, SCATTERED) ? RAY_IN_REFLECTIONS : 0u, 0u);
    Triangle t = triangle_fetch(c.instance, max(c.triangle, 0));
    Vertex v = vertex_at(p, c, t);
    path_add(p, light_met(p, c, t, v), vec3(0.0));
    vec2 choices = path_random(p, FOR_CHOICES);
    if (c.at < HUGE) {
        cover_add(p, v);
        path_aim(p, v, choices.x);
        Bounce bounce = lobes_draw(v.lobes, path_random(p, FOR_LOBE));
        p.weight *= bounce.weight;
        if (bounce.straight)
            path_pass(p, v, c.at);
        else
            path_scatter(p, v, bounce);
    } else {
        p.weight = vec3(0.0);
    }
    path_roulette(p, choices.y);
}
