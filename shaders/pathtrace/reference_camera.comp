#version 450
// variants: DEFOCUSED PANORAMA
// Starts a path in each slot of a batch.

#include "lib/view.glsl"
#include "pathtrace/path_state.glsl"

uniform float near;
uniform bool rare_sums; // the scene has catchers or unlit surfaces

void main()
{
    int slot;
    if (!batch_job(slot))
        return;
    Sample s = sample_in(slot);
    vec2 at = vec2(s.pixel) + sample_random(s, FOR_PIXEL);
    vec3 direction = view_direction(at), origin = view_origin(at);
#ifdef DEFOCUSED
    vec3 offset = lens_offset(sample_random(s, FOR_LENS));
    origin += offset;
    direction -= offset / view_lens.y;
#endif
    s.path.ray.origin = origin + near * direction;
    s.path.ray.direction = normalize(direction);
    sample_store(s);
    int texel = SLOT_REFLECTION, end = learning ? SLOT_TEXELS : rare_sums ? SLOT_LESSON : light_texel(1) + 1;
    do
        slot_set(slot, texel, vec4(0.0));
    while (++texel < end);
    queue_set(QUEUE_RAYS, slot, slot);
}
