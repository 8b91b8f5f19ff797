// What the path tracer keeps beside a path: its random numbers, and the sums of its pixel.

#include "lib/path.glsl"

const uint METERING = 2048u; // it measures the light that reaches a catcher
const uint CAUGHT = 4096u;   // a catcher has just reflected it

struct Sample {
    Path path;
    float reflected;       // the share of its light that belongs in the `reflection` image
    float screen_strength; // of the surface that it last left
    float unseen;          // the share of the camera's ray that has met no surface
    uint number, depth;
};

struct Sums {
    vec3 color, odd, reflection; // `odd` is the colour of every other sample
    vec4 cover, unlit;
    vec4 caught; // how much shows a catcher; its light without and with other objects; how much of it reflects them
};

uniform uint seed;
uniform uint run_bits; // a pixel has 2 to this power places in each of the two sequences

Sums sums = Sums(vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
uint first_place, tile_seed;

// Neighbours get consecutive runs of one sequence (Ahmed and Wonka 2020), so their errors tend to cancel.
void path_numbers_begin(ivec2 pixel)
{
    first_place = z_order(pixel & 63) << run_bits;
    tile_seed = hash(hash(seed) + uint(pixel.x >> 6 | pixel.y >> 6 << 8));
}

const uint FOR_PIXEL = 0u, FOR_LOBE = 1u, FOR_LIGHT = 2u, FOR_CHOICES = 3u, FOR_LAYER = 4u, FOR_SLICE = 5u, PURPOSES = 6u;
const uint FOR_LENS = 8192u * PURPOSES; // as if of a depth that no path reaches

// Even and odd samples are scrambled apart, so that their difference measures the noise.
vec2 sample_random(Sample p, uint purpose)
{
    return sobol(first_place + (p.number >> 1), tile_seed + 3u * (2u * (p.depth * PURPOSES + purpose) + (p.number & 1u)));
}

// What has overflowed is dropped. A comparison is false for what is not a number.
vec3 finite(vec3 light)
{
    return mix(vec3(0.0), light, lessThan(light, vec3(HUGE)));
}

// `light` leaves the path's end toward its start. `reflected` is its part in `reflection` if the camera sees that end.
void sample_add(Sample p, vec3 light, vec3 reflected)
{
    light = finite(light * p.path.throughput);
#ifdef CATCHERS
    sums.caught.z += path_is(p.path, METERING) ? luminance(light) : 0.0;
    light = path_is(p.path, METERING) ? vec3(0.0) : light;
#endif
    sums.color += light;
    sums.odd += light * float(p.number & 1u);
    sums.reflection += path_is(p.path, SCATTERED) ? light * p.reflected : finite(reflected * p.path.throughput);
}
