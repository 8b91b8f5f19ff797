// The reflectance of a thin film over a base, as KHR_materials_iridescence defines it (Belcour and Barla 2017).

#include "lib/ggx.glsl"

// The eye's response to the fringes of a path difference in nanometres, from Gaussian fits to the CIE curves.
vec3 fringe_color(float difference, vec3 shift)
{
    const vec4 HEIGHTS = vec4(5.4856e-13, 4.4201e-13, 5.2481e-13, 9.7470e-14), MEANS = vec4(1.6810e6, 1.7953e6, 2.2084e6, 2.2399e6);
    const vec4 VARIANCES = vec4(4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9);
    const mat3 FROM_XYZ = mat3(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.0415560, 1.0572252);
    float phase = 2.0 * PI * 1e-9 * difference;
    vec4 peaks = HEIGHTS * sqrt(2.0 * PI * VARIANCES) / 1.0685e-7 * cos(MEANS * phase + shift.xyzx) * exp(-VARIANCES * phase * phase);
    return FROM_XYZ * vec3(peaks.x + peaks.w, peaks.yz);
}

// `thickness` is in nanometres. The film vanishes smoothly as that goes to 0.
vec3 film_reflectance(float ior, float thickness, vec3 base_f0, float cosine)
{
    ior = mix(1.0, ior, smoothstep(0.0, 0.03, thickness));
    float inner = sqrt(max(1.0 - (1.0 - cosine * cosine) / square(ior), 0.0));
    float top = mix(square((ior - 1.0) / (ior + 1.0)), 1.0, schlick_weight(cosine));
    vec3 root = sqrt(clamp(base_f0, 0.0, 0.9999)), base_ior = (1.0 + root) / (1.0 - root), contrast = (base_ior - ior) / (base_ior + ior);
    vec3 bottom = mix(contrast * contrast, vec3(1.0), schlick_weight(inner)), both = clamp(top * bottom, 1e-5, 0.9999);
    vec3 shift = PI + PI * vec3(lessThan(base_ior, vec3(ior))), inside = square(1.0 - top) * bottom / (1.0 - both);
    vec3 reflectance = top + inside, amplitude = inside - (1.0 - top);
    for (float order = 1.0; order <= 2.0; order++) {
        amplitude *= sqrt(both);
        reflectance += 2.0 * amplitude * fringe_color(order * 2.0 * ior * thickness * inner, order * shift);
    }
    return clamp(reflectance, 0.0, 1.0);
}

// The F0 for which Schlick's curve gives the film's reflectance at this angle.
vec3 film_f0(float ior, float thickness, vec3 base_f0, float cosine)
{
    float grazing = min(schlick_weight(cosine), 0.9999);
    return clamp((film_reflectance(ior, thickness, base_f0, cosine) - grazing) / (1.0 - grazing), 0.0, 1.0);
}
