// The ray that a pixel sends. The screen pass and the world pass draw the same one from the same numbers.
// With DIFFUSE it gathers diffuse light, and else reflections. With AIMED it goes toward a glowing surface.

#include "gpu_scene/emitters.glsl"
#include "lib/sampling.glsl"

uniform uint ray_seed, ray_index;
uniform int ray_half_rate; // as in lib/tiles.glsl

// In a sequence, the first direction keeps its seed and is shifted instead, which spreads it evenly over the frames too.
uniform uint lobe_seed;
uniform vec2 lobe_shift;
uniform float ray_frames; // that will be pooled

uniform float ray_count;
uniform bool mirror_rays; // rough surfaces send mirror rays too, and a blur follows
uniform bool ray_fresnel;
uniform int emitter_candidates;
uniform uint ray_mirror; // only this planar mirror's pixels send reflection rays; with 0, those of none

struct Ray {
    vec3 origin, direction;
    float weight;      // among the pixel's rays; 0 for none
    float solid_angle; // that it stands for
    float roughness;   // of the surface that sent it
    float footprint;   // of the pixel
    float density;     // of such rays, per steradian
    float reach;       // where it stops
    vec3 carried;      // by an aimed ray, if nothing is in its way
};

// Neighbours get consecutive indices (Ahmed and Wonka 2020), so every tile of pixels is evenly sampled and a filter
// cancels most of the noise. `period` is the side of the tile that repeats.
vec2 pixel_random(ivec2 pixel, int period, uint dimension)
{
    uint index = z_order(pixel >> ray_half_rate & (period - 1)) << (findMSB(uint(ray_count) - 1u) + 1) | ray_index;
    return dimension == 0u ? fract(sobol(index, hash(lobe_seed)) + lobe_shift) : sobol(index, hash(ray_seed) + dimension * 3u);
}

// Keeps a direction about a smooth normal from entering the triangle.
vec3 above(vec3 direction, vec3 face)
{
    return normalize(direction + face * max(2e-3 - dot(direction, face), 0.0));
}

vec3 ray_origin(Surface s)
{
    return s.position + s.face * (0.02 * s.footprint + 1e-6 * greatest(abs(s.position)));
}

// The GGX lobe about z, for one viewer.
struct Lobe {
    mat3 axes;
    vec3 view;
    float alpha, f0;
};

Lobe lobe_of(Surface s, vec3 view)
{
    mat3 axes = axes_about(s.normal);
    vec3 v = view * axes;
    return Lobe(axes, vec3(v.xy, max(v.z, 1e-4)), max(square(s.material.roughness), 1e-6), luminance(material_f0(s.material)) + 1e-3);
}

// The ray that a microfacet of normal `h` sends.
Ray lobe_ray(Lobe lobe, Surface s, vec3 h)
{
    vec3 v = lobe.view, l = reflect(-v, h);
    float fresnel = mix(lobe.f0, 1.0, schlick_weight(dot(v, h)));
    float density = ggx_distribution(dot(h.xy, h.xy), lobe.alpha) / (2.0 * (v.z + smith_term(v.z, lobe.alpha)));
    // The filter pools the rays of many pixels.
    float solid_angle = mirror_rays ? 2.0 / density : 1.0 / (density * ray_count * ray_frames * 32.0);
    return Ray(ray_origin(s), above(lobe.axes * l, s.face), smith_sample_weight(v.z, l.z, lobe.alpha) * fresnel,
               min(solid_angle, 0.5), s.material.roughness, s.footprint, density, HUGE, vec3(0.0));
}

Ray ray_reflected(Surface s, vec3 view, vec2 random)
{
    Lobe lobe = lobe_of(s, view);
    return lobe_ray(lobe, s, mirror_rays ? vec3(0.0, 0.0, 1.0) : sample_visible_normal(lobe.view, lobe.alpha, random));
}

Ray ray_diffuse(Surface s, vec3 direction)
{
    float density = max(dot(direction, s.normal), 0.0) / PI;
    return Ray(ray_origin(s), above(direction, s.face), 1.0, PI / (ray_count * ray_frames * 16.0), 1.0, s.footprint, density, HUGE, vec3(0.0));
}

Ray ray_to_emitter(Surface s, vec2 random)
{
    EmitterSample e = emitter_sample(ray_origin(s), random);
    bool elusive = emitter_is_elusive(e.surface.flags);
#ifdef DIFFUSE
    Ray ray = ray_diffuse(s, e.direction);
    float share = 1.0;
#else
    Lobe lobe = lobe_of(s, toward_eye(s.position));
    Ray ray = lobe_ray(lobe, s, unit(lobe.view + e.direction * lobe.axes));
    float share = 0.0;
#endif
    float nominal = emitter_density(e.surface.emission, e.reach, e.cosine);
    share = elusive ? share : nominal / (nominal + ray.density + TINY);
    // Next to an emitter, a point stands for its whole pixel.
    float worth = min(share * ray.density / max(e.density, TINY), 4.0);
    ray.weight = e.density > 0.0 && dot(e.direction, s.face) > 0.0 && worth > 1e-9 ? ray.weight : 0.0;
    ray.carried = e.surface.emission * (e.surface.alpha * worth * ray.weight);
    ray.reach = 0.999 * e.reach;
    return ray;
}

// One of a few rays, chosen by the light that it would bring (Talbot et al. 2005). Its shadow is then most of its noise.
Ray ray_aimed(Surface s, vec2 random, float choice)
{
    Ray chosen = Ray(s.position, s.normal, 0.0, 0.0, 1.0, s.footprint, 0.0, 0.0, vec3(0.0));
    float total = 0.0, count = float(emitter_candidates);
    for (float i = 0.0; i < count; i++) {
        Ray ray = ray_to_emitter(s, vec2((random.x + i) / count, random.y));
        float light = luminance(ray.carried), chance = light / max(total + light, TINY);
        total += light;
        if (choice < chance)
            chosen = ray;
        choice = choice < chance ? choice / chance : (choice - chance) / (1.0 - chance);
    }
    chosen.carried *= total / count / max(luminance(chosen.carried), TINY);
    return chosen;
}

// How a pixel's albedo is answered: by its own rays, or by the diffuse light that was gathered around it.
struct Split {
    vec3 traced, ambient, diffuse, through;
    vec3 untraced; // the part of `ambient` that is the GGX lobe
};

Split split_albedo(Surface s, vec3 view)
{
    Albedo albedo = material_albedo(s.material, dot(s.normal, view));
    Albedo specular = albedo;
    if (!ray_fresnel)
        specular.single = min(albedo.single, material_f0(s.material));
    float share = traced_share(s.material);
    return Split(specular.single * share, specular.multiple + specular.single * (1.0 - share), albedo.diffuse, albedo.through,
                 specular.single * (1.0 - share));
}

// The part of the screens' specular reflection that gathered light answers.
vec3 screens_sheen(Surface s, Split split, vec4 screens)
{
    return (split.untraced * (screens.w / max(luminance(screens.rgb), TINY) - 1.0) + split.ambient) * screens.rgb * s.screen_strengths.x;
}

bool sends_ray(Surface s)
{
#ifdef DIFFUSE
    return s.footprint > 0.0;
#else
    return (s.flags & SURFACE_TRACED) != 0u && s.flags >> SURFACE_MIRROR_SHIFT == ray_mirror;
#endif
}

vec2 ray_random(ivec2 pixel, uint dimension)
{
#ifdef DIFFUSE
    return pixel_random(pixel, 8, dimension);
#else
    return pixel_random(pixel, 64, dimension);
#endif
}

Ray pixel_ray(Surface s, ivec2 pixel)
{
#if defined(AIMED)
    Ray ray = ray_aimed(s, ray_random(pixel, 2u), ray_random(pixel, 3u).x);
#elif defined(DIFFUSE)
    Ray ray = ray_diffuse(s, axes_about(s.normal) * sample_cosine(ray_random(pixel, 0u)));
#else
    Ray ray = ray_reflected(s, toward_eye(s.position), ray_random(pixel, 0u));
#endif
    ray.weight = sends_ray(s) ? ray.weight : 0.0;
    return ray;
}
