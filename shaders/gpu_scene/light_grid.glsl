// Walks the lights that reach a point: with CULLED through the grid of renderer/scene/accel/light_cells.h, and else all.
//
//   LightWalk walk = light_walk(point, 0, ALL_LIGHTS);
//   for (int i = light_next(walk); i >= 0; i = light_next(walk)) ...
//
// The grid offers a point its candidates in a fixed order, and a walk may take a slice of them. The eight lanes of
// llvmpipe spend up to ten loop iterations on a candidate; the host's `longest_walk` bounds their number.

#include "lib/row.glsl"
#include "lib/table.glsl"
#include "tables/lights.h"

ROW(LightSource, light_source_read, LIGHT_SOURCE_ROW)

uniform usamplerBuffer light_sources;
uniform int light_count; // but for those of type `points`, whose indices follow

const int ALL_LIGHTS = 0x7fffffff;

LightSource light_source(int index)
{
    return light_source_read(light_sources, index * ROW_TEXELS(LIGHT_SOURCE_ROW));
}

struct LightWalk {
    vec3 point;
    int level, at, end;
    int skip, left;  // the candidates before the slice, and in it, that are still to come
    bool unfinished; // once it has ended: more candidates follow the slice
};

#ifdef CULLED

uniform int light_level_count;
TABLE(usamplerBuffer, uvec4, light_levels)
TABLE(usamplerBuffer, uint, light_starts)
TABLE(usamplerBuffer, uint, light_entries)

LightWalk light_walk(vec3 point, int first, int count)
{
    return LightWalk(point, 0, 0, 0, first, count, false);
}

int light_bucket(uvec4 level, vec3 point)
{
    uvec3 cell = uvec3(ivec3(floor(clamp(point * uintBitsToFloat(level.x), -1e9, 1e9))));
    uvec3 coarse = cell >> 2, fine = cell & 3u;
    uint mixed = coarse.x * 0x9e3779b1u + coarse.y * 0x85ebca6bu + coarse.z * 0xc2b2ae35u;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    return int(level.y + ((mixed >> 14 << 6 | fine.x | fine.y << 2 | fine.z << 4) & level.z));
}

void light_enter_level(inout LightWalk walk)
{
    int bucket = light_bucket(light_levels_at(walk.level++), walk.point);
    int start = int(light_starts_at(bucket)), end = int(light_starts_at(bucket + 1));
    int skipped = min(walk.skip, end - start), taken = min(walk.left, end - start - skipped);
    walk.skip -= skipped;
    walk.left -= taken;
    walk.at = start + skipped;
    walk.end = walk.at + taken;
    walk.unfinished = walk.unfinished || walk.end < end;
}

// The index of the next light, or -1.
int light_next(inout LightWalk walk)
{
    int found = -1;
    do {
        if (walk.at == walk.end && walk.level < light_level_count)
            light_enter_level(walk);
        while (walk.at < walk.end) {
            int index = int(light_entries_at(walk.at++));
            LightSource source = light_source(index);
            vec3 offset = (source.position - walk.point) * source.inverse_reach;
            if (dot(offset, offset) < 1.0) {
                found = index;
                break;
            }
        }
    } while (found < 0 && walk.level < light_level_count);
    return found;
}

#else

LightWalk light_walk(vec3 point, int first, int count)
{
    int end = first + min(count, light_count - first);
    return LightWalk(point, 0, first, end, 0, 0, end < light_count);
}

int light_next(inout LightWalk walk)
{
    return walk.at < walk.end ? walk.at++ : -1;
}

#endif

const int LIGHTS_AT_ONCE = 32;

// Walks all the lights at a point or, among very many, one random slice that stands for `slices`.
LightWalk light_slice(vec3 point, bool wanted, float random, out float slices)
{
#ifdef CULLED
    LightWalk counting = light_walk(point, ALL_LIGHTS, 0);
    for (int level = 0; level < light_level_count; level++)
        light_enter_level(counting);
    int count = max(ALL_LIGHTS - counting.skip, 1), length = (count - 1) / ((count - 1) / LIGHTS_AT_ONCE + 1) + 1;
    slices = float((count - 1) / length + 1);
    return light_walk(point, int(random * slices) * length, wanted ? length : 0);
#else
    slices = 1.0;
    return light_walk(point, 0, wanted ? ALL_LIGHTS : 0);
#endif
}
