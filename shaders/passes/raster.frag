#version 450
// variants: VISIBILITY PEELED OCCLUDERS BACKS VEILS
// What is kept of a triangle; by default, its depth alone. raster_mode in renderer/passes/raster.h names the others.

flat in uint shown;
flat in float alpha;

uniform usampler2D visibility;
uniform sampler2D peeled;

#if defined(VISIBILITY) || defined(PEELED) || defined(OCCLUDERS)
out uvec2 visible;
#elif defined(VEILS)
layout(location = 0) out vec4 nearest;
layout(location = 1) out vec4 clearness;
#endif

void main()
{
#if defined(VISIBILITY)
    visible = uvec2(shown, gl_PrimitiveID);
#elif defined(PEELED)
    if (gl_FragCoord.z >= texelFetch(peeled, ivec2(gl_FragCoord.xy), 0).x)
        discard;
    visible = uvec2(shown, gl_PrimitiveID);
#elif defined(OCCLUDERS)
    visible = uvec2(0u);
#elif defined(BACKS)
    if (texelFetch(visibility, ivec2(gl_FragCoord.xy), 0).x != shown)
        discard;
#elif defined(VEILS)
    nearest = vec4(gl_FragCoord.z);
    clearness = vec4(1.0 - alpha);
#endif
}
