// The ray that a pixel sends. Every tier draws the same one from the same numbers. With DIFFUSE it gathers diffuse light,
// and else reflections.

#include "lib/path.glsl"

uniform uint ray_seed, ray_index;
uniform int ray_half_rate; // as in lib/tiles.glsl
// In a sequence, the first direction keeps its seed and is shifted instead, which spreads it evenly over the frames too.
uniform uint lobe_seed;
uniform vec2 lobe_shift;
uniform float ray_frames; // that will be pooled
uniform float ray_count;
uniform bool mirror_rays; // rough surfaces send mirror rays too, and a blur follows
uniform uint ray_mirror;  // only this planar mirror's pixels send reflection rays; with 0, those of none

uniform usampler2D refracted_origin, refracted_course; // the paths of refracted light, as they leave their glass

const float REFRACTED_BLUR = 1.5; // the roughness that the filter takes their hits to add

uniform int ray_period; // in pixels

// Neighbours get consecutive indices (Ahmed and Wonka 2020), so every tile of pixels is evenly sampled and a filter
// cancels most of the noise. A pixel has `count` rays. Even and odd diffuse rays are scrambled apart, so that their
// difference measures the noise.
vec2 numbered_random(ivec2 pixel, uint number, uint count, uint dimension, uint series)
{
#ifdef DIFFUSE
    series = 2u * series + (number & 1u);
    number >>= 1;
    count = count + 1u >> 1;
#endif
    uint index = z_order(pixel >> ray_half_rate & (ray_period - 1)) << (findMSB(count - 1u) + 1) | number;
    return dimension == 0u ? fract(sobol(index, hash(lobe_seed) + 64u * series) + lobe_shift)
                           : sobol(index, hash(ray_seed) + dimension * 3u + 64u * series);
}

vec2 ray_random(ivec2 pixel, uint number, uint dimension)
{
    return numbered_random(pixel, number, uint(ray_count), dimension, 0u);
}

// How many rays of neighbours and frames the filter pools with each.
float rays_pooled()
{
    return mirror_rays ? 0.5 : ray_count * ray_frames * 32.0;
}

bool sends_ray(Surface s)
{
#ifdef DIFFUSE
    return s.footprint > 0.0;
#else
    return (s.flags & SURFACE_TRACED) != 0u && s.flags >> SURFACE_MIRROR_SHIFT == ray_mirror;
#endif
}

Vertex pixel_vertex(Surface s)
{
#ifdef DIFFUSE
    return vertex_stored(s, bsdf_diffuse_only(s.normal));
#else
    float f0 = luminance(material_f0(s.material)) + 1e-3;
    Bsdf b = bsdf_specular_only(s.normal, toward_eye(s.position), s.material.roughness, f0);
    bsdf_stretch(b, s.material.lobes);
    return vertex_stored(s, b);
#endif
}

// Its throughput is its weight among the pixel's rays.
Path path_from(Vertex v, vec2 random)
{
    Path p = path_along(Ray(v.surface.position, v.surface.normal, HUGE, 0.0, 0.0, 0.0), 0u);
#ifndef DIFFUSE
    float peak = bsdf_specular_pdf(v.bsdf, ggx_distribution(0.0, v.bsdf.alpha));
    p.ray.solid_angle = mirror_rays ? min(2.0 / peak, 0.5) : 0.0;
    v.bsdf.alpha = mirror_rays ? SHARPEST_LOBE : v.bsdf.alpha;
    v.bsdf.stretch *= float(!mirror_rays);
#endif
    path_scatter(p, v, random, rays_pooled());
    return p;
}

Path pixel_path(Surface s, ivec2 pixel)
{
    Path p = path_from(pixel_vertex(s), ray_random(pixel, ray_index, 0u));
#if defined(REFRACTION) && !defined(DIFFUSE)
    if (s.material.refracted)
        p = path_unpack(texelFetch(refracted_origin, pixel, 0), texelFetch(refracted_course, pixel, 0), s.footprint);
#endif
    p.throughput = sends_ray(s) ? p.throughput : vec3(0.0);
    return p;
}
