// Follows a ray through the hierarchy, and on from the glossy surfaces that it hits.

#include "resources/hierarchy.glsl"

uniform sampler2D sampled_light; // what the pixel's samples of emitters and screens brought
uniform bool any_sampled;

#ifdef RAYS
const bool GOES_ON = false; // their own pass has followed the whole path
#else
const bool GOES_ON = true;
#endif

struct Followed {
    vec3 light;     // all but the sky that the first ray sees
    float sky;      // the weight of that
    vec3 skylight;  // and its light
    float nearness; // the pixel's width over the distance to the first hit
    float blur;     // the roughness that the hits add
    vec3 share;     // of the screen, of probes and of world-space rays
};

// `point` is where the ray's surface lies.
Followed path_follow(Path p, vec3 point, RayResult screen, vec2 random, int most_hits)
{
    Followed found = Followed(vec3(0.0), 0.0, vec3(0.0), 0.0, 0.0, vec3(0.0));
    for (int hit = 1; hit <= most_hits; hit++) {
        Answer answer = hierarchy_answer(p.ray, greatest(p.throughput) > 0.0, point, screen, 0.3 + 0.7 * random.y, GOES_ON && hit < most_hits);
        vec3 skylight = sky_for(p.ray);
        if (hit == 1)
            found = Followed(answer.hit.light, answer.sky, skylight, p.ray.footprint / max(answer.at, p.ray.footprint + TINY),
                             answer.hit.roughness * saturate(4.0 * luminance(answer.hit.onward)), answer.share);
        else
            found.light += p.throughput * (answer.hit.light + answer.sky * skylight);
        if (!GOES_ON || greatest(p.throughput * answer.hit.onward) <= 0.0)
            break;
        path_go_on(p, answer.hit, answer.at, random);
        random = fract(random.yx * 7.0);
        point = p.ray.origin;
        screen = NO_RESULT;
    }
    return found;
}

vec3 sampled_light_at(ivec2 pixel)
{
    return any_sampled ? texelFetch(sampled_light, pixel, 0).rgb : vec3(0.0);
}
