#version 450
// Never runs: it is dispatched on no threads, to give every sampler slot the same state. See reset_samplers() in
// renderer/gpu/program.c.

layout(local_size_x = 1) in;

uniform sampler2D slots[32];
uniform writeonly image2D out_sum;

void main()
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < slots.length(); i++)
        sum += textureLod(slots[i], vec2(0.0), 0.0);
    imageStore(out_sum, ivec2(0), sum);
}
