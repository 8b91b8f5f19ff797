// Next-event estimation for one lobe of a vertex: candidates from the emitters and the video screens, and the shadow ray.

#include "lighting/light_samples.glsl"
#include "gpu_scene/shadow_rays.glsl"

// The tiers' own rays find emitters too, and share their light.
void add_emitters(inout Reservoir r, Vertex v, vec2 random, float count)
{
    for (float i = 0.0; i < count; i++) {
        EmitterSample e = emitter_sample(vertex_origin(v), vec2((random.x + i) / count, random.y));
        LightSample l = light_from_emitter(e, v.gap);
        BsdfValue f = bsdf_evaluate(v.bsdf, l.direction);
        float pdf = f.pdfs.x + f.pdfs.y, share = mis_weight(emitter_density(e.surface.emission, e.reach, e.cosine), pdf);
        // Next to an emitter, a point stands for its whole pixel.
        float worth = min((emitter_is_elusive(e.surface.flags) ? v.bsdf.chances.x : share) * pdf * l.solid_angle, 4.0);
        bool counts = dot(l.direction, v.surface.face) > 0.0 && worth > 1e-9;
        vec3 light = counts ? l.radiance * (f.diffuse + f.specular) * (f.cosine / pdf * worth / count) : vec3(0.0);
        reservoir_add(r, Candidate(l.direction, l.reach, RAY_IN_REFLECTIONS, vec4(light, 0.0), vec3(0.0)), luminance(light));
    }
}

// Diffuse rays see a screen as black, so its samples have all its light. Each reads the picture as one of `pooled`.
void add_screens_diffuse(inout Reservoir r, Vertex v, vec2 random, float pooled, float strength)
{
    for (int i = 0; i < screen_count; i++) {
        Screen screen = screen_fetch(i);
        ScreenView view = screen_view(screen, vertex_origin(v));
        ScreenSample point = screen_sample_at(screen, view, screen_draw(screen, view, random));
        LightSample l = light_from_screen(screen, point, point.area / pooled);
        bool counts = screen.row.emitter_samples == 0 && dot(l.direction, v.surface.face) > 0.0;
        vec3 light = counts ? l.radiance * (l.solid_angle * bsdf_evaluate(v.bsdf, l.direction).pdfs.x * strength) : vec3(0.0);
        reservoir_add(r, Candidate(l.direction, l.reach, RAY_CASTS_SHADOW, vec4(light, 0.0), vec3(0.0)), luminance(light));
    }
}

vec4 reservoir_trace(Reservoir r, Vertex v, bool wanted, bool static_only)
{
    vec3 passes = shadow_transmittance(vertex_origin(v), r.kept.direction, wanted ? r.kept.reach : 0.0, r.kept.blockers, static_only ? RAY_DYNAMIC : 0u);
    return wanted ? r.kept.light * reservoir_weight(r) * vec4(passes, luminance(passes)) : vec4(0.0);
}
