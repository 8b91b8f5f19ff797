#version 450
// variants: VISIBILITY PEELED OCCLUDERS BACKS VEILS CUTOUT PLAIN_MAPS
// What is kept of a triangle; by default, its depth alone. raster_mode in renderer/gpu_scene/raster.h names the others.
// CUTOUT is for surfaces whose alpha varies.

#include "gpu_scene/materials.glsl"

flat in ivec2 shown;
#ifdef CUTOUT
in vec4 uv_sets;
in float vertex_alpha;
#endif

uniform usampler2D visibility;
uniform sampler2D peeled;
uniform int first_triangle;
uniform vec2 opacity_range; // that this draw keeps

#if defined(VISIBILITY) || defined(PEELED) || defined(OCCLUDERS)
out uvec2 visible;
#elif defined(VEILS)
layout(location = 0) out vec4 nearest;
layout(location = 1) out vec4 clearness;
#endif

// The share of light that the surface stops.
float opacity()
{
    Look look = look_fetch(shown.y);
#ifdef CUTOUT
    Map map = map_fetch(look.maps.x);
    vec4 texel = map_read(map, uv_sets, dFdx(uv_sets), dFdy(uv_sets));
    look.color.a *= vertex_alpha * (look.maps.y > 0 && map.slot == MAP_BASE_COLOR ? texel.a : 1.0);
#endif
    float through = look.transmission * (1.0 - look.metallic) * luminance(look.color.rgb) * 0.92;
    return look_alpha(look) * (1.0 - (look.transmission > 0.0 ? max(through, 0.02) : 0.0));
}

void main()
{
#ifdef CUTOUT
    float stopped = opacity();
    if (stopped < opacity_range.x || stopped >= opacity_range.y)
        discard;
#endif
#if defined(VISIBILITY)
    visible = uvec2(shown.x, first_triangle + gl_PrimitiveID);
#elif defined(PEELED)
    if (gl_FragCoord.z >= texelFetch(peeled, ivec2(gl_FragCoord.xy), 0).x)
        discard;
    visible = uvec2(shown.x, first_triangle + gl_PrimitiveID);
#elif defined(OCCLUDERS)
    visible = uvec2(0u);
#elif defined(BACKS)
    if (texelFetch(visibility, ivec2(gl_FragCoord.xy), 0).x != uint(shown.x))
        discard;
#elif defined(VEILS)
    nearest = vec4(gl_FragCoord.z);
    clearness = vec4(1.0 - opacity());
#endif
}
