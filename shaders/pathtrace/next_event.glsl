// Next-event estimation. Every kind of light gives a candidate, and one is traced.
//
// FLAGGED is for scenes in which shadow rays and scattered rays see different objects. The diffuse lobe then takes the sky
// and the screens by shadow rays alone, which `casts_shadow` blocks.

#include "gpu_scene/lights.glsl"
#include "gpu_scene/sky_sampling.glsl"
#include "pathtrace/path_state.glsl"
#include "lighting/light_samples.glsl"
#include "resources/path_intersect.glsl"

uniform usamplerBuffer instance_reflected; // whether it is `in_reflections`, opaque or not

bool on_catcher = false; // the vertex is a catcher that the camera sees
vec3 unshadowed;         // the light of the sources that need no ray

bool comes_through(Vertex v, vec3 direction)
{
    return v.bsdf.refracted != vec3(0.0) && dot(direction, v.surface.face) < 0.0 && dot(direction, v.bsdf.normal) < 0.0;
}

BsdfValue light_response(Vertex v, vec3 direction)
{
    BsdfValue f = bsdf_evaluate(v.bsdf, direction);
#ifdef REFRACTION
    if (comes_through(v, direction))
        f = bsdf_evaluate_refracted(v.bsdf, direction);
#endif
    return f;
}

void add_candidate(inout Reservoir r, vec3 direction, float reach, uint blockers, vec3 light, vec3 reflected)
{
    reservoir_add(r, Candidate(direction, reach, blockers, vec4(light, 0.0), reflected), luminance(light));
}

// Adds a sample of a light that has an area. Each lobe takes a share of it. `blockers` are the diffuse lobe's.
void add_area_light(inout Reservoir r, Vertex v, LightSample l, BsdfValue f, vec3 diffuse_share, vec3 specular_share, uint blockers)
{
    vec3 arriving = dot(l.direction, v.surface.face) > 0.0 || comes_through(v, l.direction) ? l.radiance * (f.cosine * l.solid_angle) : vec3(0.0);
    vec3 diffuse = arriving * f.diffuse * diffuse_share * v.surface.occlusion, specular = arriving * f.specular * specular_share;
#ifdef FLAGGED
    add_candidate(r, l.direction, l.reach, blockers | ENDS_AT_REFRACTORS, diffuse, diffuse * v.bsdf.diffuse_gloss);
    add_candidate(r, l.direction, l.reach, RAY_IN_REFLECTIONS | ENDS_AT_REFRACTORS, on_catcher ? vec3(0.0) : specular, specular);
#else
    add_candidate(r, l.direction, l.reach, ENDS_AT_REFRACTORS, diffuse + specular, diffuse * v.bsdf.diffuse_gloss + specular);
#endif
}

vec2 light_shares(LightSample l, vec2 pdfs)
{
    return vec2(mis_weight(1.0, pdfs.x * l.solid_angle), mis_weight(1.0, pdfs.y * l.solid_angle));
}

// No path can join a point of light to a rough surface by way of a true mirror. So its shadow ray passes straight through glass, and
// only the camera sees it through frosted glass, as it leaves. The table's suns are in the sky.
void add_lights(inout Reservoir r, Sample s, Vertex v)
{
    float slices, highlights = float(!on_catcher && !(v.bsdf.alpha < SHARPEST_HIGHLIGHT && path_is(s.path, BLURRED)));
    LightWalk walk = light_slice(v.surface.position, true, sample_random(s, FOR_SLICE).x, slices);
    v.bsdf.alpha = max(v.bsdf.alpha, SHARPEST_HIGHLIGHT);
    bool frosted = v.bsdf.alpha > SHARPEST_HIGHLIGHT && v.media_beyond == 0u && (path_is(s.path, THROUGH) || !path_is(s.path, SCATTERED));
    for (int i = light_next(walk); i >= 0; i = light_next(walk)) {
        Light light = light_at(i, v.surface);
        BsdfValue f = light_response(v, light.direction);
        vec3 leaving = light.angular_radius > 0.0 || (comes_through(v, light.direction) && !frosted) ? vec3(0.0) : (f.diffuse + f.specular * highlights) * light.irradiance * (f.cosine * slices);
        float reach = (light.distance - v.gap * dot(v.surface.face, light.direction)) * NEARLY_THERE;
        unshadowed += light.shadows ? vec3(0.0) : leaving;
        add_candidate(r, light.direction, reach, RAY_CASTS_SHADOW, light.shadows ? leaving : vec3(0.0), vec3(0.0));
    }
}

void add_sky(inout Reservoir r, Vertex v, vec2 random)
{
#ifdef SKY_MAP
    LightSample l;
    SkyLight sky = sky_draw(random, l.direction);
    l = LightSample(l.direction, HUGE, vec3(1.0), sky.density > 0.0 ? 1.0 / sky.density : 0.0);
    BsdfValue f = light_response(v, l.direction);
#ifdef FLAGGED
    f.pdfs.x = f.cosine / PI;
#endif
    vec2 shares = light_shares(l, f.pdfs);
    add_area_light(r, v, l, f, sky.diffuse * shares.x, sky.specular * shares.y, RAY_CASTS_SHADOW);
#endif
#ifdef FLAGGED
    BsdfSample drawn = bsdf_sample(bsdf_diffuse_only(v.bsdf.normal), random);
    vec3 direction = normalize(drawn.direction + v.surface.face * max(2e-3 - dot(drawn.direction, v.surface.face), 0.0));
    SkyLight met = sky_light(direction);
    vec3 light = met.diffuse * v.bsdf.diffuse * v.surface.occlusion * mis_weight(drawn.pdf, met.density);
    add_candidate(r, direction, HUGE, RAY_CASTS_SHADOW | ENDS_AT_REFRACTORS, light, light * v.bsdf.diffuse_gloss);
#endif
}

// An emitter that is not `in_reflections` still lights the diffuse lobe.
void add_emitter(inout Reservoir r, Vertex v, vec2 random)
{
    LightSample l = light_from_emitter(emitter_sample(vertex_origin(v), random), v.gap);
    BsdfValue f = light_response(v, l.direction);
    vec2 shares = on_catcher ? vec2(0.0) : light_shares(l, f.pdfs);
#ifdef FLAGGED
    shares = on_catcher || texelFetch(instance_reflected, emitter_choose(random.x).instance).x != 0u ? shares : vec2(1.0, 0.0);
#endif
    add_area_light(r, v, l, f, shares.xxx, shares.yyy, RAY_IN_REFLECTIONS);
}

// For the diffuse lobe and for the GGX lobe.
vec2 screen_strengths(Vertex v)
{
    vec2 given = v.surface.screen_strengths;
    return vec2(mix(given.y, given.x, v.bsdf.diffuse_gloss), given.x);
}

void add_screens(inout Reservoir r, Vertex v, vec2 random)
{
    for (int i = 0; i < screen_count; i++) {
        Screen screen = screen_fetch(i);
        ScreenView view = screen_view(screen, vertex_origin(v));
        LightSample l = light_from_screen(screen, screen_sample_at(screen, view, screen_draw(screen, view, random)), 0.0);
        BsdfValue f = light_response(v, l.direction);
#ifdef FLAGGED
        f.pdfs.x = 0.0;
#endif
        vec2 shares = on_catcher ? vec2(0.0) : light_shares(l, f.pdfs) * screen_strengths(v);
        add_area_light(r, v, l, f, shares.xxx, shares.yyy, RAY_CASTS_SHADOW);
    }
}

// Adds the light that reaches a vertex straight from its sources.
void add_direct_light(Sample s, Vertex v, float choice)
{
#if defined(LIGHTS) || defined(SKY_MAP) || defined(FLAGGED) || defined(EMITTERS) || defined(SCREENS)
    Reservoir r = reservoir_begin(choice);
    vec2 random = sample_random(s, FOR_LIGHT);
    unshadowed = vec3(0.0);
#ifdef LIGHTS
    add_lights(r, s, v);
#endif
    add_sky(r, v, random);
#ifdef EMITTERS
    add_emitter(r, v, random);
#endif
#ifdef SCREENS
    add_screens(r, v, random);
#endif
    r.kept.reach = greatest(s.path.throughput) > 0.0 ? r.kept.reach : 0.0;
    vec3 origin = comes_through(v, r.kept.direction) ? v.surface.position - v.surface.face * v.gap : vertex_origin(v) + terminator_lift(v.surface, r.kept.direction);
    vec3 scale = shadow_transmittance(origin, r.kept.direction, r.kept.reach, r.kept.blockers, 0u) * reservoir_weight(r);
#ifdef CATCHERS
    if (on_catcher) {
        s.path.throughput = vec3(luminance(s.path.throughput));
        s.path.traits |= METERING | SCATTERED;
        sums.caught.y += finite(s.path.throughput * (r.total + luminance(unshadowed))).x;
    }
#endif
    sample_add(s, r.kept.light.rgb * scale + unshadowed, r.kept.reflected * scale);
#endif
}
