#version 450
// Makes one of the images that show what screens do, from the surfaces at the pixels' centres.

#include "lighting/emitter_uv.glsl"
#include "lib/grid.glsl"
#include "resources/albedo_split.glsl"
#include "lib/tonemap.glsl"

// As glisk_image_kind in include/glisk/image.h.
const int SCREEN_SPECULAR = 9, SCREEN_DIFFUSE = 10, EMITTER_UV = 11;

uniform int kind, tonemap_kind;
uniform bool linear;
uniform float gain;
uniform sampler2D mean_screens, mean_lobe;
uniform writeonly image2D out_image;

vec4 light_of(Surface s, ivec2 pixel)
{
    Albedo albedo = material_albedo(s.material, dot(s.normal, toward_eye(s.position)));
    vec4 ambient = texelFetch(mean_screens, pixel, 0) * s.occlusion;
    if (kind == SCREEN_DIFFUSE)
        return vec4(albedo.diffuse * ambient.rgb * s.screen_strengths.y, 1.0);
    vec4 lobe = texelFetch(mean_lobe, pixel, 0);
    Split split = split_albedo(s, toward_eye(s.position));
    return vec4(split.traced * lobe.rgb + screens_gloss(s, split, ambient), saturate(lobe.a));
}

// Of the nearest screen.
vec2 uv_of(Surface s)
{
    int nearest = 0;
    for (int i = 1; i < screen_count; i++)
        nearest = distance(screen_fetch(i).row.centre, s.position) < distance(screen_fetch(nearest).row.centre, s.position) ? i : nearest;
    Screen screen = screen_fetch(nearest);
    int count = kind == EMITTER_UV ? screen.row.uv_samples : 0;
    return kind == EMITTER_UV ? emitter_uv(screen, emitter_place(screen, s, count).xy) : attenuation_uv(screen, s.position);
}

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    Surface s = surface_at(pixel);
    vec4 light = light_of(s, pixel);
    light.rgb = min(light.rgb * gain, 3e38);
    light.rgb = linear ? light.rgb : srgb_encode(tonemap(tonemap_kind, light.rgb));
    vec4 value = kind <= SCREEN_DIFFUSE ? light : vec4(uv_of(s), 0.0, 1.0);
    imageStore(out_image, pixel, s.footprint > 0.0 && screen_count > 0 ? value : vec4(0.0, 0.0, 0.0, kind != SCREEN_SPECULAR));
}
