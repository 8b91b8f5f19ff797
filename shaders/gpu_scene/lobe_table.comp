#version 450
// Integrates the anisotropic GGX lobe and the sheen for lib/bsdf.glsl.

#include "lib/ggx.glsl"
#include "lib/grid.glsl"
#include "lib/sampling.glsl"
#include "lib/sheen.glsl"
#include "tables/material.h"

uniform writeonly image2D table;

const int SAMPLES = 512;

// Half vectors are drawn by their distribution times their cosine.
float sheen_weight(vec3 view, float alpha, vec2 random)
{
    float sine = pow(1.0 - random.x, alpha / (2.0 * alpha + 1.0));
    vec3 h = vec3(on_circle(random.y) * sine, sqrt(max(1.0 - sine * sine, 1e-12)));
    float n_l = reflect(-view, h).z;
    return n_l > 0.0 ? sheen_visibility(view.z, n_l, alpha) * n_l * 4.0 * dot(view, h) / h.z : 0.0;
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec2 at = vec2(pixel % LOBE_TABLE_SIDE) / float(LOBE_TABLE_SIDE - 1), tile = vec2(pixel / LOBE_TABLE_SIDE) / float(LOBE_TABLE_TILES - 1);
    float n_v = max(square(at.x), 1e-4), alpha = max(square(at.y), 1e-4);
    vec2 alphas = vec2(mix(alpha, 1.0, square(tile.y)), alpha);
    vec3 view = vec3(vec2(tile.x, sqrt(max(1.0 - tile.x * tile.x, 0.0))) * sqrt(1.0 - n_v * n_v), n_v), sum = vec3(0.0);
    for (int i = 0; i < SAMPLES; i++) {
        vec3 h = sample_visible_normal(view, alphas, sobol(uint(i), 0u));
        float grazing = schlick_weight(dot(view, h));
        sum.xy += smith_sample_weight(view, reflect(-view, h), alphas) * vec2(1.0 - grazing, grazing);
    }
    for (int i = 0; i < 8 * SAMPLES && tile == vec2(0.0); i++)
        sum.z += sheen_weight(view, sheen_alpha(at.y), sobol(uint(i), 0u)) / 8.0;
    imageStore(table, pixel, vec4(sum / float(SAMPLES), 0.0));
}
