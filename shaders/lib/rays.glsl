// The ray that a pixel sends. The screen pass and the world pass draw the same one from the same numbers.
// With DIFFUSE it gathers diffuse light, and else reflections.
#ifndef LIB_RAYS
#define LIB_RAYS

#include "lib/gbuffer.glsl"
#include "lib/sampling.glsl"

uniform uint ray_seed, ray_index;
uniform uint ray_index_bits; // enough for all the rays of one pixel
uniform float ray_count;
uniform bool mirror_rays; // rough surfaces send mirror rays too, and a blur follows
uniform bool ray_fresnel;

struct Ray {
    vec3 origin, direction;
    float weight;      // among the pixel's rays; 0 for none
    float solid_angle; // that it stands for
    float roughness;   // of the surface that sent it
    float footprint;   // of the pixel
};

// Neighbours get consecutive indices (Ahmed and Wonka 2020), so every block of pixels is evenly sampled and a filter
// cancels most of the noise. `period` is the side of the tile that repeats.
vec2 pixel_random(ivec2 pixel, int period, uint dimension)
{
    return sobol(z_order(pixel & (period - 1)) << ray_index_bits | ray_index, hash(ray_seed) + dimension * 3u);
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

Ray ray_reflected(Surface s, vec3 view, vec2 random)
{
    float alpha = max(square(s.material.roughness), 1e-4);
    mat3 axes = axes_about(s.normal);
    vec3 v = view * axes;
    v.z = max(v.z, 1e-4);
    vec3 h = mirror_rays ? vec3(0.0, 0.0, 1.0) : sample_visible_normal(v, alpha, random);
    vec3 l = reflect(-v, h);
    float fresnel = mix(luminance(material_f0(s.material)) + 1e-3, 1.0, schlick_weight(dot(v, h)));
    float density = ggx_distribution(dot(h.xy, h.xy), alpha) / (2.0 * (v.z + smith_term(v.z, alpha)));
    // The filter pools the rays of a few pixels.
    float solid_angle = mirror_rays ? 2.0 / density : 1.0 / (density * ray_count * 8.0);
    return Ray(ray_origin(s), above(axes * l, s.face), smith_sample_weight(v.z, l.z, alpha) * fresnel,
               min(solid_angle, 0.5), s.material.roughness, s.footprint);
}

// How a pixel's albedo is answered: by its own rays, or by the diffuse light that was gathered around it.
struct Split {
    vec3 traced, ambient, diffuse;
    };

Split split_albedo(Surface s, vec3 view)
{
    Albedo albedo = material_albedo(s.material, dot(s.normal, view));
    Albedo specular = albedo;
    if (!ray_fresnel)
        specular.single = min(albedo.single, material_f0(s.material));
    float share = traced_share(s.material);
    return Split(specular.single * share, specular.multiple + specular.single * (1.0 - share), albedo.diffuse);
}

Ray pixel_ray(Surface s, ivec2 pixel)
{
#ifdef DIFFUSE
    vec3 direction = axes_about(s.normal) * sample_cosine(pixel_random(pixel, 8, 0u));
    return Ray(ray_origin(s), above(direction, s.face), float(s.footprint > 0.0), PI / (ray_count * 16.0), 1.0,
               s.footprint);
#else
    Ray ray = ray_reflected(s, toward_eye(s.position), pixel_random(pixel, 64, 0u));
    ray.weight = (s.flags & TRACED) != 0u ? ray.weight : 0.0;
    return ray;
#endif
}

#endif
