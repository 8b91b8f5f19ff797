// The rays that one pass leaves in a slot for the next.

#include "gpu_scene/shadow_rays.glsl"
#include "pathtrace/path_state.glsl"

// What a path's ray sees.
uint path_mask(Path p)
{
    return path_is(p, SCATTERED) && !path_is(p, THROUGH) ? RAY_IN_REFLECTIONS : 0u;
}

void hit_store(int slot, Intersection hit)
{
    slot_set(slot, SLOT_QUERY, vec4(hit.weights, hit.at, 0.0));
    slot_set_words(slot, SLOT_QUERY + 1, uvec4(hit.instance, hit.triangle, 0u, 0u));
}

Intersection hit_load(int slot)
{
    vec4 place = slot_get(slot, SLOT_QUERY);
    ivec4 met = ivec4(slot_words(slot, SLOT_QUERY + 1));
    return Intersection(place.z, met.x, met.y, place.xy);
}

struct ShadowRay {
    vec3 origin, direction;
    float reach;
    uint blockers;
    vec3 light;     // that reaches the start of the path if nothing is in the way
    vec3 reflected; // its part in the `reflection` image, before the first bounce
    int bounce;
    uint traits;
};

int shadow_ray_texel(int queue)
{
    return SLOT_QUERY + 4 * (queue - QUEUE_SHADOWS);
}

// One that would bring no light is left out.
void shadow_ray_queue(int queue, int slot, ShadowRay ray)
{
    int first = shadow_ray_texel(queue);
    if (greatest(ray.light) > 0.0) {
        slot_set(slot, first, vec4(ray.origin, ray.reach));
        slot_set_words(slot, first + 1, uvec4(floatBitsToUint(ray.direction), ray.blockers));
        slot_set_words(slot, first + 2, uvec4(floatBitsToUint(ray.light), ray.traits | uint(ray.bounce) << 16));
        if (ray.bounce == 0)
            slot_set(slot, first + 3, vec4(ray.reflected, 0.0));
        queue_push(queue, slot);
    }
}

ShadowRay shadow_ray_load(int queue, int slot)
{
    int first = shadow_ray_texel(queue);
    vec4 origin = slot_get(slot, first);
    uvec4 course = slot_words(slot, first + 1), light = slot_words(slot, first + 2);
    int bounce = int(light.w >> 16);
    return ShadowRay(origin.xyz, uintBitsToFloat(course.xyz), origin.w, course.w, uintBitsToFloat(light.xyz),
                     bounce == 0 ? slot_get(slot, first + 3).rgb : vec3(0.0), bounce, light.w & 0xffffu);
}
