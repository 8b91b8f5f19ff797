// The terms of the GGX microfacet model. alpha is roughness squared.

#include "lib/math.glsl"

// Takes the squared sine between normal and half vector, which keeps its precision in a sharp highlight.
float ggx_distribution(float sine_squared, float alpha)
{
    return square(alpha / (sine_squared + (1.0 - sine_squared) * alpha * alpha)) / PI;
}

// cosine * (1 + 2 Lambda), in the terms of Heitz 2014.
float smith_term(float cosine, float alpha)
{
    return sqrt(mix(cosine * cosine, 1.0, alpha * alpha));
}

// Height-correlated masking and shadowing, over 4 n.l n.v.
float smith_visibility(float n_v, float n_l, float alpha)
{
    return 0.5 / max(n_l * smith_term(n_v, alpha) + n_v * smith_term(n_l, alpha), 1e-9);
}

// G2 / G1: the weight of a direction that was drawn from the visible normals.
float smith_sample_weight(float n_v, float n_l, float alpha)
{
    return n_l > 0.0 ? 2.0 * n_l * smith_visibility(n_v, n_l, alpha) * (n_v + smith_term(n_v, alpha)) : 0.0;
}

float schlick_weight(float cosine)
{
    float x = saturate(1.0 - cosine);
    return square(x * x) * x;
}

// The same terms for an anisotropic lobe, of directions about z. `alphas` are along x and y.
float ggx_distribution(vec3 h, vec2 alphas)
{
    vec3 stretched = vec3(h.xy / alphas, h.z);
    return 1.0 / (PI * alphas.x * alphas.y * square(max(dot(stretched, stretched), 1.0)));
}

float smith_term(vec3 direction, vec2 alphas)
{
    return length(vec3(direction.xy * alphas, direction.z));
}

float smith_visibility(vec3 view, vec3 light, vec2 alphas)
{
    return 0.5 / max(light.z * smith_term(view, alphas) + view.z * smith_term(light, alphas), 1e-9);
}

float smith_sample_weight(vec3 view, vec3 light, vec2 alphas)
{
    return light.z > 0.0 ? 2.0 * light.z * smith_visibility(view, light, alphas) * (view.z + smith_term(view, alphas)) : 0.0;
}
