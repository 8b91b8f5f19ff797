// Next-event estimation. Every kind of light gives candidates, and one is traced.
//
// FLAGGED is for scenes in which shadow rays and scattered rays see different objects. The diffuse lobe then takes the sky
// and the screens by shadow rays alone, which `casts_shadow` blocks.

#include "gpu_scene/lights.glsl"
#include "pathtrace/queries.glsl"
#include "pathtrace/sources_met.glsl"

uniform usamplerBuffer instance_reflected; // whether it is `in_reflections`, opaque or not
uniform int sky_draws, glint_draws;       // candidates from the sky's map and from the GGX lobe

bool on_catcher = false; // the vertex is a catcher that the camera sees
vec3 unshadowed;         // the light of the sources that need no ray

#ifdef FLAGGED
const uint SPECULAR_BLOCKERS = RAY_IN_REFLECTIONS | ENDS_AT_REFRACTORS;
#else
const uint SPECULAR_BLOCKERS = ENDS_AT_REFRACTORS;
#endif

const float GRAZING = 1e-3; // path_turn() lifts a lower ray, and that takes all of its light

// The directions of the two local lights that give the vertex most, and how much.
vec4 lamps[2] = vec4[2](vec4(0.0, 0.0, 1.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0));

void lamp_note(Light light, vec3 normal)
{
    vec4 lamp = vec4(light.direction, light.distance < HUGE ? min(luminance(light.irradiance), 1e20) * saturate(dot(light.direction, normal) + 0.1) : 0.0);
    lamps[1] = lamp.w > lamps[0].w ? lamps[0] : lamp.w > lamps[1].w ? lamp : lamps[1];
    lamps[0] = lamp.w > lamps[0].w ? lamp : lamps[0];
}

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
    add_candidate(r, l.direction, l.reach, SPECULAR_BLOCKERS, on_catcher ? vec3(0.0) : specular, specular);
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
void add_lights(inout Reservoir r, Sample s, Vertex v, bool mirror)
{
    float slices, highlights = float(!on_catcher && !(mirror && path_is(s.path, BLURRED)));
    LightWalk walk = light_slice(v.surface.position, true, sample_random(s, FOR_SLICE).x, slices);
    v.bsdf.alpha = max(v.bsdf.alpha, SHARPEST_HIGHLIGHT);
    bool frosted = v.bsdf.alpha > SHARPEST_HIGHLIGHT && v.media_beyond == 0u && (path_is(s.path, THROUGH) || !path_is(s.path, SCATTERED));
    // The loop tests at its end, which saves llvmpipe a turn.
    int i = light_next(walk);
    do {
        Light light = light_at(max(i, 0), v.surface);
        light.irradiance = i >= 0 ? light.irradiance : vec3(0.0);
        lamp_note(light, v.bsdf.normal);
        BsdfValue f = light_response(v, light.direction);
        vec3 leaving = light.angular_radius > 0.0 || (comes_through(v, light.direction) && !frosted) ? vec3(0.0) : (f.diffuse + f.specular * highlights) * light.irradiance * (f.cosine * slices);
        float reach = (light.distance - v.gap * dot(v.surface.face, light.direction)) * NEARLY_THERE;
        unshadowed += light.shadows ? vec3(0.0) : leaving;
        add_candidate(r, light.direction, reach, RAY_CASTS_SHADOW, light.shadows ? leaving : vec3(0.0), vec3(0.0));
        i = i >= 0 ? light_next(walk) : i;
    } while (anyInvocationARB(i >= 0));
}

#ifdef SKY_MAP

// A wide lobe holds enough of the pool's points.
int glint_count(Bsdf b)
{
    return b.alpha < 0.2 ? glint_draws : 1;
}

// The densities of the GGX lobe's two kinds of candidate. `lobe_pdf` is of that lobe alone.
vec2 glint_densities(Bsdf b, float lobe_pdf, float sky_density)
{
    return vec2(float(glint_count(b)) * lobe_pdf, float(sky_draws) * sky_density);
}

// A narrow lobe seldom holds a point that was drawn from the map, and one ray of it seldom finds a small lamp there. So
// many directions of the lobe are looked up in the map, which costs far less than to trace them.
void add_glints(inout Reservoir r, Sample s, Vertex v)
{
    Bsdf lobe = v.bsdf;
    lobe.chances = vec3(0.0, 1.0, 0.0);
    vec2 random = sample_random(s, FOR_GLINT);
    int i = 0;
    do {
        BsdfSample drawn = bsdf_sample(lobe, lattice_point(random, i, glint_count(v.bsdf)));
        SkyLight sky = sky_light(drawn.direction);
        vec2 densities = glint_densities(v.bsdf, drawn.pdf, sky.density);
        float share = (1.0 - sky_path_share(drawn.pdf * v.bsdf.chances.y, sky.density, true)) * mis_weight(densities.x, densities.y) / float(glint_count(v.bsdf));
        vec3 light = dot(drawn.direction, v.surface.face) > GRAZING && !on_catcher && i < glint_count(v.bsdf) ? drawn.weight * sky.specular * share : vec3(0.0);
        add_candidate(r, drawn.direction, HUGE, SPECULAR_BLOCKERS, light, light);
    } while (anyInvocationARB(++i < glint_count(v.bsdf)));
}

uniform samplerBuffer sky_pool; // renderer/techniques/pathtrace/sky_pool.h

void add_sky_draws(inout Reservoir r, Vertex v, float random)
{
    int i = 0;
    do {
        int at = min(int((float(i) + random) / float(sky_draws) * float(SKY_POOL_POINTS)), SKY_POOL_POINTS - 1) * SKY_POINT_TEXELS;
        vec4 course = texelFetch(sky_pool, at), diffuse = texelFetch(sky_pool, at + 1);
        SkyLight sky = SkyLight(diffuse.rgb, texelFetch(sky_pool, at + 2).rgb, course.w);
        vec3 direction = course.xyz;
        float solid_angle = diffuse.w / float(sky_draws);
        BsdfValue f = light_response(v, direction);
#ifdef FLAGGED
        f.pdfs.x = f.cosine / PI;
#endif
        bool mirrored = !comes_through(v, direction);
        vec2 shares = 1.0 - vec2(sky_path_share(f.pdfs.x, sky.density, false), sky_path_share(f.pdfs.y, sky.density, mirrored));
        float lobe_pdf = mirrored && dot(direction, v.surface.face) > GRAZING ? f.pdfs.y / max(v.bsdf.chances.y, TINY) : 0.0;
        vec2 densities = glint_densities(v.bsdf, lobe_pdf, sky.density);
        shares.y *= mis_weight(densities.y, densities.x);
        add_area_light(r, v, LightSample(direction, HUGE, vec3(1.0), solid_angle), f, sky.diffuse * shares.x, sky.specular * shares.y, RAY_CASTS_SHADOW);
    } while (++i < sky_draws);
}

#endif

void add_sky(inout Reservoir r, Sample s, Vertex v, vec2 random)
{
#ifdef SKY_MAP
    add_sky_draws(r, v, random.x);
    add_glints(r, s, v);
#endif
#ifdef FLAGGED
    BsdfSample drawn = bsdf_sample(bsdf_diffuse_only(v.bsdf.normal), random);
    vec3 direction = normalize(drawn.direction + v.surface.face * max(2e-3 - dot(drawn.direction, v.surface.face), 0.0));
    SkyLight met = sky_light(direction);
    vec3 light = met.diffuse * v.bsdf.diffuse * v.surface.occlusion * sky_path_share(drawn.pdf, met.density, false);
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

// Queues a shadow ray for the light that reaches a vertex straight from its sources. Returns the light that needs none.
vec3 add_direct_light(Sample s, Vertex v, bool mirror, float choice)
{
    unshadowed = vec3(0.0);
#if defined(LIGHTS) || defined(SKY_MAP) || defined(FLAGGED) || defined(EMITTERS) || defined(SCREENS)
    Reservoir r = reservoir_begin(choice);
    vec2 random = sample_random(s, FOR_LIGHT);
#ifdef LIGHTS
    add_lights(r, s, v, mirror);
#endif
    add_sky(r, s, v, random);
#ifdef EMITTERS
    add_emitter(r, v, random);
#endif
#ifdef SCREENS
    add_screens(r, v, random);
#endif
#ifdef CATCHERS
    if (on_catcher) {
        s.path.throughput = vec3(luminance(s.path.throughput));
        s.path.traits |= METERING;
        r.kept.reflected = vec3(0.0);
        slot_add(s.slot, SLOT_CAUGHT, vec4(0.0, finite(s.path.throughput * (r.total + luminance(unshadowed))).x, 0.0, 0.0));
        sample_add(s, unshadowed);
        unshadowed = vec3(0.0);
    }
#endif
    vec3 origin = comes_through(v, r.kept.direction) ? v.surface.position - v.surface.face * v.gap : vertex_origin(v) + terminator_lift(v.surface, r.kept.direction);
    vec3 scale = s.path.throughput * reservoir_weight(r);
    shadow_ray_queue(QUEUE_SHADOWS, s.slot, ShadowRay(origin, r.kept.direction, r.kept.reach, r.kept.blockers, r.kept.light.rgb * scale, r.kept.reflected * scale,
                                                      s.bounce, s.path.traits));
#endif
    return unshadowed;
}
