// Next-event estimation. Every kind of light offers a ray, and one is traced, chosen by the light that it would bring.
//
// FLAGGED is for scenes in which shadow rays and scattered rays see different objects. The even lobe then takes the sky
// and the screens by shadow rays alone, which `casts_shadow` tiles.

#include "gpu_scene/bvh.glsl"
#include "gpu_scene/emitters.glsl"
#include "gpu_scene/lights.glsl"
#include "pathtrace/reference_lobes.glsl"
#include "pathtrace/path_state.glsl"
#include "gpu_scene/sky_sampling.glsl"
#include "gpu_scene/screen_sampling.glsl"

uniform usamplerBuffer instance_reflected; // whether it is `in_reflections`, opaque or not

const float SHARPEST_HIGHLIGHT = 0.0005; // as in direct/lighting.comp
const float NEARLY_THERE = 0.9999;       // a shadow ray must miss its light, and a wall in the same plane
const int LIGHTS_AT_ONCE = 32, MOST_PANES = 16;

// Where a path has met a surface. Rays leave from `origin`, which is `gap` clear of it.
struct Vertex {
    Surface surface;
    Lobes lobes;
    vec3 origin;
    float gap;
    bool catcher; // that the camera sees
};

struct Offer {
    vec3 direction;
    float reach;
    uint blockers;
    vec3 light, reflected;
};

struct Offers {
    Offer kept;
    float total, choice;
    vec3 unshadowed;
};

// More than rounding can move a point off its triangle.
float surface_gap(Triangle t)
{
    vec3 edges = abs(t.edge_1) + abs(t.edge_2), centre = vec4(0.0, 0.0, 0.0, 1.0) * instance_transform(t.instance);
    return dot(abs(t.face), 8e-6 * abs(t.corner - centre) + 1e-6 * (abs(centre) + edges)) + 2e-7 * greatest(edges);
}

void offers_add(inout Offers offers, Offer offer)
{
    float worth = luminance(offer.light);
    worth = worth > 0.0 && worth < HUGE ? worth : 0.0;
    offers.total += worth;
    float chance = worth / max(offers.total, TINY);
    bool taken = offers.choice < chance;
    if (taken)
        offers.kept = offer;
    offers.choice = min((taken ? offers.choice : offers.choice - chance) / (taken ? chance : 1.0 - chance), 0.9999999);
}

// Offers the light of a source that has an area, as it leaves by each lobe. `blockers` are the even lobe's.
void offer_lobes(inout Offers offers, Vertex v, vec3 direction, float reach, vec3 even, vec3 glossy, uint blockers)
{
    bool above = dot(direction, v.surface.face) > 0.0;
    even = above ? even * v.surface.occlusion : vec3(0.0);
    glossy = above ? glossy : vec3(0.0);
#ifdef FLAGGED
    offers_add(offers, Offer(direction, reach, blockers, even, even * v.lobes.sheen));
    offers_add(offers, Offer(direction, reach, RAY_IN_REFLECTIONS, v.catcher ? vec3(0.0) : glossy, glossy));
#else
    offers_add(offers, Offer(direction, reach, 0u, even + glossy, even * v.lobes.sheen + glossy));
#endif
}

#ifdef LIGHTS

// Among very many lights, one slice stands for all.
LightWalk lights_slice(Path p, vec3 point, out float slices)
{
#ifdef CULLED
    LightWalk counting = light_walk(point, ALL_LIGHTS, 0);
    for (int level = 0; level < light_level_count; level++)
        light_enter_level(counting);
    slices = float(max(ALL_LIGHTS - counting.skip - 1, 0) / LIGHTS_AT_ONCE + 1);
    return light_walk(point, int(path_random(p, FOR_SLICE).x * slices) * LIGHTS_AT_ONCE, LIGHTS_AT_ONCE);
#else
    slices = 1.0;
    return light_walk(point, 0, ALL_LIGHTS);
#endif
}

// No path can join a point of light to a rough surface by way of a true mirror. The table's suns are in the sky.
void offer_lights(inout Offers offers, Path p, Vertex v)
{
    float slices, highlights = float(!v.catcher && !(v.lobes.alpha < SHARPEST_HIGHLIGHT && path_is(p, BLURRED)));
    LightWalk walk = lights_slice(p, v.surface.position, slices);
    for (int i = light_next(walk); i >= 0; i = light_next(walk)) {
        Light light = light_at(i, v.surface);
        Response r = lobes_respond(v.lobes, light.direction, max(v.lobes.alpha, SHARPEST_HIGHLIGHT));
        vec3 leaving = light.angular_radius > 0.0 ? vec3(0.0) : (r.even + r.glossy * highlights) * light.irradiance * slices;
        bool shadowed = light.shadows;
        offers.unshadowed += shadowed ? vec3(0.0) : leaving;
        offers_add(offers, Offer(light.direction, (light.distance - dot(v.origin - v.surface.position, light.direction)) * NEARLY_THERE, RAY_CASTS_SHADOW,
                                 shadowed ? leaving : vec3(0.0), vec3(0.0)));
    }
}

#endif

void offer_sky(inout Offers offers, Vertex v, vec2 random)
{
#ifdef SKY_MAP
    vec3 direction;
    SkyLight sky = sky_draw(random, direction);
    Response r = lobes_respond(v.lobes, direction, v.lobes.alpha);
#ifdef FLAGGED
    r.densities.x /= max(v.lobes.chances.x, TINY);
#endif
    vec2 shares = vec2(share_of(sky.density, r.densities.x), share_of(sky.density, r.densities.y)) / max(sky.density, TINY);
    offer_lobes(offers, v, direction, HUGE, sky.even * r.even * shares.x, sky.glossy * r.glossy * shares.y, RAY_CASTS_SHADOW);
#endif
#ifdef FLAGGED
    vec3 local = sample_cosine(random), drawn = v.lobes.axes * local;
    drawn = normalize(drawn + v.surface.face * max(2e-3 - dot(drawn, v.surface.face), 0.0));
    SkyLight met = sky_light(drawn);
    vec3 even = met.even * v.lobes.even * v.surface.occlusion * share_of(local.z / PI, met.density);
    offers_add(offers, Offer(drawn, HUGE, RAY_CASTS_SHADOW, even, even * v.lobes.sheen));
#endif
}

// A glowing object that is not `in_reflections` still lights the even lobe.
void offer_emitter(inout Offers offers, Vertex v, vec2 random)
{
    EmitterSample e = emitter_sample(v.origin, random);
    Response r = lobes_respond(v.lobes, e.direction, v.lobes.alpha);
    vec2 shares = vec2(share_of(e.density, r.densities.x), share_of(e.density, r.densities.y));
#ifdef FLAGGED
    float choice = random.x;
    shares = texelFetch(instance_reflected, emitter_choose(choice).instance).x != 0u ? shares : vec2(1.0, 0.0);
#endif
    vec3 light = e.density > 0.0 && !v.catcher ? e.surface.emission * (e.surface.alpha / e.density) : vec3(0.0);
    float short_by = (v.gap + 1e-6 * greatest(abs(e.surface.position))) / max(e.cosine, 0.01);
    offer_lobes(offers, v, e.direction, e.reach * NEARLY_THERE - short_by, light * r.even * shares.x, light * r.glossy * shares.y,
                RAY_IN_REFLECTIONS);
}

// For the even lobe and for the GGX lobe.
vec2 screen_strengths(Vertex v)
{
    vec2 given = v.surface.screen_strengths;
    return vec2(mix(given.y, given.x, v.lobes.sheen), given.x);
}

void offer_screens(inout Offers offers, Vertex v, vec2 random)
{
    for (int i = 0; i < screen_count; i++) {
        Screen screen = screen_fetch(i);
        ScreenView view = screen_view(screen, v.origin);
        ScreenSample point = screen_sample_at(screen, view, screen_draw(screen, view, random));
        Response r = lobes_respond(v.lobes, point.direction, v.lobes.alpha);
        vec2 odds = r.densities * point.solid_angle;
#ifdef FLAGGED
        odds.x = 0.0;
#endif
        vec2 shares = vec2(share_of(1.0, odds.x), share_of(1.0, odds.y)) * screen_strengths(v);
        vec3 light = v.catcher ? vec3(0.0) : screen_picture(screen, point.place, 0.0) * point.solid_angle;
        offer_lobes(offers, v, point.direction, point.reach, light * r.even * shares.x, light * r.glossy * shares.y, RAY_CASTS_SHADOW);
    }
}

// The share of an offer's light that arrives. Glass must tint it just as it tints a path.
vec3 offer_transmittance(vec3 origin, Offer offer)
{
#ifdef GLASS
    vec3 transmittance = vec3(1.0);
    float reach = offer.reach;
    for (int pane = 0; pane < MOST_PANES && reach > 0.0; pane++) {
        Intersection c = bvh_closest_hit(origin, offer.direction, reach, offer.blockers, 0u);
        Triangle t = triangle_fetch(c.instance, max(c.triangle, 0));
        Surface s = triangle_surface(t, c.weights, -offer.direction, mat2x3(0.0), LAYER_BASE);
        vec3 through = material_albedo(s.material, -dot(s.normal, offer.direction)).through;
        transmittance *= c.at < HUGE ? mix(vec3(1.0), through, s.alpha) : vec3(1.0);
        origin = s.position - s.face * surface_gap(t);
        reach = c.at < HUGE && greatest(transmittance) > 0.0 ? reach - c.at : 0.0;
    }
    return reach > 0.0 ? vec3(0.0) : transmittance;
#else
    return bvh_transmittance(origin, offer.direction, offer.reach, offer.blockers, 0u);
#endif
}

// Adds the light that reaches a vertex straight from its sources.
void path_aim(Path p, Vertex v, float choice)
{
#if defined(LIGHTS) || defined(SKY_MAP) || defined(FLAGGED) || defined(EMITTERS) || defined(SCREENS)
    Offers offers = Offers(Offer(vec3(0.0, 1.0, 0.0), 0.0, 0u, vec3(0.0), vec3(0.0)), 0.0, choice, vec3(0.0));
    vec2 random = path_random(p, FOR_LIGHT);
#ifdef LIGHTS
    offer_lights(offers, p, v);
#endif
    offer_sky(offers, v, random);
#ifdef EMITTERS
    offer_emitter(offers, v, random);
#endif
#ifdef SCREENS
    offer_screens(offers, v, random);
#endif
    Offer kept = offers.kept;
    kept.reach = greatest(p.weight) > 0.0 ? kept.reach : 0.0;
    vec3 scale = offer_transmittance(v.origin, kept) * (offers.total / max(luminance(kept.light), TINY));
#ifdef CATCHERS
    if (v.catcher) {
        p.weight = vec3(luminance(p.weight));
        p.traits |= METERING | SCATTERED;
        sums.caught.y += finite(p.weight * (offers.total + luminance(offers.unshadowed))).x;
    }
#endif
    path_add(p, kept.light * scale + offers.unshadowed, kept.reflected * scale);
#endif
}
