// The "Charlie" sheen of KHR_materials_sheen (Estevez and Kulla 2017).

#include "lib/math.glsl"

// Any smoother, and the lobe is a ring too thin to find.
float sheen_alpha(float roughness)
{
    return square(max(roughness, 0.07));
}

float sheen_distribution(float n_h, float alpha)
{
    return (2.0 + 1.0 / alpha) * pow(max(1.0 - n_h * n_h, TINY), 0.5 / alpha) / (2.0 * PI);
}

// The paper's fit to the logarithm of Smith's Lambda.
float sheen_fit(float cosine, float alpha)
{
    float smoothness = square(1.0 - alpha);
    vec4 k = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    return k.x / (1.0 + k.y * pow(max(cosine, 1e-6), k.z)) + k.w * cosine + mix(-4.32054, -4.85967, smoothness);
}

float sheen_lambda(float cosine, float alpha)
{
    float fit = sheen_fit(min(cosine, 1.0 - cosine), alpha);
    return exp(cosine < 0.5 ? fit : 2.0 * sheen_fit(0.5, alpha) - fit);
}

float sheen_visibility(float n_v, float n_l, float alpha)
{
    return 1.0 / ((1.0 + sheen_lambda(n_v, alpha) + sheen_lambda(n_l, alpha)) * max(4.0 * n_v * n_l, 1e-6));
}
