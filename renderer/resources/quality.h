/* Every rate, count and short cut of a picture. pipeline/quality.c fills it from the request. */
#ifndef GLISK_RESOURCES_QUALITY_H
#define GLISK_RESOURCES_QUALITY_H

#include "gpu/program.h"

typedef struct {
    int samples; /* jittered frames */
    uint32_t seed;
    uint32_t frame;     /* of a sequence, whose frames draw different rays; 0 outside one */
    int pooled_frames;  /* that a pixel will hold once this one joins its history */
    int pooled_samples; /* likewise. Filters narrow by these, so that a sequence converges. */

    bool shadow_rays;      /* decide where a shadow map cannot */
    int shadow_taps;       /* in a soft shadow, for each frame */
    float faint_roughness; /* from here on, a faint GGX lobe takes the diffuse light and sends no rays */

    double diffuse_spacing; /* in pixels, of the points at which diffuse light is gathered */
    int diffuse_period;     /* in points: the pattern of directions repeats, so that the filter cancels it */
    int diffuse_rounds;     /* of that filter */
    double diffuse_extra;   /* scales the further rays of the points that need them */
    bool diffuse_half_rate; /* where there is no detail, every fourth point sends rays for all */
    int diffuse_rays;       /* from each */
    int emitter_candidates; /* for each light sample there */
    bool diffuse_ssr;

    int cache_paths;   /* that fill the irradiance cache */
    double cache_cell; /* its cells' width, as a share of the picture's */

    int reflection_rays; /* for each frame */
    int refraction_rays; /* likewise */
    bool backdrop;       /* refracted rays or a catcher show a background that is not the environment */
    int most_hits;       /* of a reflection's path through the screen and the probes */
    int probe_segments;  /* how many probes may follow one ray in turn */
    bool world_rays;
    bool mirror_rays;      /* rough surfaces send mirror rays too, and a blur follows */
    bool fresnel;          /* reflections strengthen at a grazing angle */
    bool variable_rate;    /* smooth stretches of a rough surface send a ray from one pixel in four */
    bool sampled_emitters; /* reflections may sample emitters too */
    float ssr_roughness;   /* the most at which the screen answers reflections */
} quality;

#endif
