// One step of the path tracer: adds the light at a path's next vertex, and sends it on.

#include "lib/view.glsl"
#include "pathtrace/windows.glsl"
#include "resources/path_intersect.glsl"

// Russian roulette spares so many bounces. From LONG_DEPTH it also ends paths that lose no light, but ever more
// seldom, lest one that glass has trapped come out as a firefly.
const int SURE_BOUNCES = 2;
const uint LONG_DEPTH = 64u, LAST_DEPTH = 4096u;

uniform bool backdrop; // the background is not the environment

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
    if (!v.surface.material.lit && !path_is(s.path, SCATTERED)) {
        slot_add(s.slot, SLOT_UNLIT, vec4(s.path.throughput * v.surface.emission, s.unseen) * v.surface.alpha);
        v.surface.emission = vec3(0.0);
    }
#endif
}

vec3 light_met(Sample s, Vertex v, Triangle t)
{
    vec3 light = on_catcher ? vec3(0.0) : v.surface.emission * v.surface.alpha;
#ifdef EMITTERS
    light *= mis_weight(s.path.ray.pdf, emitter_pdf(s.path, v, t));
#endif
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
    slot_add(s.slot, SLOT_CAUGHT, vec4(on_catcher ? luminance(cover.rgb) : 0.0, 0.0, 0.0,
                                       path_is(s.path, CAUGHT) ? luminance(s.path.throughput) * v.surface.alpha : 0.0));
    cover.rgb = on_catcher ? vec3(0.0) : cover.rgb;
#endif
    slot_add(s.slot, SLOT_COVER, path_is(s.path, SCATTERED) ? vec4(0.0) : cover);
}

// Path-space regularisation (Kaplanyan and Dachsbacher 2013): after a diffuse bounce, what is not glass has a least
// roughness. It falls as the pixel's samples grow, so the bias vanishes.
void regularise(Sample s, inout Material m)
{
    float least = 0.6 * pow(float(s.number + 1u), -1.0 / 3.0);
    m.roughness = path_is(s.path, DIFFUSED) && m.transmission == 0.0 ? max(m.roughness, least) : m.roughness;
}

void sample_turn(inout Sample s, Vertex v, Scattering way)
{
    BsdfSample b = way.drawn;
    bool first = !path_is(s.path, SCATTERED), glossy = b.lobe != LOBE_DIFFUSE;
    path_turn(s.path, v, b, HUGE);
    if (b.lobe == LOBE_TRANSMITTED) {
        s.unseen *= (1.0 - v.surface.alpha) / max(v.bsdf.chances.z * (1.0 - bsdf_refracted_share(v.bsdf)), TINY);
    } else {
#ifdef CATCHERS
        s.path.ray.pdf = on_catcher ? HUGE : s.path.ray.pdf;
        s.path.throughput *= glossy && on_catcher && backdrop ? catcher_fade(s.pixel, picture_size) : 1.0;
#endif
        s.path.traits = s.path.traits & ~(CAUGHT | MIRRORED) | (!on_catcher ? 0u : glossy ? CAUGHT : METERING) | (b.lobe == LOBE_SPECULAR ? MIRRORED : 0u);
        s.reflected = !first ? s.reflected : glossy ? float(b.lobe == LOBE_SPECULAR) : v.bsdf.diffuse_gloss;
        s.screen_strength = glossy ? screen_strengths(v).y : screen_strengths(v).x;
        s.sky_share = way.sky_share;
        s.bounce = min(s.bounce + 1, LAST_BOUNCE + 1);
    }
}

// Whether the path goes on. The dark parts of a room have much of their light from late bounces, so it is slow to end one.
bool roulette(inout Sample s, float random)
{
    float strength = greatest(s.path.throughput);
    float chance = s.bounce <= SURE_BOUNCES ? 1.0 : min(sqrt(3.0 * strength), s.depth < LONG_DEPTH ? 1.0 : 1.0 - 2.0 / float(s.depth));
    s.path.throughput /= max(chance, TINY);
    s.depth++;
    return strength > 0.0 && strength < HUGE && random < chance && s.depth < LAST_DEPTH;
}

// Returns whether the path goes on.
bool sample_step(inout Sample s, Intersection hit)
{
    Met met = path_meet(s.path, hit, LAYER_BASE, sample_random(s, FOR_LAYER));
    Vertex v = met.vertex;
    bool mirror = square(v.surface.material.roughness) < SHARPEST_HIGHLIGHT;
    regularise(s, v.surface.material);
    v.bsdf = bsdf_at(s.path, v.surface, met.presence);
    unlit_set_apart(s, v);
    cover_add(s, v);
    vec2 choices = sample_random(s, FOR_CHOICES);
    vec3 light = light_met(s, v, met.triangle);
    sample_add(s, light + add_direct_light(s, v, mirror, choices.x));
    GuideCell cell = guide_cell(v.surface.position, v.bsdf.normal);
    add_window(s, v, cell);
    Scattering way = scattering_draw(s, v, cell, sample_random(s, FOR_STRATEGY).x);
    sample_turn(s, v, way);
    bool goes_on = roulette(s, choices.y);
    if (learning && goes_on && way.wide && s.bounce <= LAST_BOUNCE)
        slot_set(s.slot, SLOT_LESSON + s.bounce - 1, vec4(way.bin, luminance(s.path.throughput), 0.0, 0.0));
    return goes_on;
}
