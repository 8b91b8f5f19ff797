#version 450
// variants: VISIBILITY BACKS
// Depth alone; or with VISIBILITY the instance (from 1) and its triangle; or with BACKS the depth of the far side of
// the instance that is visible.

flat in uint shown;

#ifdef VISIBILITY
out uvec2 visible;
#endif
uniform usampler2D visibility;

void main()
{
#ifdef VISIBILITY
    visible = uvec2(shown, gl_PrimitiveID);
#endif
#ifdef BACKS
    if (texelFetch(visibility, ivec2(gl_FragCoord.xy), 0).x != shown)
        discard;
#endif
}
