// The irradiance on the scene's surfaces, kept in the cells of a hash grid (Binder et al. 2019). A cell belongs to one of
// six facings, so the two sides of a thin wall share nothing, and it grows with the distance from the eye.

#include "lib/sampling.glsl"
#include "lib/table.glsl"
#include "tables/lights.h"

layout(r32ui) uniform uimage2D cache_keys;
// Over pi. `direct` is of punctual lights and suns, and `indirect` has in w how many samples it is the mean of.
uniform sampler2D cache_direct, cache_indirect;
uniform uint cache_slots;
TABLE(samplerBuffer, vec4, cache_eyes)
uniform int cache_eye_count;
uniform vec4 cache_growth, cache_axis; // as in renderer/resources/irradiance_cache.h
uniform vec3 cache_shift;

const uint CACHE_PROBES = 8u; // the slots that a key may take
const float CACHE_SIDE_GROWTH = 0.06; // outside the view

// Of the indirect light.
float cache_typical()
{
    return cache_eyes_at(cache_eye_count).x;
}

float cache_cell_width(vec3 point)
{
    vec3 offset = point - cache_eyes_at(0).xyz;
    float depth = dot(offset, cache_axis.xyz), squared = dot(offset, offset);
    float outside = (length(offset - depth * cache_axis.xyz) - cache_growth.z) / (1.0 + cache_growth.w) - max(depth, 0.0) * cache_growth.w / (1.0 + cache_growth.w);
    for (int i = 1; i < cache_eye_count; i++) {
        offset = point - cache_eyes_at(i).xyz;
        squared = min(squared, dot(offset, offset));
    }
    return max(cache_growth.x + cache_growth.y * sqrt(squared) + CACHE_SIDE_GROWTH * max(outside, 0.0) * cache_axis.w, 1e-20);
}

// The key is the cell's own number, not a hash of it: only cells 256 apart can be mistaken. It is never 0.
uint cache_key(vec3 point, vec3 face, float width)
{
    int level = floatBitsToInt(width * 1.41) >> 23;
    uvec3 cell = uvec3(ivec3(floor(clamp(point / intBitsToFloat(level << 23) + cache_shift, -1e9, 1e9)))) & 255u;
    vec3 a = abs(face) * vec3(1.0, 1.01, 1.02);
    uint facing = a.x > max(a.y, a.z) ? (face.x > 0.0 ? 1u : 2u) : a.y > a.z ? (face.y > 0.0 ? 3u : 4u) : (face.z > 0.0 ? 5u : 6u);
    return uint(level & 31) << 27 | facing << 24 | cell.z << 16 | cell.y << 8 | cell.x;
}

ivec2 cache_texel(uint slot)
{
    slot &= cache_slots - 1u;
    return ivec2(slot % uint(CACHE_ROW_SLOTS), slot / uint(CACHE_ROW_SLOTS));
}

// A greater key takes a lesser one's slot, which moves on. So the table is the same in whatever order keys arrive, also
// when it is too full for some (Shun and Blelloch 2014).
void cache_insert(uint key)
{
    uint slot = hash(key);
    while (key != 0u) {
        uint held = imageAtomicMax(cache_keys, cache_texel(slot++), key);
        key = held == key ? 0u : min(held, key);
        key = (slot - hash(key) & cache_slots - 1u) < CACHE_PROBES ? key : 0u;
    }
}

// x is -1 if the key has no slot.
ivec2 cache_find(uint key)
{
    uint slot = hash(key), end = slot + CACHE_PROBES;
    ivec2 found = ivec2(-1, 0);
    bool searching = key != 0u;
    do {
        uint held = imageLoad(cache_keys, cache_texel(slot)).x;
        found = searching && held == key ? cache_texel(slot) : found;
        searching = searching && held > key;
    } while (++slot != end && anyInvocationARB(searching));
    return found;
}

struct Cached {
    vec3 direct, indirect;
    float samples;
};

Cached cache_read(ivec2 texel)
{
    vec4 indirect = texelFetch(cache_indirect, max(texel, 0), 0);
    indirect = texel.x < 0 ? vec4(0.0) : indirect;
    return Cached(texelFetch(cache_direct, max(texel, 0), 0).rgb, indirect.rgb, indirect.w);
}

// What a mirror shows is as far away as the ray has come, however near the eye it stands.
float cache_mirrored_width(vec3 origin, float distance)
{
    return cache_cell_width(origin) + cache_growth.y * min(distance, 1e15);
}
