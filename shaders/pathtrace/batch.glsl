// A batch of paths between passes: what each keeps in its slot, and the queues of the slots that a pass has work for. The
// order of a queue differs from run to run, so nothing may depend on it.

#include "lib/math.glsl"
#include "tables/paths.h"

layout(local_size_x = 64) in;

const int LAST_BOUNCE = 3; // the guide learns from so many vertices of a path

const int SLOT_PATH = 0;   // four texels
const int SLOT_QUERY = 4;  // eight: a hit, and later two shadow rays
const int SLOT_REFLECTION = 12, SLOT_COVER = 13;
const int SLOT_LIGHT = 14; // see light_texel(); w is the light that reaches a catcher
const int SLOT_UNLIT = 18;
const int SLOT_CAUGHT = 19; // how much shows a catcher; its light without other objects; 0; how much of it reflects them
const int SLOT_LESSON = 20; // for each vertex: the guide's bin, the throughput beyond it, and the sky's light that came by it

layout(rgba32ui) uniform uimage2D slots;
layout(r32ui) uniform uimage2D queues, queue_lengths;
uniform int job_count;
uniform bool learning; // the guide will learn from this batch

// False for the invocations that pad the last work group.
bool batch_job(out int job)
{
    job = int(gl_GlobalInvocationID.x);
    return job < job_count;
}

ivec2 batch_texel(int index, int row, int rows)
{
    return ivec2(index & (1 << SLOT_ROW_BITS) - 1, (index >> SLOT_ROW_BITS) * rows + row);
}

uvec4 slot_words(int slot, int texel)
{
    return imageLoad(slots, batch_texel(slot, texel, SLOT_TEXELS));
}

void slot_set_words(int slot, int texel, uvec4 words)
{
    imageStore(slots, batch_texel(slot, texel, SLOT_TEXELS), words);
}

vec4 slot_get(int slot, int texel)
{
    return uintBitsToFloat(slot_words(slot, texel));
}

void slot_set(int slot, int texel, vec4 value)
{
    slot_set_words(slot, texel, floatBitsToUint(value));
}

void slot_add(int slot, int texel, vec4 value)
{
    if (value != vec4(0.0))
        slot_set(slot, texel, slot_get(slot, texel) + value);
}

// Light is kept apart by whether its path had scattered, and for the guide by how often.
int light_texel(int bounce)
{
    return SLOT_LIGHT + min(bounce, learning ? LAST_BOUNCE : 1);
}

int queue_get(int queue, int place)
{
    return int(imageLoad(queues, batch_texel(place, queue, QUEUES)).x);
}

void queue_set(int queue, int place, int slot)
{
    imageStore(queues, batch_texel(place, queue, QUEUES), uvec4(slot));
}

void queue_push(int queue, int slot)
{
    queue_set(queue, int(imageAtomicAdd(queue_lengths, ivec2(queue, 0), 1u)), slot);
}
