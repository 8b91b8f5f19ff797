// Samples of the lights that have an area, and a reservoir that keeps one of several for a shadow ray, by the light that
// each would bring (resampled importance sampling, Talbot et al. 2005).

#include "gpu_scene/emitters.glsl"
#include "gpu_scene/screen_sampling.glsl"
#include "lib/path.glsl"

const float NEARLY_THERE = 0.9999; // a shadow ray must miss its light, and a wall in the same plane

struct LightSample {
    vec3 direction;
    float reach; // of its shadow ray
    vec3 radiance;
    float solid_angle; // that it stands for: one over its density, or 0 if it cannot shine this way
};

LightSample light_from_emitter(EmitterSample e, float gap)
{
    float short_by = (gap + 1e-6 * greatest(abs(e.surface.position))) / max(e.cosine, 0.01);
    return LightSample(e.direction, e.reach * NEARLY_THERE - short_by, e.surface.emission * e.surface.alpha,
                       e.density > 0.0 ? 1.0 / e.density : 0.0);
}

// The picture is averaged over about `area`.
LightSample light_from_screen(Screen screen, ScreenSample point, float area)
{
    return LightSample(point.direction, point.reach, screen_picture(screen, point.place, area), point.solid_angle);
}

struct Candidate {
    vec3 direction;
    float reach;
    uint blockers; // the flags of what casts its shadow
    vec4 light;    // in w, anything else that the ray measures
    vec3 reflected; // the part of that light which is specular
};

struct Reservoir {
    Candidate kept;
    float kept_worth, total, choice;
};

Reservoir reservoir_begin(float random)
{
    return Reservoir(Candidate(vec3(0.0, 1.0, 0.0), 0.0, 0u, vec4(0.0), vec3(0.0)), 1.0, 0.0, random);
}

void reservoir_add(inout Reservoir r, Candidate candidate, float worth)
{
    worth = worth > 0.0 && worth < HUGE ? worth : 0.0;
    r.total += worth;
    if (reservoir_takes(worth, r.total, r.choice)) {
        r.kept = candidate;
        r.kept_worth = worth;
    }
}

// The factor that lets the kept candidate stand for all.
float reservoir_weight(Reservoir r)
{
    return r.total / r.kept_worth;
}
