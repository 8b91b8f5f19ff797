// Tone maps: linear light to linear display values from 0 to 1.

#include "lib/math.glsl"

// Khronos PBR Neutral.
vec3 tonemap_neutral(vec3 color)
{
    const float KNEE = 0.76, DESATURATION = 0.15;
    float least = -greatest(-color);
    color -= least < 0.08 ? least - 6.25 * least * least : 0.04;
    float peak = greatest(color);
    float mapped = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    float keep = 1.0 / (DESATURATION * (peak - mapped) + 1.0);
    return peak < KNEE ? color : mix(vec3(mapped), color * (mapped / peak), keep);
}

// Stephen Hill's fit of the ACES rendering and output transforms.
vec3 tonemap_aces(vec3 color)
{
    const mat3 INPUT = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const mat3 OUTPUT = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    vec3 v = INPUT * color;
    return OUTPUT * ((v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve.
vec3 tonemap_agx(vec3 color)
{
    const mat3 INSET =
        mat3(0.842479062, 0.042328242, 0.042375655, 0.078433600, 0.878468636, 0.078433600, 0.079223745, 0.079166127,
             0.879142974);
    const float DARKEST = -12.47393, BRIGHTEST = 4.026069;
    vec3 x = clamp((log2(max(INSET * color, 1e-10)) - DARKEST) / (BRIGHTEST - DARKEST), 0.0, 1.0);
    vec3 curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(inverse(INSET) * curve, TINY), vec3(2.2));
}

// `kind` is a tonemap_kind of renderer/request/request.h.
vec3 tonemap(int kind, vec3 color)
{
    color = min(color, 1e6);
    vec3 mapped = kind == 0   ? tonemap_neutral(color)
                  : kind == 1 ? tonemap_aces(color)
                  : kind == 2 ? tonemap_agx(color)
                  : kind == 3 ? color / (1.0 + color)
                              : color;
    return clamp(mapped, 0.0, 1.0);
}
