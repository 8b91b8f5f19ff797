#version 450
// Integrates the GGX lobe for lib/bsdf.glsl.

#include "lib/ggx.glsl"
#include "lib/grid.glsl"
#include "lib/sampling.glsl"

uniform writeonly image2D table;

const int SAMPLES = 2048;

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    vec2 at = vec2(pixel) / vec2(size - 1);
    float n_v = max(square(at.x), 1e-4), alpha = max(square(at.y), 1e-4);
    vec3 view = vec3(sqrt(1.0 - n_v * n_v), 0.0, n_v);
    vec2 sum = vec2(0.0);
    for (int i = 0; i < SAMPLES; i++) {
        vec3 h = sample_visible_normal(view, vec2(alpha), sobol(uint(i), 0u));
        float grazing = schlick_weight(dot(view, h));
        sum += smith_sample_weight(n_v, reflect(-view, h).z, alpha) * vec2(1.0 - grazing, grazing);
    }
    imageStore(table, pixel, vec4(sum / float(SAMPLES), 0.0, 0.0));
}
