// One path of the path tracer: its state, its random numbers, and the sums of its pixel.

#include "lib/sampling.glsl"

const uint SCATTERED = 1u; // it is no longer the camera's ray
const uint GLOSSY = 2u;    // it last left by the GGX lobe
const uint BLURRED = 4u;   // it has left something that is no mirror
const uint METERING = 8u;  // it measures the light that reaches a catcher
const uint CAUGHT = 16u;   // a catcher has just reflected it
const uint TRAIT_BITS = 5u;

struct Path {
    vec3 origin, direction;
    vec3 weight;
    float density;         // per steradian, with which its direction was drawn; HUGE if no aimed ray could match it
    float travelled;       // from where it last scattered to `origin`
    float reflected;       // the share of its light that belongs in the `reflection` image
    float screen_strength; // of the surface that it last left
    float unseen;          // the share of the camera's ray that has met no surface
    uint number, depth, traits;
};

struct Sums {
    vec3 color, odd, reflection; // `odd` is the colour of every other sample
    vec4 cover;
    vec4 caught; // how much shows a catcher; its light without and with other objects; how much of it reflects them
};

uniform uint seed;
uniform uint run_bits; // a pixel has 2 to this power places in each of the two sequences

Sums sums = Sums(vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0), vec4(0.0));
uint first_place, tile_seed;

// Neighbours get consecutive runs of one sequence (Ahmed and Wonka 2020), so their errors tend to cancel.
void path_numbers_begin(ivec2 pixel)
{
    first_place = z_order(pixel & 63) << run_bits;
    tile_seed = hash(hash(seed) + uint(pixel.x >> 6 | pixel.y >> 6 << 8));
}

const uint FOR_PIXEL = 0u, FOR_LOBE = 1u, FOR_LIGHT = 2u, FOR_CHOICES = 3u, FOR_LAYER = 4u, FOR_SLICE = 5u, PURPOSES = 6u;

// Even and odd samples are scrambled apart, so that their difference measures the noise.
vec2 path_random(Path p, uint purpose)
{
    return sobol(first_place + (p.number >> 1), tile_seed + 3u * (2u * (p.depth * PURPOSES + purpose) + (p.number & 1u)));
}

bool path_is(Path p, uint trait)
{
    return (p.traits & trait) != 0u;
}

// What has overflowed is dropped. A comparison is false for what is not a number.
vec3 finite(vec3 light)
{
    return mix(vec3(0.0), light, lessThan(light, vec3(HUGE)));
}

// `light` leaves the path's end toward its start. `reflected` is its part in `reflection` if the camera sees that end.
void path_add(Path p, vec3 light, vec3 reflected)
{
    light = finite(light * p.weight);
#ifdef CATCHERS
    sums.caught.z += path_is(p, METERING) ? luminance(light) : 0.0;
    light = path_is(p, METERING) ? vec3(0.0) : light;
#endif
    sums.color += light;
    sums.odd += light * float(p.number & 1u);
    sums.reflection += path_is(p, SCATTERED) ? light * p.reflected : finite(reflected * p.weight);
}

// The share of a light that goes to the way of finding it that has density `own`: the power heuristic (Veach 1997).
float share_of(float own, float other)
{
    return 1.0 / (1.0 + square(min(other / max(own, TINY), 1e15)));
}
