#version 450
// Tells the host how many slots were queued since it last asked.

#include "pathtrace/batch.glsl"

uniform writeonly image2D out_lengths;

void main()
{
    int queue;
    if (batch_job(queue))
        imageStore(out_lengths, ivec2(queue, 0), vec4(imageAtomicExchange(queue_lengths, ivec2(queue, 0), 0u)));
}
