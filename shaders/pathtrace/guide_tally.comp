#version 450
// Tallies the light that the finished paths of a batch found in each bin of the guide. The sums are of 64-bit integers, so
// their order makes no difference.

#include "pathtrace/batch.glsl"
#include "lighting/guide_bins.glsl"

layout(r32ui) uniform uimage2D tallies;

const float BRIGHTEST = 1e7;

void tally_light(ivec2 at, float light)
{
    float units = clamp(light, 0.0, BRIGHTEST) / TALLY_UNIT, high = floor(units / WORD_RANGE);
    uint low = uint(units - high * WORD_RANGE), before = imageAtomicAdd(tallies, at, low);
    imageAtomicAdd(tallies, at + ivec2(1, 0), uint(high) + uint(before + low < before));
}

void main()
{
    int slot;
    if (!batch_job(slot))
        return;
    float beyond = 0.0;
    for (int bounce = LAST_BOUNCE; bounce > 0; bounce--) {
        vec4 light = slot_get(slot, light_texel(bounce)), lesson = slot_get(slot, SLOT_LESSON + bounce - 1);
        beyond += luminance(light.rgb) + light.w;
        int cell = int(lesson.x) >> 2 * GUIDE_LEVELS, bin = int(lesson.x) & GUIDE_BINS - 1;
        if (lesson.y > 0.0) {
            imageAtomicAdd(tallies, tally_texel(cell, bin, TALLY_RAYS), 1u);
            tally_light(tally_texel(cell, bin, TALLY_SKY), lesson.z / lesson.y);
            tally_light(tally_texel(cell, bin, TALLY_REST), (beyond - lesson.z) / lesson.y);
        }
    }
}
