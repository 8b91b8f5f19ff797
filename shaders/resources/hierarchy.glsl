// The reflection hierarchy, for one ray: what the screen found, then probes, then the global environment.
// LOOKUPS adds the probes that are looked up by direction instead of marched, and SCREENS the pictures of screens.
// With TRACED_ALL, world-space rays have found all that the probes hold, so none is marched. NO_PROBES
// is for when there are none. DYNAMIC takes the shadows of dynamic objects from the screen.

#include "resources/ray_results.glsl"
#include "resources/probe_march.glsl"
#include "resources/probe_volumes.glsl"
#include "gpu_scene/screens.glsl"
#include "gpu_scene/sky.glsl"

uniform sampler2D probe_irradiance, probe_ambient;
uniform usampler2D probe_normal, probe_color, probe_material;
uniform int global_probe; // the capture that stands for the global map, or -1

// The mean light that reaches the surface which sent the ray, as far as it is known yet.
vec3 sender_ambient = vec3(0.0);
float sender_echo = 0.0; // how much of that the last answer brought back

struct Answer {
    Hit hit;    // its light and onward weight include its share
    float sky;  // the weight of the sky in the ray's direction
    float at;   // distance of the hit, or HUGE
    vec3 share; // of the screen, of probes and of world-space rays
};

Packed probe_packed(ivec2 texel)
{
    return Packed(texelFetch(probe_normal, texel, 0), texelFetch(probe_color, texel, 0), texelFetch(probe_material, texel, 0), uvec4(0u));
}

#ifdef DYNAMIC
uniform sampler2D shown_position, shown_irradiance, shown_ambient;
uniform usampler2D shown_normal;
uniform mat4 shown_matrix; // to pixels

// No probe holds the shadow of a dynamic object, but the screen does wherever it shows the same place.
void shade_from_screen(vec3 point, vec3 face, inout vec4 direct, inout vec3 ambient)
{
    vec4 at = shown_matrix * vec4(point, 1.0);
    ivec2 pixel = ivec2(clamp(at.xy / max(at.w, TINY), vec2(0.0), vec2(textureSize(shown_position, 0) - 1)));
    vec4 position = texelFetch(shown_position, pixel, 0), shown = texelFetch(shown_irradiance, pixel, 0);
    bool same = distance(position.xyz, point) < 6.0 * position.w && dot(unpack_direction(texelFetch(shown_normal, pixel, 0).y), face) > 0.9;
    direct = same && luminance(shown.rgb) < luminance(direct.rgb) ? shown : direct;
#ifndef DIFFUSE
    ambient = same ? min(ambient, texelFetch(shown_ambient, pixel, 0).rgb) : ambient;
#endif
}
#endif

// What a probe has lit is only the side that it sees. A guessed side takes the light of the place that the ray came
// from instead, and a ray that was lost brings what the others of its surface did.
Hit probe_hit(Ray ray, Find find, bool may_go_on, out bool found)
{
    Packed stored = probe_packed(find.texel);
    vec4 direct = texelFetch(probe_irradiance, find.texel, 0);
    vec3 ambient = texelFetch(probe_ambient, find.texel, 0).rgb;
#ifdef DYNAMIC
    shade_from_screen(ray.origin + min(find.at, 1e15) * ray.direction, unpack_direction(stored.normal.y), direct, ambient);
#endif
    bool unseen = probes_guess_dark && find.unseen;
    bool borrows = unseen || (probes_guess_dark && find.guessed && !find.lost);
    if (borrows) {
        direct = vec4(0.0);
        ambient = sender_ambient;
    }
    stored.color.zw = unseen ? uvec2(0u) : stored.color.zw; // its emission
    Hit hit = hit_shade(ray, find.at, direct, ambient, stored, may_go_on && !find.guessed);
    hit.light = unseen && find.lost ? sender_ambient : hit.light;
#ifdef DIFFUSE
    Surface s = unpack_surface(vec4(0.0), stored);
    sender_echo = unseen && find.lost ? 1.0 : borrows ? luminance(s.material.color) : 0.0;
#endif
    found = (stored.normal.z != 0u || unseen) && (find.at < HUGE || find.lost);
    return hit;
}

// Light in rgb, or the weight of the sky in w.
vec4 probe_look_up(Probe probe, Ray ray, vec3 direction)
{
    bool found;
    Hit hit = probe_hit(ray, Find(probe_texel(probe, direction, probe_lens()), HUGE, false, true, false), false, found);
    return found ? vec4(hit.light, 0.0) : vec4(0.0, 0.0, 0.0, 1.0);
}

// How the scene's own probes divide a point among them.
struct Cover {
    float total;
    float marched, marched_intensity;
    vec4 looked_up;
};

// Also draws `leading_probe` from those that have the first claim.
Cover probes_cover(Ray ray, vec3 point, float random)
{
    Cover cover = Cover(0.0, 0.0, 0.0, vec4(0.0)), nest = cover;
    float claims = 0.0;
    leading_probe = -1;
    int i = 0;
    do {
        Volume volume = volume_fetch(i);
        bool marched = volume.marched != 0u;
#ifdef LOOKUPS
        marched = marched && !probe_fetch(i).plain;
#endif
        vec2 influence = i < probe_volume_count ? volume_influence(volume, point) : vec2(0.0);
        nest.total += influence.x;
        claims += influence.y;
        float chance = influence.y / max(claims, TINY) * influence.x;
        leading_probe = cover.total < 0.5 && random < chance ? i : leading_probe;
        nest.marched += marched ? influence.y : 0.0;
        nest.marched_intensity += marched ? influence.y * volume.intensity : 0.0;
#ifdef LOOKUPS
        Probe probe = probe_fetch(i);
        vec3 direction = volume.boxed != 0u ? volume_exit(volume, ray.origin, ray.direction) - probe.centre : ray.direction;
        nest.looked_up += probe_look_up(probe, ray, direction) * (marched ? 0.0 : influence.y * volume.intensity);
#endif
        if (volume.ends_nest != 0u && i < probe_volume_count) {
            float taken = min(nest.total, 1.0 - cover.total), scale = taken / max(claims, TINY);
            cover = Cover(cover.total + taken, cover.marched + nest.marched * scale,
                          cover.marched_intensity + nest.marched_intensity * scale,
                          cover.looked_up + nest.looked_up * scale);
            nest = Cover(0.0, 0.0, 0.0, vec4(0.0));
            claims = 0.0;
        }
    } while (++i < probe_volume_count);
    return cover;
}

#ifdef NO_PROBES

Answer hierarchy_answer(Ray ray, bool sent, vec3 point, RayResult screen, float phase, bool may_go_on)
{
    float known = screen.confidence;
    return Answer(Hit(screen.hit.light * known, screen.hit.onward * known, screen.hit.normal, screen.hit.roughness),
                  screen.distance >= HUGE ? 1.0 : 1.0 - known, known >= 0.5 ? screen.distance : HUGE,
                  known * vec3(1.0 - screen.traced, 0.0, screen.traced));
}

#else

// `point` is where the ray's surface lies, which decides the probes' influence.
Answer hierarchy_answer(Ray ray, bool sent, vec3 point, RayResult screen, float phase, bool may_go_on)
{
    Cover cover = probes_cover(ray, point, fract(phase * 16.0));
    float rest = 1.0 - cover.total, automatic = probes_everywhere ? rest : 0.0;
    float marched = cover.marched + automatic, marched_intensity = cover.marched_intensity + automatic;

    // Probes resume where the screen lost sight. They overrule its hit with one that comes clearly earlier, and its
    // guess with any hit near by.
    float margin = screen_margin(ray, screen);
    float overrule = screen.distance + (screen.guessed ? margin : -margin);
    vec2 span = vec2(max(result_trust * screen.seen - 2.0 * ray.footprint, 0.0), screen.confidence < 1.0 ? HUGE : overrule);
    bool converged = screen.confidence == 1.0 && !screen.guessed && screen.seen > overrule;
#ifdef TRACED_ALL
    Find find = NOTHING_FOUND;
#else
    Find find = probes_trace(ray, sent && marched > 0.0 && !converged ? span : vec2(0.0), phase, screen.guessed);
#endif
    bool found;
    Hit hit = probe_hit(ray, find, may_go_on, found);
    float echo = found ? sender_echo : 0.0;
#ifdef SCREENS
    // The screens' own pass has lit the first hit of a path, but knows of no later one.
    if (ray.pdf == HUGE && is_screen(probe_packed(find.texel)))
        hit.light = screen_radiance(screens_intersect(ray.origin, ray.direction), ray.solid_angle, ray.footprint);
#endif
    bool overruled = find.at < overrule && !(find.guessed && screen.guessed);

    // What the screen keeps of the marched probes' share, and of everything else's.
    vec2 kept = vec2(overruled ? 0.0 : screen.confidence, screen.confidence);
    float on_screen = mix(kept.y, kept.x, marched), on_probes = (1.0 - kept.x) * marched_intensity;
    vec4 others = cover.looked_up + vec4(0.0, 0.0, 0.0, rest - automatic);
#ifdef LOOKUPS
    if (global_probe >= 0)
        others = cover.looked_up + probe_look_up(probe_fetch(global_probe), ray, ray.direction) * (rest - automatic);
#endif
    others *= 1.0 - kept.y;

    Answer answer;
    bool screen_leads = on_screen >= 0.5;
    answer.hit = hit;
    if (screen_leads)
        answer.hit = screen.hit;
    answer.at = screen_leads ? screen.distance : find.at;
    answer.hit.light = others.rgb + screen.hit.light * on_screen + (found ? hit.light * on_probes : vec3(0.0));
    answer.hit.onward = screen.hit.onward * on_screen + (found ? hit.onward * on_probes : vec3(0.0));
    sender_echo = echo * on_probes;
    answer.sky = others.w + (screen.distance >= HUGE ? on_screen : 0.0) + (found ? 0.0 : on_probes);
    // An automatic probe has no volume: it claims only the rays that hit something.
    answer.share = vec3(on_screen * (1.0 - screen.traced),
                        (1.0 - kept.x) * (cover.marched + (found ? automatic : 0.0)) + (1.0 - kept.y) * (cover.total - cover.marched),
                        on_screen * screen.traced);
    return answer;
}

#endif
