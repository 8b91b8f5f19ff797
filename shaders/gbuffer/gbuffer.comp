#version 450
// variants: PROBE MAPS PLAIN_MAPS WEIGHTED HAIRLINES LOBES REFRACTION PANORAMA
// Turns the rasterised triangle ids into a G-buffer, and into the planes that rays march. With PROBE, six cube faces
// side by side become one octahedral square of an atlas. With WEIGHTED, alpha includes the sample's weight.

#include "lib/cube.glsl"
#include "resources/hiz.glsl"
#include "lib/sample_weights.glsl"
#include "gpu_scene/media.glsl"
#ifdef PROBE
#include "lib/grid.glsl"
#else
#include "lib/tiles.glsl"
#endif
#include "lib/view.glsl"

uniform usampler2D visibility;
uniform sampler2D backs;
uniform ivec2 corner;
uniform float face_side, near;
uniform vec4 screen_depth; // as a function of distance d along the axis: (x + y d) / (z + w d)
uniform float thickness;   // below 0: as far as the object's back
uniform bool all_solid, opaque;
uniform int wanted; // as triangle_surface() takes it
uniform int side;

uniform writeonly image2D out_position, out_planes;
uniform writeonly uimage2D out_normal, out_color, out_material, out_lobes;

// Rounding can put a pixel's centre a little outside the triangle that covers it, and far outside a sliver.
Surface surface_along(uvec2 visible, vec3 origin, vec3 direction, mat2x3 origin_steps, mat2x3 direction_steps)
{
    Triangle t = triangle_fetch(max(int(visible.x) - 1, 0), int(visible.y));
    float facing = dot(direction, t.face);
    float reach = abs(facing) > 1e-9 ? dot(t.corner - origin, t.face) / facing : 0.0;
    vec2 weights = clamp(triangle_weights(t, origin + reach * direction - t.corner), -0.25, 1.25);
#ifdef HAIRLINES
    // Of a line, the point that the ray passes nearest.
    vec3 across = cross(t.edge_1, direction);
    float along = dot(cross(origin - t.corner, direction), across) / max(dot(across, across), TINY);
    weights = t.edge_2 == vec3(0.0) ? vec2(saturate(along), 0.0) : weights;
#endif
    mat2x3 pixel = origin_steps + reach * direction_steps;
    pixel -= outerProduct(direction, t.face * pixel / (abs(facing) > 1e-3 ? facing : 1e-3));
    Surface s = triangle_surface(t, weights, -normalize(direction), pixel, wanted);
    s.position = triangle_settle(t, s.position, origin, reach * direction);
    s.alpha = opaque ? 1.0 : s.alpha;
    s.flags |= traced_share(s.material) > 0.0 ? SURFACE_TRACED : 0u;
#ifdef LOBES
    if (side == SIDE_BACK) {
        s = surface_back(s, -normalize(direction));
        s.alpha *= float(s.material.color != vec3(0.0));
    }
#endif
#ifdef REFRACTION
    if (side == SIDE_REFRACTED) {
        s.material.refracted = true;
        s.flags = SURFACE_TRACED | SURFACE_RECEIVES_SSR;
        s.object_id = uint(2 * t.instance.material) + uint(triangle_entered(t, direction));
    }
#endif
#if defined(LOBES) || defined(REFRACTION)
    s.emission = side == SIDE_FRONT ? s.emission : vec3(0.0);
    s.flags &= side == SIDE_FRONT ? ~0u : ~SURFACE_CATCHER;
#endif
    return s;
}

#ifdef PROBE

Surface capture(ivec2 pixel, out uvec2 visible, out vec4 plane)
{
    vec3 wanted = octahedral_decode((vec2(pixel) + 0.5) / vec2(size) * 2.0 - 1.0);
    int face = cube_face(wanted);
    mat3 axes = cube_face_axes(face);
    vec3 local = wanted * axes;
    vec2 at = min(floor((vec2(local.x, -local.y) / local.z * 0.5 + 0.5) * face_side), face_side - 1.0);
    ivec2 texel = ivec2(at + vec2(face % 3, face / 3) * face_side);
    at = (at + 0.5) / face_side * 2.0 - 1.0;

    visible = texelFetch(visibility, texel, 0).xy;
    Surface s = surface_along(visible, eye.xyz, axes * vec3(at.x, -at.y, 1.0), mat2x3(0.0), mat2x3(axes) * 4.0 / float(size.x));
    vec3 offset = s.position - eye.xyz;
    s.footprint = max(length(offset) * 3.5 / float(size.x), TINY);
    float back = texelFetch(backs, texel, 0).x;
    plane = vec4(s.face / min(dot(s.face, offset), -1e-4 * length(offset) - TINY),
                 back > 0.0 ? near / back / dot(offset, axes[2]) : 1.0);
    plane = visible.x == 0u ? vec4(0.0) : plane;
    return s;
}

#else

Surface capture(ivec2 pixel, out uvec2 visible, out vec4 plane)
{
    vec2 at = vec2(pixel) + 0.5;
    vec3 origin = view_origin(at), direction = view_direction(at);
    visible = texelFetch(visibility, pixel, 0).xy;
    Surface s = surface_along(visible, origin, direction, mat2x3(view_origins), view_steps(at));
    float away = dot(s.position - origin, direction) / dot(direction, direction);
    s.footprint = max(view_footprint(away), TINY);

    vec4 mirror = instance_fetch(max(int(visible.x) - 1, 0)).mirror_plane;
    if (dot(mirror.xyz, s.face) < 0.9999 || abs(dot(mirror, vec4(s.position, 1.0))) > s.footprint)
        s.flags &= (1u << SURFACE_MIRROR_SHIFT) - 1u;

    // Slide along the triangle's plane to the next pixel in x and in y.
    // At the outline of a round solid, that plane would reach far behind the solid itself.
    bool round_solid = (thickness == 0.0 || (thickness < 0.0 && texelFetch(backs, pixel, 0).x > 0.0)) && dot(s.face, s.smooth_normal) < 0.99999;
    float facing = min(dot(direction, s.face), round_solid ? -0.15 : -1e-3);
    vec2 slide = -(s.face * mat2x3(view_origins) + away * (s.face * mat2x3(view_directions))) / facing;
    vec4 k = screen_depth;
    float depth = (k.x + k.y * away) / (k.z + k.w * away);
    float back = thickness < 0.0 ? texelFetch(backs, pixel, 0).x
                                 : max((k.x + k.y * (away + thickness)) / (k.z + k.w * (away + thickness)), TINY);
    back = (s.flags & SURFACE_IN_REFLECTIONS) == 0u && !all_solid ? UNREFLECTED : back > 0.0 ? min(back, depth) : depth;
    plane = vec4(depth, slide * (k.y * k.z - k.x * k.w) / square(k.z + k.w * away), back);
    plane = visible.x == 0u ? NO_DEPTH : plane;
    return s;
}

#endif

void main()
{
    ivec2 pixel;
    if (!grid_pixel(pixel))
        return;
    uvec2 visible;
    vec4 plane;
    Surface s = capture(pixel, visible, plane);
    bool shown = visible.x != 0u && s.alpha > 0.0;
#ifdef WEIGHTED
    s.alpha *= sample_weight(pixel);
#endif
    Packed stored = pack_surface(s);
    imageStore(out_position, corner + pixel, shown ? vec4(s.position, s.footprint) : vec4(0.0));
    imageStore(out_normal, corner + pixel, shown ? stored.normal : uvec4(0u));
    imageStore(out_color, corner + pixel, shown ? stored.color : uvec4(0u));
    imageStore(out_material, corner + pixel, shown ? stored.material : uvec4(0u));
#ifdef LOBES
    imageStore(out_lobes, corner + pixel, shown ? stored.lobes : uvec4(0u));
#endif
    imageStore(out_planes, corner + pixel, plane);
}
