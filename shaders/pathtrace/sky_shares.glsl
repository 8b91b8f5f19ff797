// How the sky's light is divided between a path's own ray and next-event estimation. The even part is all the path's, and
// the bright spots above it are sampled (after the MIS compensation of Karlik et al. 2019).

#include "gpu_scene/sky_sampling.glsl"

const float EVEN_DENSITY = 0.05; // of the map's distribution, where it is 0.6 times as bright as its mean

// Of the light in a direction that the map's distribution gives this density.
float sky_peak_share(float density)
{
    return saturate(1.0 - EVEN_DENSITY / max(density, TINY));
}

// What is left to a path that heads there with density `pdf`. One that GGX has reflected leaves all of a bright spot to
// add_glints(), which looks at more of the lobe.
float sky_path_share(float pdf, float density, bool mirrored)
{
    return 1.0 - sky_peak_share(density) * (pdf >= HUGE ? 0.0 : mirrored ? 1.0 : mis_weight(density, pdf));
}
