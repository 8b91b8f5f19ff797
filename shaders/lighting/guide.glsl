// Path guiding, after Mueller, Gross and Novak 2017. Each cell of a hash grid has quadtrees that say where its light comes
// from: one for paths, and one for the sky alone. They warp the random numbers of a cosine lobe, so the cosine is still
// sampled. Cells that collide share their trees, which costs only noise.

#include "lib/view.glsl"
#include "lighting/guide_bins.glsl"

layout(rgba32f) uniform readonly image2D guide;
uniform vec3 guide_eye;
uniform float guide_pixels; // a cell is about so many wide

struct GuideCell {
    int row;
    mat3 axes;   // about the normal
    bool window; // it sees the sky only in a small part of its directions
};

// They jump only at a slant that few surfaces have.
mat3 guide_axes(vec3 normal)
{
    const vec3 POLE = vec3(0.36, 0.8, 0.48);
    vec3 tangent = abs(dot(normal, POLE)) < 0.999 ? unit(cross(normal, POLE)) : axes_about(normal)[0];
    return mat3(tangent, cross(normal, tangent), normal);
}

GuideCell guide_cell(vec3 position, vec3 normal)
{
    float away = distance(position, guide_eye), width = max(view_footprint(away) * guide_pixels, 0.1 * away);
    float level = floor(log2(max(width, 1e-20)) + 0.5);
    // Walls tend to stand at round coordinates, where cells must not meet.
    uvec3 cell = uvec3(ivec3(floor(clamp(position * exp2(-level) + 0.37, -1e9, 1e9))));
    uvec3 facing = uvec3(ivec3(normal * 1.1 + 1.5));
    uint key = hash(cell.x * 0x9e3779b1u + cell.y * 0x85ebca6bu + cell.z * 0xc2b2ae35u + hash(facing.x + 3u * facing.y + 9u * facing.z + 27u * uint(int(level))));
    int row = int((key >> 16) * uint(GUIDE_CELLS) >> 16);
    vec4 summary = imageLoad(guide, ivec2(GUIDE_SUMMARY, row));
    return GuideCell(row, guide_axes(normal), summary.x > 0.0);
}

// Chooses one of two sides by their weights, and stretches `random` over it.
int guide_split(vec2 weights, inout float random)
{
    float first = weights.x / (weights.x + weights.y);
    bool second = random >= first;
    random = min(second ? (random - first) / (1.0 - first) : random / first, 0.9999999);
    return int(second);
}

struct GuideSample {
    vec2 point; // of the unit square
    float density;
    ivec2 bin;
};

// Hierarchical sample warping (Clarberg et al. 2005). A node holds how far each child's density is from its own, so a
// guide of zeros is even.
GuideSample guide_draw(GuideCell cell, int tree, vec2 random)
{
    ivec2 corner = ivec2(0);
    int node = 0;
    float density = 1.0;
    for (int level = 0; level < GUIDE_LEVELS; level++) {
        vec4 children = 1.0 + imageLoad(guide, ivec2(tree + node, cell.row));
        int y = guide_split(children.xz + children.yw, random.y);
        vec2 row = y == 0 ? children.xy : children.zw;
        int x = guide_split(row, random.x);
        density *= x == 0 ? row.x : row.y;
        corner = 2 * corner + ivec2(x, y);
        node = 4 * node + 1 + x + 2 * y;
    }
    return GuideSample((vec2(corner) + random) / float(1 << GUIDE_LEVELS), density, corner);
}

float guide_density(GuideCell cell, int tree, ivec2 bin)
{
    int node = 0;
    float density = 1.0;
    for (int level = GUIDE_LEVELS - 1; level >= 0; level--) {
        vec4 children = 1.0 + imageLoad(guide, ivec2(tree + node, cell.row));
        ivec2 side = bin >> level & 1;
        vec2 row = side.y == 0 ? children.xy : children.zw;
        density *= side.x == 0 ? row.x : row.y;
        node = 4 * node + 1 + side.x + 2 * side.y;
    }
    return density;
}

// Spreads the unit square over the hemisphere by the cosine, through the concentric map (Shirley and Chiu 1997).
vec3 guide_direction(GuideCell cell, vec2 point)
{
    vec2 p = 2.0 * point - 1.0;
    bool wide = abs(p.x) > abs(p.y);
    float radius = wide ? p.x : p.y;
    vec2 around = on_circle(0.125 * (wide ? p.y : p.x) / (radius != 0.0 ? radius : 1.0));
    return normalize(cell.axes * vec3((wide ? around : around.yx) * radius, sqrt(max(1.0 - radius * radius, 1e-7))));
}

// The inverse.
ivec2 guide_bin(GuideCell cell, vec3 direction)
{
    vec2 disc = (direction * cell.axes).xy, sizes = abs(disc);
    float turn = atan(min(sizes.x, sizes.y) / max(max(sizes.x, sizes.y), TINY)) * (4.0 / PI);
    vec2 p = sign(disc) * length(disc) * (sizes.x > sizes.y ? vec2(1.0, turn) : vec2(turn, 1.0));
    return clamp(ivec2((p + 1.0) * float(1 << GUIDE_LEVELS - 1)), 0, (1 << GUIDE_LEVELS) - 1);
}
