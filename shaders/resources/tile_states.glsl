// How many frames stand behind the sums of each block of a layer. renderer/techniques/accumulation/adaptive.c keeps the count.
#ifndef LIB_BLOCK_STATES
#define LIB_BLOCK_STATES

uniform sampler2D block_states;

struct BlockState {
    float kept; // the factor on the sums before this frame is added; at 0 they hold nothing yet
    float frames, ray_frames;
};

BlockState block_state(ivec2 pixel)
{
    vec4 texel = texelFetch(block_states, pixel >> ivec2(3, 2), 0);
    return BlockState(texel.y, texel.z, texel.w);
}

#endif
