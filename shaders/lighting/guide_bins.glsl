// What the passes that use the guide and those that make it agree on.

#include "lib/math.glsl"
#include "tables/paths.h"

// Where each part starts in a cell's row. The last texel says whether the cell sees the sky through a window.
const int TREE_OF_PATHS = 0, TREE_OF_SKY = GUIDE_NODES, GUIDE_SUMMARY = 2 * GUIDE_NODES;

const float TALLY_UNIT = 1.0 / 1048576.0, WORD_RANGE = 4294967296.0;
const int TALLY_RAYS = 0, TALLY_SKY = 1, TALLY_REST = 3;

ivec2 tally_texel(int cell, int bin, int word)
{
    return ivec2(bin * GUIDE_TALLY_WORDS + word, cell);
}

// The share of the sky that is left to a path, where the tree of the sky has this density.
float window_path_share(float density)
{
    return 1.0 / (1.0 + square(0.4 * density));
}
