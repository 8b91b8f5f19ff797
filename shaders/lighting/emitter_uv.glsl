// The `emitter_uv` model of a screen's diffuse light: a blurred copy of the frame, under a mask laid on the ground.

#include "gpu_scene/screens.glsl"

const float BLURRED_SHARE = 0.02; // of the picture, in one texel of the blurred copy

// The mean of `count` places on the region, weighted by distance and angle; in z, the share of the weight that lies
// above the surface's horizon.
vec3 emitter_place(Screen screen, Surface s, int count)
{
    vec3 from = screen_local(screen, s.position), normal = s.smooth_normal * screen.axes;
    vec2 region = screen.row.region;
    vec3 sum = vec3(0.0);
    vec2 seen = vec2(0.0);
    for (int i = 0; i < count; i++) {
        // A lattice whose mean is the centre.
        float step = float(i) - 0.5 * float(count - 1), turns = step * 0.618034;
        vec2 place = 2.0 * region * vec2(step / float(count), turns - roundEven(turns));
        vec3 offset = (vec3(place, 0.0) - from) / region.x;
        float nearness = 1.0 / (dot(offset, offset) + 0.3 / float(count)), cosine = dot(normal, offset) * sqrt(nearness);
        sum += vec3(place, 1.0) * nearness * (max(cosine, 0.0) + 1e-4) * (abs(offset.z) * sqrt(nearness) + 1e-4);
        seen += nearness * vec2(cosine > 0.0, 1.0);
    }
    return vec3(sum.xy / max(sum.z, TINY), seen.x / max(seen.y, TINY));
}

// With (0, 0) at the top left of the region.
vec2 emitter_uv(Screen screen, vec2 place)
{
    return 0.5 + vec2(0.5, -0.5) * place / screen.row.region;
}

// The mask lies flat, however the screen is tilted.
vec2 attenuation_uv(Screen screen, vec3 point)
{
    vec2 facing = screen.axes[2].xz, ahead = normalize(dot(facing, facing) > 1e-6 ? facing : screen.axes[1].xz);
    vec2 offset = (point - screen.row.centre).xz / (2.0 * screen.row.region.x);
    vec4 ends = screen.row.mask_ends;
    return mix(ends.xz, ends.yw, vec2(dot(offset, vec2(ahead.y, -ahead.x)) + 0.5, dot(offset, ahead)));
}

// As ambient light. Nothing shadows it.
vec3 emitter_uv_light(Screen screen, Surface s)
{
    vec3 place = emitter_place(screen, s, screen.row.emitter_samples);
    vec2 uv = attenuation_uv(screen, s.position);
    vec3 mask = level_read(screen.row.mask_level, uv);
    bool reached = screen.row.emitter_samples > 0 && screen_local(screen, s.position).z > 0.0 && clamp(uv, 0.0, 1.0) == uv;
    vec3 light = screen_picture(screen, place.xy, BLURRED_SHARE * 4.0 * screen.half_size.x * screen.half_size.y);
    return reached ? light * mask * saturate(2.0 * place.z) : vec3(0.0);
}
