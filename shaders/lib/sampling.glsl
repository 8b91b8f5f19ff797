// Well-spread random numbers, and directions drawn from them.

#include "lib/math.glsl"

uint hash(uint x)
{
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

// Each bit is flipped by a hash of the bits below it (Laine and Karras 2011): an Owen scramble of the reversed number.
uint scramble(uint x, uint seed)
{
    x += seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ (x * 0x8d22f6e6u);
}

// A shuffled and scrambled Sobol point (Burley 2020). Any aligned run of 2^k indices is evenly spread.
vec2 sobol(uint index, uint seed)
{
    uint x = bitfieldReverse(scramble(bitfieldReverse(index), hash(seed)));
    uint y = x ^ ((x >> 1) & 0x55555555u);
    y ^= (y >> 2) & 0x33333333u;
    y ^= (y >> 4) & 0x0f0f0f0fu;
    y ^= (y >> 8) & 0x00ff00ffu;
    y ^= y >> 16;
    uvec2 bits = bitfieldReverse(uvec2(scramble(x, hash(seed + 1u)), scramble(y, hash(seed + 2u))));
    return vec2(ivec2(bits >> 8)) / 16777216.0;
}

// The place of a pixel on a Z-order curve, for coordinates below 256.
uint z_order(ivec2 pixel)
{
    uvec2 v = uvec2(pixel);
    v = (v | (v << 4)) & 0x0f0fu;
    v = (v | (v << 2)) & 0x3333u;
    v = (v | (v << 1)) & 0x5555u;
    return v.x | (v.y << 1);
}

vec2 on_circle(float turn)
{
    return vec2(cos(2.0 * PI * turn), sin(2.0 * PI * turn));
}

vec3 sample_cosine(vec2 random)
{
    return vec3(on_circle(random.y) * sqrt(random.x), sqrt(1.0 - random.x));
}

// A GGX normal that `view` can see, about z (Dupuy and Benyoub 2023).
vec3 sample_visible_normal(vec3 view, vec2 alpha, vec2 random)
{
    vec3 stretched = normalize(vec3(view.xy * alpha, view.z));
    float z = 1.0 - random.x * (1.0 + stretched.z);
    vec3 h = vec3(on_circle(random.y) * sqrt(saturate(1.0 - z * z)), z) + stretched;
    return normalize(vec3(h.xy * alpha, max(h.z, 1e-6)));
}

// Whether an item replaces the one that is kept of a stream, whose weights now add up to `total` (Chao 1982). `random` is
// left evenly spread for the next.
bool reservoir_takes(float weight, float total, inout float random)
{
    float chance = weight / max(total, TINY);
    bool taken = random < chance;
    random = min((taken ? random : random - chance) / max(taken ? chance : 1.0 - chance, TINY), 0.9999999);
    return taken;
}

// The share of a light that goes to the way of finding it that has density `own`: the power heuristic (Veach 1997).
float mis_weight(float own, float other)
{
    return 1.0 / (1.0 + square(min(other / max(own, TINY), 1e15)));
}
