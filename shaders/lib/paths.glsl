// Follows a ray through the hierarchy, and on from the glossy surfaces that it hits.
#ifndef LIB_PATHS
#define LIB_PATHS

#include "lib/hierarchy.glsl"

uniform sampler2D aimed_light; // what the pixel's rays toward glowing surfaces and screens brought
uniform bool any_aimed;

struct Followed {
    vec3 light;  // all but the sky that the first ray sees
    float sky;   // the weight of that
    vec3 skylight; // and its light
    float nearness; // the pixel's width over the distance to the first hit
    float blur;  // the roughness that the hits add
    vec2 share;  // of the screen, and of probes
};

vec3 sky_for(Ray ray)
{
#ifdef DIFFUSE
    return sky_blurred(ray.direction, ray.solid_angle);
#else
    return mix(sky_blurred(ray.direction, ray.solid_angle), sky_sharp(ray.direction), sky_sharpness(ray.roughness));
#endif
}

Ray ray_onward(Ray ray, Answer answer, vec2 random)
{
    Surface s;
    float reach = min(answer.at, 1e15);
    // A stored hit is only good to a texel or so; stopping short keeps the ray on this side of a corner.
    s.position = ray.origin + 0.99 * reach * ray.direction;
    s.footprint = ray.footprint + 0.01 * reach;
    s.normal = s.face = answer.hit.normal;
    s.material = Material(vec3(1.0), answer.hit.roughness, 1.0, vec3(0.0), 1.0, 0.0, true);
    Ray next = ray_reflected(s, -ray.direction, random);
    next.origin += s.normal * 0.1 * s.footprint;
    next.weight = 1.0;
    next.density = HUGE; // no aimed ray shares its light
    next.roughness = max(next.roughness, ray.roughness);
    next.solid_angle = max(next.solid_angle, ray.solid_angle);
    return next;
}

// `point` is where the ray's surface lies.
Followed path_follow(Ray ray, vec3 point, ScreenAnswer screen, vec2 random, int most_hits)
{
    Followed path = Followed(vec3(0.0), 0.0, vec3(0.0), 0.0, 0.0, vec2(0.0));
    vec3 throughput = vec3(ray.weight > 0.0);
    for (int hit = 1; hit <= most_hits; hit++) {
        Answer answer = hierarchy_answer(ray, point, screen, 0.3 + 0.7 * random.y, hit < most_hits);
        vec3 skylight = sky_for(ray);
        if (hit == 1)
            path = Followed(answer.hit.light, answer.sky, skylight, ray.footprint / max(answer.at, ray.footprint + TINY),
                            answer.hit.roughness * saturate(4.0 * luminance(answer.hit.onward)), answer.share);
        else
            path.light += throughput * (answer.hit.light + answer.sky * skylight);
        throughput *= answer.hit.onward;
        if (greatest(throughput) <= 0.0)
            break;
        ray = ray_onward(ray, answer, random);
        random = fract(random.yx * 7.0);
        point = ray.origin;
        screen = NO_SCREEN_ANSWER;
    }
    return path;
}

vec3 aimed_light_at(ivec2 pixel)
{
    return any_aimed ? texelFetch(aimed_light, pixel, 0).rgb : vec3(0.0);
}

#endif
