// Divides a pixel's albedo among the passes that light it.

#include "lib/gbuffer.glsl"

uniform bool ray_fresnel;

// How a pixel's albedo is answered: by its own rays, or by the diffuse light that was gathered around it.
struct Split {
    vec3 traced, ambient, diffuse, through;
    vec3 untraced; // the part of `ambient` that is the GGX lobe
};

Split split_albedo(Surface s, vec3 view)
{
    Albedo albedo = material_albedo(s.material, dot(s.normal, view));
    Albedo specular = albedo;
    if (!ray_fresnel && !s.material.refracted)
        specular.single = min(albedo.single, material_f0(s.material));
    float share = traced_share(s.material);
    return Split(specular.single * share, specular.multiple + specular.single * (1.0 - share), albedo.diffuse,
                 s.material.eta == 0.0 ? albedo.through : vec3(0.0), specular.single * (1.0 - share));
}

// The part of the screens' specular reflection that gathered light answers.
vec3 screens_gloss(Surface s, Split split, vec4 screens)
{
    return (split.untraced * (screens.w / max(luminance(screens.rgb), TINY) - 1.0) + split.ambient) * screens.rgb * s.screen_strengths.x;
}
