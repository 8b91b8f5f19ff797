// The depth of a view, as rays march it. Depth is 1 at the near plane and 0 far away, and is linear in screen space.
//
// A pixel holds its triangle's plane (depth at the centre, and the change per pixel in x and y) and the depth of its
// object's back. A cell of a higher level holds a plane in front of all under it, and their farthest back. With its
// slope, a ray that grazes a floor clears it in a few large steps. All levels share one image: the pixels on the left,
// the others in a column to their right.

const float NO_BACK = 2.0;     // for the background, which no ray is ever behind
const float UNREFLECTED = 3.0; // for an object that rays pass through
const vec4 NO_DEPTH = vec4(-1.0, 0.0, 0.0, NO_BACK);

uniform ivec2 hiz_size;
uniform int hiz_column; // the height, rounded up to whole cells of the top level
uniform int hiz_top;

ivec2 hiz_texel(ivec2 cell, int level)
{
    return level == 0 ? cell : cell + ivec2(hiz_size.x, hiz_column - (2 * hiz_column >> level));
}
