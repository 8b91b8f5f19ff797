#version 450
// Makes each cell's quadtrees from its tallies. A bin is worth the mean light of the rays in and around it, so even light
// gives an even tree however the rays fell.

#include "lib/sampling.glsl"
#include "pathtrace/batch.glsl"
#include "lighting/guide_bins.glsl"

layout(r32ui) uniform readonly uimage2D tallies;
uniform bool windows; // a cell may take the sky by shadow rays
uniform writeonly image2D out_guide;

const int SIDE = 1 << GUIDE_LEVELS;

vec3 bins[GUIDE_BINS];                  // the sky's light, the rest, and how many rays brought them
float worths[GUIDE_NODES + GUIDE_BINS]; // of the nodes, then of the bins in Z order

float tally_light(ivec2 at)
{
    return (float(imageLoad(tallies, at).x) + WORD_RANGE * float(imageLoad(tallies, at + ivec2(1, 0)).x)) * TALLY_UNIT;
}

// Spreads the bins along one axis, with tails that fall by `falloff` a bin.
void bins_blur(int along, int across, float falloff)
{
    for (int line = 0; line < SIDE; line++) {
        for (int i = 1, at = line * across + along; i < SIDE; i++, at += along)
            bins[at] += falloff * bins[at - along];
        for (int i = 1, at = line * across + (SIDE - 2) * along; i < SIDE; i++, at -= along)
            bins[at] += falloff * bins[at + along];
    }
}

void worth_set(int bin, float worth)
{
    worths[GUIDE_NODES + int(z_order(ivec2(bin & SIDE - 1, bin >> GUIDE_LEVELS)))] = worth + 1e-12;
}

void tree_store(int cell, int tree)
{
    for (int node = GUIDE_NODES - 1; node >= 0; node--) {
        vec4 children = vec4(worths[4 * node + 1], worths[4 * node + 2], worths[4 * node + 3], worths[4 * node + 4]);
        worths[node] = dot(children, vec4(0.25));
        imageStore(out_guide, ivec2(tree + node, cell), children / worths[node] - 1.0);
    }
}

void main()
{
    int cell;
    if (!batch_job(cell))
        return;
    float rays = 0.0;
    for (int i = 0; i < GUIDE_BINS; i++) {
        bins[i] = vec3(tally_light(tally_texel(cell, i, TALLY_SKY)), tally_light(tally_texel(cell, i, TALLY_REST)), imageLoad(tallies, tally_texel(cell, i, TALLY_RAYS)).x);
        rays += bins[i].z;
    }
    // The fewer the rays, the wider they are spread.
    float falloff = min(1.0 / (1.0 + sqrt(rays / (2.0 * float(GUIDE_BINS)))), 0.9);
    bins_blur(1, SIDE, falloff);
    bins_blur(SIDE, 1, falloff);
    vec3 mean = vec3(0.0); // z is the square of the sky's light
    for (int i = 0; i < GUIDE_BINS; i++) {
        bins[i].xy /= max(bins[i].z, TINY);
        mean += vec3(bins[i].xy, square(bins[i].x)) / float(GUIDE_BINS);
    }
    // The sky matters, and comes from under a third of the directions.
    bool window = windows && mean.x > 0.1 * mean.y && mean.z > 3.0 * square(mean.x);
    imageStore(out_guide, ivec2(GUIDE_SUMMARY, cell), vec4(window));

    for (int i = 0; i < GUIDE_BINS; i++)
        worth_set(i, bins[i].x / max(mean.x, TINY) + 1e-3);
    tree_store(cell, TREE_OF_SKY);

    // Every direction keeps a chance, which is greater where little is known.
    float even = (mean.y + (window ? 0.0 : mean.x)) * (0.6 + 30.0 / max(rays, 1.0));
    for (int i = 0; i < GUIDE_BINS; i++)
        worth_set(i, bins[i].y + even + bins[i].x * (window ? window_path_share(bins[i].x / mean.x) : 1.0));
    tree_store(cell, TREE_OF_PATHS);
}
