// The lobe of light that crosses a rough interface (Walter et al. 2007). It is defined by the way it is sampled, so it loses no
// light. `eta` is the far side's index over the near side's, or THIN_WALL for the mirror image of the reflection lobe.

#include "lib/ggx.glsl"
#include "lib/sampling.glsl"

const float THIN_WALL = -1.0;

// What an interface reflects of light that leaves the denser side. Light that enters it has met the GGX lobe instead.
float inner_reflectance(float cosine, float eta)
{
    float beyond = sqrt(max(1.0 - (1.0 - cosine * cosine) / square(eta), 0.0));
    vec2 amplitudes = vec2(cosine - eta * beyond, eta * cosine - beyond) / max(vec2(cosine + eta * beyond, eta * cosine + beyond), 1e-9);
    return eta > 0.0 && eta < 1.0 ? beyond > 0.0 ? 0.5 * dot(amplitudes, amplitudes) : 1.0 : 0.0;
}

// Per steradian, of a direction below the surface. Both directions are about z.
float refraction_pdf(vec3 view, vec3 direction, float alpha, float eta)
{
    bool thin = eta == THIN_WALL;
    vec3 sum = thin ? view + vec3(direction.xy, -direction.z) : view + eta * direction, h = unit(sum.z < 0.0 ? -sum : sum);
    float v_h = dot(view, h), l_h = thin ? -v_h : dot(direction, h);
    float normals = ggx_distribution(min(dot(h.xy, h.xy), 1.0), alpha) * 2.0 * v_h / (view.z + smith_term(view.z, alpha));
    float spread = -l_h * square(eta) / max(dot(sum, sum), 1e-8);
    return direction.z < 0.0 && v_h > 0.0 && l_h < 0.0 ? normals * spread * (1.0 - inner_reflectance(v_h, eta)) : 0.0;
}

// A direction about z, above the surface if it was reflected within. One that ends on the wrong side is folded back, and
// then, like a reflected one, has no density that a light sample could match: w is HUGE. Reflection has at least
// the chance `favoured`, which `weight` makes up for.
vec4 refraction_sample(vec3 view, float alpha, float eta, float favoured, vec2 random, out float weight)
{
    vec3 h = sample_visible_normal(view, vec2(alpha), vec2(random.y, eta > 0.0 && eta < 1.0 ? fract(13.0 * random.x) : random.x));
    float reflectance = inner_reflectance(dot(view, h), eta), chance = reflectance > 0.0 ? max(reflectance, favoured) : 0.0;
    bool reflected = random.x < chance;
    weight = reflected ? reflectance / chance : (1.0 - reflectance) / (1.0 - chance);
    vec3 mirrored = reflect(-view, h);
    vec3 direction = reflected ? mirrored : eta == THIN_WALL ? vec3(mirrored.xy, -mirrored.z) : refract(-view, h, 1.0 / eta);
    float pdf = reflected ? 0.0 : refraction_pdf(view, direction, alpha, eta);
    return vec4(direction.xy, max(abs(direction.z), 1e-6) * (reflected ? 1.0 : -1.0), pdf > 0.0 ? min(pdf, HUGE) : HUGE);
}
