// How many frames stand behind the sums of each tile of a layer. accumulation/tile_progress.comp keeps the count.

uniform sampler2D tile_states;

struct TileState {
    float kept; // the factor on the sums before this frame is added; at 0 they hold nothing yet
    float frames, ray_frames;
};

TileState tile_state(ivec2 pixel)
{
    vec4 texel = texelFetch(tile_states, pixel >> ivec2(3, 2), 0);
    return TileState(texel.y, texel.z, texel.w);
}
