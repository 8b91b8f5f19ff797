#version 450
// variants: CATCHERS UNLIT
// Adds the finished paths of a batch to the sums of their pixels. They go in one by one and in order, so it makes no
// difference how the samples were divided among batches.

#include "pathtrace/path_state.glsl"

layout(rgba32f) uniform image2D sum_color, sum_odd, sum_reflection, sum_cover, sum_caught, sum_unlit;

void main()
{
    int index;
    if (!batch_job(index))
        return;
    ivec2 pixel = batch_pixel(index);
    vec4 color = imageLoad(sum_color, pixel), odd = imageLoad(sum_odd, pixel);
    vec4 reflection = imageLoad(sum_reflection, pixel), cover = imageLoad(sum_cover, pixel), caught = imageLoad(sum_caught, pixel);
#ifdef UNLIT
    vec4 unlit = imageLoad(sum_unlit, pixel);
#endif
    for (int i = 0; i < run_length; i++) {
        int slot = index * run_length + i;
        vec4 scattered = slot_get(slot, light_texel(1)), light = slot_get(slot, light_texel(0)) + scattered;
        color.rgb += light.rgb;
        odd.rgb += light.rgb * float(first_sample + i & 1);
        reflection.rgb += slot_get(slot, SLOT_REFLECTION).rgb + scattered.rgb * sample_load(slot).reflected;
        cover += slot_get(slot, SLOT_COVER);
#ifdef CATCHERS
        caught += slot_get(slot, SLOT_CAUGHT) + vec4(0.0, 0.0, light.w, 0.0);
#endif
#ifdef UNLIT
        unlit += slot_get(slot, SLOT_UNLIT);
#endif
    }
    imageStore(sum_color, pixel, color);
    imageStore(sum_odd, pixel, odd);
    imageStore(sum_reflection, pixel, reflection);
    imageStore(sum_cover, pixel, cover);
    imageStore(sum_caught, pixel, caught);
#ifdef UNLIT
    imageStore(sum_unlit, pixel, unlit);
#endif
}
