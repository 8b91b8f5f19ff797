#version 450
// variants: LIGHT VISIBILITY
// Marks the tiles of lib/tiles.glsl that hold a surface with certain flags, with LIGHT any light, or with VISIBILITY
// any triangle.

#include "lib/grid.glsl"

#ifdef LIGHT
layout(rgba32f) uniform readonly image2D searched;
#elif defined(VISIBILITY)
layout(rg32ui) uniform readonly uimage2D searched;
#else
layout(rgba32ui) uniform readonly uimage2D searched;
#endif
uniform ivec2 searched_size;
uniform uint flag_mask, flags;
uniform sampler2D allowed; // a mark for each tile
uniform bool all_allowed;
uniform writeonly image2D out_marks;

void main()
{
    ivec2 tile;
    if (!grid_pixel(tile))
        return;
    ivec2 last = searched_size - 1;
#if !defined(LIGHT) && !defined(VISIBILITY)
    uvec2 wanted = uvec2(flag_mask, flags);
#endif
    bool found = false;
    for (int i = all_allowed || texelFetch(allowed, tile, 0).x > 0.0 ? 0 : 32; i < 32 && !found; i++) {
        ivec2 pixel = min(tile * ivec2(8, 4) + ivec2(i & 7, i >> 3), last);
#ifdef LIGHT
        found = imageLoad(searched, pixel).rgb != vec3(0.0);
#elif defined(VISIBILITY)
        found = imageLoad(searched, pixel).x != 0u;
#else
        uint held = imageLoad(searched, pixel).z;
        found = held != 0u && (held & wanted.x) == wanted.y;
#endif
    }
    imageStore(out_marks, tile, vec4(found));
}
