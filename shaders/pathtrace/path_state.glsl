// What the path tracer keeps beside a path: its random numbers, and the light that it has found.

#include "lib/path.glsl"
#include "pathtrace/batch.glsl"

const uint METERING = 2048u;  // it measures the light that reaches a catcher
const uint CAUGHT = 4096u;    // a catcher has just reflected it
const uint MIRRORED = 8192u;  // it last left by the reflection of the GGX lobe

struct Sample {
    Path path;
    float reflected;       // the share of its light that belongs in the `reflection` image
    float screen_strength; // of the surface that it last left
    float unseen;          // the share of the camera's ray that has met no surface
    float sky_share;       // that the last vertex has left to it
    uint depth;            // how many surfaces it has met
    int bounce;            // how many have scattered it, up to LAST_BOUNCE + 1
    int slot;
    ivec2 pixel;
    uint number; // among the samples of that
};

uniform uint seed;
uniform uint run_bits; // a pixel has 2 to this power places in each of the two sequences
uniform ivec2 picture_size;

// The batch has a run of samples for each of its pixels, which are `pixel_stride` apart in the picture's rows.
uniform int first_pixel, pixel_stride, first_sample, run_length;

// Exact below 2^22. llvmpipe divides integers one lane at a time.
int quotient(int dividend, int divisor)
{
    return int((float(dividend) + 0.5) / float(divisor));
}

ivec2 batch_pixel(int index)
{
    int at = first_pixel + index * pixel_stride, row = quotient(at, picture_size.x);
    row += quotient(at - (row - 2) * picture_size.x, picture_size.x) - 2;
    return ivec2(at - row * picture_size.x, row);
}

// With no path yet.
Sample sample_in(int slot)
{
    int index = quotient(slot, run_length);
    return Sample(path_along(Ray(vec3(0.0), vec3(0.0), HUGE, 0.0, 0.0, 0.0), 0u), 0.0, 1.0, 1.0, 1.0, 0u, 0, slot, batch_pixel(index),
                  uint(first_sample + slot - index * run_length));
}

// The ray has no cone: many samples filter the maps.
Sample sample_load(int slot)
{
    Sample s = sample_in(slot);
    uvec4 course = slot_words(slot, SLOT_PATH + 1), rest = slot_words(slot, SLOT_PATH + 3);
    vec4 origin = slot_get(slot, SLOT_PATH), throughput = slot_get(slot, SLOT_PATH + 2);
    s.path = Path(Ray(origin.xyz, uintBitsToFloat(course.xyz), origin.w, 0.0, 0.0, 0.0), throughput.rgb, throughput.w, course.w & 0xffffu, rest.w);
    s.reflected = uintBitsToFloat(rest.x);
    s.screen_strength = uintBitsToFloat(rest.y);
    s.unseen = s.sky_share = uintBitsToFloat(rest.z); // the first matters until it scatters, the other after
    s.bounce = int(course.w >> 16 & 7u);
    s.depth = course.w >> 19;
    return s;
}

void sample_store(Sample s)
{
    slot_set(s.slot, SLOT_PATH, vec4(s.path.ray.origin, s.path.ray.pdf));
    slot_set_words(s.slot, SLOT_PATH + 1, uvec4(floatBitsToUint(s.path.ray.direction), s.path.traits | uint(s.bounce) << 16 | s.depth << 19));
    slot_set(s.slot, SLOT_PATH + 2, vec4(s.path.throughput, s.path.travelled));
    slot_set_words(s.slot, SLOT_PATH + 3, uvec4(floatBitsToUint(vec3(s.reflected, s.screen_strength, s.bounce == 0 ? s.unseen : s.sky_share)), s.path.media));
}

const uint FOR_PIXEL = 0u, FOR_LOBE = 1u, FOR_LIGHT = 2u, FOR_CHOICES = 3u, FOR_LAYER = 4u, FOR_SLICE = 5u, FOR_GLINT = 6u;
const uint FOR_STRATEGY = 7u, FOR_WINDOW = 8u, PURPOSES = 9u;
const uint FOR_LENS = 8192u * PURPOSES; // as if of a depth that no path reaches

// Neighbours get consecutive runs of one sequence (Ahmed and Wonka 2020), so their errors tend to cancel. Even and odd
// samples are scrambled apart, so that their difference measures the noise.
vec2 sample_random(Sample s, uint purpose)
{
    uint place = (z_order(s.pixel & 63) << run_bits) + (s.number >> 1);
    uint tile_seed = hash(hash(seed) + uint(s.pixel.x >> 6 | s.pixel.y >> 6 << 8));
    return sobol(place, tile_seed + 3u * (2u * (s.depth * PURPOSES + purpose) + (s.number & 1u)));
}

// Point `index` of a lattice of `count`, which `random` shifts.
vec2 lattice_point(vec2 random, int index, int count)
{
    return min(vec2((float(index) + random.x) / float(count), fract(random.y + 0.618034 * float(index))), 0.9999999);
}

// What has overflowed is dropped. A comparison is false for what is not a number.
vec3 finite(vec3 light)
{
    return mix(vec3(0.0), light, lessThan(light, vec3(HUGE)));
}

// `light` has reached the start of a path with these traits.
void light_add(int slot, int bounce, uint traits, vec3 light)
{
    light = finite(light);
    slot_add(slot, light_texel(bounce), (traits & METERING) != 0u ? vec4(0.0, 0.0, 0.0, luminance(light)) : vec4(light, 0.0));
}

// `light` leaves the path's end toward its start.
void sample_add(Sample s, vec3 light)
{
    light_add(s.slot, s.bounce, s.path.traits, light * s.path.throughput);
}
