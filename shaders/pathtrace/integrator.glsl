// One step of the path tracer: takes a path to its next vertex, adds the light there, and sends it on.

#include "pathtrace/next_event.glsl"

// Russian roulette starts at the first depth. From the second it also ends paths that lose no light.
const uint ROULETTE_DEPTH = 2u, LONG_DEPTH = 64u, LAST_DEPTH = 4096u;

uniform bool backdrop; // the background is not the environment
vec3 heading;          // of the camera's ray
float catcher_strength; // at its pixel

// False where add_sky() and add_screens() have counted all of the light, or a catcher shows the background.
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
    SkyLight sky = sky_light(p.ray.direction);
    bool counts = path_is(p, SCATTERED) && !path_is(p, CAUGHT) && path_sees_sources(p);
#ifdef REFRACTION
    float uncovered = backdrop ? backdrop_share(p, heading) : 0.0;
    sums.cover.rgb -= finite(p.throughput * uncovered);
    sky.specular *= 1.0 - uncovered;
#endif
    return counts ? (path_is(p, GLOSSY) ? sky.specular : sky.diffuse) * mis_weight(p.ray.pdf, sky.density) : vec3(0.0);
}

// A screen wins over a wall in its own plane.
vec3 screen_met(Path p, float surface_at)
{
    ScreenHit hit = screens_intersect(p.ray.origin, p.ray.direction);
    Screen screen = screen_fetch(hit.screen);
    ScreenSample point = screen_sample_at(screen, screen_view(screen, p.ray.origin - p.travelled * p.ray.direction), hit.place);
    bool counts = hit.at < HUGE && hit.at * NEARLY_THERE <= surface_at && path_sees_sources(p);
    float share = p.ray.pdf < HUGE ? mis_weight(p.ray.pdf * point.solid_angle, 1.0) : 1.0;
    return counts ? screen_picture(screen, hit.place, 0.0) * share : vec3(0.0);
}

// The density with which emitter_sample() finds this point.
float emitter_pdf(Path p, Vertex v, Triangle t)
{
    MaterialRow row = material_fetch(t.instance.material);
    float pdf = emitter_density(row.emissive * row.base_color.a, p.travelled + v.distance, abs(dot(t.face, p.ray.direction)));
#ifdef TRANSLUCENT
    pdf = emitter_is_hidden(t, p.ray.origin - p.travelled * p.ray.direction, p.ray.direction) ? 0.0 : pdf;
#endif
    return row.workflow == WORKFLOW_UNLIT ? 0.0 : pdf;
}

// The picture holds the unlit surfaces that the camera sees apart from its light.
void unlit_set_apart(Sample s, inout Vertex v)
{
#ifdef UNLIT
    if (v.distance < HUGE && !v.surface.material.lit && !path_is(s.path, SCATTERED)) {
        sums.unlit += vec4(s.path.throughput * v.surface.emission, s.unseen) * v.surface.alpha;
        v.surface.emission = vec3(0.0);
    }
#endif
}

vec3 light_met(Sample s, Vertex v, Triangle t)
{
    vec3 emitted = on_catcher ? vec3(0.0) : v.surface.emission * v.surface.alpha;
#ifdef EMITTERS
    emitted *= mis_weight(s.path.ray.pdf, emitter_pdf(s.path, v, t));
#endif
    vec3 light = v.distance < HUGE ? emitted : sky_met(s.path);
#ifdef SCREENS
    light += screen_met(s.path, v.distance) * s.screen_strength;
#endif
    return light;
}

Bsdf bsdf_at(Path p, Surface s, vec2 presence)
{
    Bsdf b = bsdf_create(s.material, s.normal, -p.ray.direction, 1.0, presence);
    // A sharp reflection over a dark base shows its noise most.
    bsdf_weigh(b, path_is(p, SCATTERED) ? 1.0 : 1.0 + 4.0 * (1.0 - s.material.roughness) * saturate(1.0 - luminance(s.material.color)));
#ifdef CATCHERS
    // Its diffuse lobe becomes a light meter.
    on_catcher = (s.flags & SURFACE_CATCHER) != 0u && !path_is(p, SCATTERED) && s.alpha > 0.0;
    float glossy = traced_share(s.material);
    if (on_catcher) {
        b.f0 *= glossy;
        b.f90 *= glossy;
        b.specular *= glossy;
        b.diffuse = vec3(s.alpha);
        b.diffuse_gloss = 0.0;
        b.sheen = b.refracted = vec3(0.0);
        b.transmitted = vec3(presence.y);
        b.chances = vec3(s.alpha * vec2(1.0 - 0.5 * glossy, 0.5 * glossy), 1.0 - s.alpha);
    }
#endif
    return b;
}

// Adds how much of the background the vertex hides.
void cover_add(Sample s, Vertex v)
{
    vec4 cover = vec4(s.path.throughput * (1.0 - v.bsdf.transmitted), s.unseen * v.surface.alpha);
#ifdef CATCHERS
    sums.caught.x += on_catcher ? luminance(cover.rgb) : 0.0;
    sums.caught.w += path_is(s.path, CAUGHT) ? luminance(s.path.throughput) * v.surface.alpha : 0.0;
    cover.rgb = on_catcher ? vec3(0.0) : cover.rgb;
#endif
    sums.cover += path_is(s.path, SCATTERED) ? vec4(0.0) : cover;
}

void sample_scatter(inout Sample s, Vertex v)
{
    bool first = !path_is(s.path, SCATTERED);
    int lobe = path_scatter(s.path, v, sample_random(s, FOR_LOBE), HUGE).lobe;
    bool glossy = lobe != LOBE_DIFFUSE;
    if (lobe == LOBE_TRANSMITTED) {
        s.unseen *= (1.0 - v.surface.alpha) / max(v.bsdf.chances.z * (1.0 - bsdf_refracted_share(v.bsdf)), TINY);
    } else {
        s.path.ray.pdf = on_catcher ? HUGE : s.path.ray.pdf;
        s.path.throughput *= !glossy ? v.surface.occlusion : on_catcher ? catcher_strength : 1.0;
        s.path.traits = s.path.traits & ~CAUGHT | (!on_catcher ? 0u : glossy ? CAUGHT : METERING);
        s.reflected = !first ? s.reflected : glossy ? float(lobe == LOBE_SPECULAR) : v.bsdf.diffuse_gloss;
        s.screen_strength = glossy ? screen_strengths(v).y : screen_strengths(v).x;
    }
}

// A sample that has ended has depth 0 and the next number.
void roulette(inout Sample s, float random)
{
    float strength = greatest(s.path.throughput);
    float chance = s.depth < ROULETTE_DEPTH || !path_is(s.path, SCATTERED) ? 1.0 : min(sqrt(strength), s.depth < LONG_DEPTH ? 1.0 : 0.98);
    bool goes_on = strength > 0.0 && strength < HUGE && random < chance && s.depth < LAST_DEPTH;
    s.path.throughput /= max(chance, TINY);
    s.depth = goes_on ? s.depth + 1u : 0u;
    s.number += uint(!goes_on);
}

void sample_step(inout Sample s)
{
    s.path.ray.solid_angle = s.path.ray.footprint = 0.0; // many samples filter the maps
    uvec2 masks = uvec2(path_is(s.path, SCATTERED) && !path_is(s.path, THROUGH) ? RAY_IN_REFLECTIONS : 0u, 0u);
    Met met = path_intersect(s.path, masks, LAYER_BASE, sample_random(s, FOR_LAYER));
    Vertex v = met.vertex;
    v.bsdf = bsdf_at(s.path, v.surface, met.presence);
    unlit_set_apart(s, v);
    sample_add(s, light_met(s, v, met.triangle), vec3(0.0));
    vec2 choices = sample_random(s, FOR_CHOICES);
    if (v.distance < HUGE) {
        cover_add(s, v);
        add_direct_light(s, v, choices.x);
        sample_scatter(s, v);
    } else {
        s.path.throughput = vec3(0.0);
    }
    roulette(s, choices.y);
}
