// Glowing triangles as lights. Rays that are only drawn from the BRDF would rarely find a small, bright one, so they
// are sampled too, and the two share its light by multiple importance sampling.

#include "gpu_scene/materials.glsl"
#include "tables/lights.h"

ROW(Emitter, emitter_read, EMITTER_ROW)

uniform usamplerBuffer emitter_table;
uniform int emitter_count;
uniform float emitter_power; // area times luminance, in all; 0 when they are not sampled

// About how densely light samples arrive at a glowing point, per steradian.
float emitter_density(vec3 emission, float reach, float cosine)
{
    return emitter_power > 0.0 ? luminance(emission) * (reach / emitter_power) * reach / max(cosine, 1e-4) : 0.0;
}

// The screen and the probes may hold no trace of such an emitter, so only light samples count its diffuse light.
bool emitter_is_elusive(uint flags)
{
    return (flags & (SURFACE_DYNAMIC | SURFACE_IN_REFLECTIONS)) != SURFACE_IN_REFLECTIONS;
}

// The far side of a solid shines only on what is inside it.
bool emitter_is_hidden(Triangle t, vec3 from, vec3 direction)
{
    return t.instance.outward * dot(t.face, direction) > 0.0 && clamp(from, t.instance.low, t.instance.high) != from;
}

struct EmitterSample {
    Surface surface;
    vec3 direction;
    float reach, cosine;
    float density; // per steradian; 0 if the point cannot shine this way
};

Emitter emitter_choose(inout float random)
{
    int low = 0, high = emitter_count - 1;
    while (low < high) {
        int middle = (low + high) >> 1;
        bool later = emitter_read(emitter_table, middle).up_to <= random;
        low = later ? middle + 1 : low;
        high = later ? high : middle;
    }
    Emitter row = emitter_read(emitter_table, low);
    random = saturate((row.up_to - random) / row.share);
    return row;
}

EmitterSample emitter_sample(vec3 from, vec2 random)
{
    Emitter row = emitter_choose(random.x);
    Triangle t = triangle_fetch(row.instance, row.triangle);
    vec2 weights = sqrt(random.x) * vec2(1.0 - random.y, random.y);
    vec3 offset = t.corner + weights.x * t.edge_1 + weights.y * t.edge_2 - from;
    EmitterSample e;
    e.reach = length(offset);
    e.direction = unit(offset);
    e.surface = triangle_surface(t, weights, -e.direction, 0.01 * mat2x3(t.edge_1, t.edge_2), LAYER_EMITTER);
    e.cosine = abs(dot(t.face, e.direction));

    float area = 0.5 * dot(cross(t.edge_1, t.edge_2), t.face);
    e.density = emitter_is_hidden(t, from, e.direction) ? 0.0 : row.share * (e.reach / max(area, TINY)) * e.reach / max(e.cosine, 1e-4);
    return e;
}
