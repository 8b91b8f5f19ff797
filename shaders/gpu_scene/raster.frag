#version 450
// variants: VISIBILITY PEELED BACKS TRANSLUCENT_SHADOWS CUTOUT PLAIN_MAPS HAIRLINES
// What is kept of a triangle; by default, its depth alone. raster_mode in renderer/gpu_scene/raster.h names the others.
// CUTOUT is for surfaces whose alpha varies.

#include "gpu_scene/materials.glsl"
#include "lib/sampling.glsl"

flat in ivec2 shown;
#ifdef HAIRLINES
flat in int primitive;
#else
#define primitive gl_PrimitiveID
#endif
#ifdef CUTOUT
in vec4 uv_sets;
in float vertex_alpha;
#endif

uniform usampler2D visibility;
uniform sampler2D peeled;
uniform int first_triangle;
uniform vec2 opacity_range; // that this draw keeps
uniform bool dithered;      // cut-outs are filtered; else each pixel tests the one point at its centre
uniform int dither_block;   // the side of the squares within which the pattern is even
uniform float dither_phase; // spread evenly over the jittered frames

#if defined(VISIBILITY) || defined(PEELED)
out uvec2 visible;
#elif defined(TRANSLUCENT_SHADOWS)
layout(location = 0) out vec4 nearest;
layout(location = 1) out vec4 transmittance;
#endif

#ifdef CUTOUT
// A pixel shows a cut-out in the share of its frames that the cut-out covers of it. Each triangle shifts each block of the
// pattern, so that those behind one another fill each other's gaps, as in hashed alpha testing (Wyman and McGuire 2017).
float dither_threshold()
{
    uvec2 block = uvec2(gl_FragCoord.xy) / uint(dither_block);
    float shift = float(hash(hash(hash(uint(shown.x)) + uint(primitive)) + (block.x | block.y << 16)) >> 16) / 65536.0;
    return clamp(fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)) + shift + dither_phase), 0.002, 0.998);
}

float alpha_here(MaterialRow row)
{
    Map map = map_fetch(row, 0);
    bool masked = row.alpha_cutoff > 0.0;
    float factor = row.base_color.a * vertex_alpha, spread = masked && !dithered ? 0.0 : 1.0;
    float mapped = map_filter(map, uv_sets, dFdx(uv_sets) * spread, dFdy(uv_sets) * spread, row.alpha_cutoff / max(factor, 1e-6)).a;
    mapped = row.map_count > 0 && map.slot == MAP_BASE_COLOR ? mapped : 1.0;
    return factor * (masked ? step(dither_threshold(), mapped) : mapped);
}
#endif

// The share of light that the surface stops.
float opacity()
{
    MaterialRow row = material_fetch(shown.y);
#ifdef CUTOUT
    row.base_color.a = alpha_here(row);
#endif
    float through = row.transmission * (1.0 - row.metallic) * luminance(row.base_color.rgb) * 0.92;
    return material_alpha(row) * (1.0 - (row.transmission > 0.0 ? max(through, 0.02) : 0.0));
}

void main()
{
#ifdef CUTOUT
    float stopped = opacity();
    if (stopped < opacity_range.x || stopped >= opacity_range.y)
        discard;
#endif
#if defined(VISIBILITY)
    visible = uvec2(shown.x, first_triangle + primitive);
#elif defined(PEELED)
    if (gl_FragCoord.z >= texelFetch(peeled, ivec2(gl_FragCoord.xy), 0).x)
        discard;
    visible = uvec2(shown.x, first_triangle + primitive);
#elif defined(BACKS)
    if (texelFetch(visibility, ivec2(gl_FragCoord.xy), 0).x != uint(shown.x))
        discard;
#elif defined(TRANSLUCENT_SHADOWS)
    nearest = vec4(gl_FragCoord.z);
    transmittance = vec4(1.0 - opacity());
#endif
}
