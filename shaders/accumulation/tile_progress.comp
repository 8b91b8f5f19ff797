#version 450
// Takes one step of adaptive sampling for each tile, from the marks that the pass before has left.

#include "lib/grid.glsl"

layout(rgba8) uniform image2D progress;      // active, inactive, detailed, converged
layout(rgba32f) uniform image2D tile_states; // resources/tile_states.glsl
uniform sampler2D marks, glossy, sharp;
uniform int step_kind, frame;

const int DETAILS = 0, CONVERGENCE = 1, FRAME = 2;

void main()
{
    ivec2 tile;
    if (!grid_pixel(tile))
        return;
    vec4 held = imageLoad(progress, tile);
    bool shaded = held.x > 0.0;
    bool detailed = held.z > 0.0;  // it has edges, so it stays active
    bool converged = held.w > 0.0; // it needs no more reflection rays
    bool marked = texelFetch(marks, tile, 0).x > 0.0;
    if (step_kind == DETAILS) {
        detailed = detailed || marked;
        converged = shaded && !detailed && texelFetch(glossy, tile, 0).x == 0.0;
        shaded = shaded && !converged;
    } else if (step_kind == CONVERGENCE) {
        converged = converged || !marked;
        shaded = shaded && (detailed || (!converged && texelFetch(sharp, tile, 0).x > 0.0));
    } else {
        shaded = shaded || marked;
        detailed = marked ? frame > 0 : detailed;
        converged = converged && !marked;
        // A reactivated tile first scales its sums up to the frames that it missed.
        vec2 frames = frame > 0 ? imageLoad(tile_states, tile).zw : vec2(0.0);
        float sends_rays = float((shaded || frames.x > 0.0) && !converged);
        float kept = frames.x == 0.0 ? 0.0 : frames.x == float(frame) ? 1.0 : float(frame) / frames.x;
        imageStore(tile_states, tile, vec4(sends_rays, kept, shaded ? float(frame + 1) : frames.x, frames.y + sends_rays));
    }
    imageStore(progress, tile, vec4(shaded, !shaded, detailed, converged));
}
