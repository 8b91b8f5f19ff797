// Shadow maps. renderer/techniques/direct/shadows.c fills them. With TRANSLUCENT_SHADOWS, blended surfaces dim the light that crosses them.
//
// With SHADOW_RAYS, a ray decides wherever the map is too coarse for the pixel. So a shadow is as sharp as the view needs,
// and the maps need not follow the camera.

#include "lib/cube.glsl"
#include "gpu_scene/lights.glsl"
#include "gpu_scene/shadow_rays.glsl"
#include "tables/lights.h"

ROW(ShadowRow, shadow_read, SHADOW_VIEW_ROW)

// For each light: where its views start, how many are fitted, whether a cube follows them. Then the views.
uniform usamplerBuffer shadow_table;
uniform sampler2D shadow_atlas;
uniform sampler2D translucent_depth, translucent_transmittance; // the nearest blended surface, and what passes all of them
uniform int shadow_taps; // in a soft shadow
const int BLOCKER_TAPS = 3;
// Each frame turns those taps. Neighbours take the turns in another order, so one frame already shows where they matter.
uniform float first_shadow_turn;
uniform ivec2 shadow_frame; // its number, and how many there are
int shadow_order = 0;

const float GOLDEN_ANGLE = 2.39996323;

struct ShadowView {
    mat4 rows;
    vec4 edges;
    vec3 scale; // the width of a texel, the length of the depth, and its rounding
    bool found;
};

// The finest view that holds a point.
ShadowView shadow_view(int light, vec3 direction, vec3 point)
{
    ivec3 head = ivec3(texelFetch(shadow_table, light).xyz);
    ShadowView view = ShadowView(mat4(0.0), vec4(0.0), vec3(0.0), false);
    int i = 0, count = head.y + head.z;
    do {
        ShadowRow row = shadow_read(shadow_table, head.x + (i < head.y ? i : i + cube_face(-direction)) * ROW_TEXELS(SHADOW_VIEW_ROW));
        mat4 rows = mat4(row.to_x, row.to_y, row.to_z, row.to_w);
        vec4 edges = row.square, at = vec4(point, 1.0) * rows;
        bool found = at.w > 0.0 && clamp(at.xy / at.w, edges.xy + 3.0, edges.zw - 3.0) == at.xy / at.w;
        if (!view.found && i < count)
            view = ShadowView(rows, edges, vec3(row.texel_width, row.depth_length, row.rounding), found);
    } while (anyInvocationARB(++i < count && !view.found));
    return view;
}

// The share of the four texels around `at` that hold nothing nearer to the light.
float shadow_test(sampler2D depths, vec3 at)
{
    vec2 corner = floor(at.xy - 0.5), blend = at.xy - 0.5 - corner;
    vec4 lit = step(textureGather(depths, (corner + 1.0) / vec2(textureSize(depths, 0))), vec4(max(at.z, 0.0)));
    return mix(mix(lit.w, lit.z, blend.x), mix(lit.x, lit.y, blend.x), blend.y);
}

// Tap `i` of a spiral, on the receiver's own plane. `spread` takes the unit disc to texels and depth.
vec3 shadow_tap(ShadowView view, vec3 at, mat2x3 spread, vec2 turn, int i, int count)
{
    at += spread * turn * sqrt((float(i) + 0.5) / float(count));
    return vec3(clamp(at.xy, view.edges.xy + 1.0, view.edges.zw - 1.0), at.z);
}

vec2 next_turn(vec2 turn)
{
    return mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE)) * turn;
}

// The mean distance from a point to what hides a sun from around it, or 0 (Fernando 2005).
float blocker_distance(ShadowView view, vec3 at, mat2x3 spread, vec2 turn)
{
    vec2 sum = vec2(0.0);
    for (int i = 0; i < BLOCKER_TAPS; i++, turn = next_turn(turn)) {
        vec3 tap = shadow_tap(view, at, i == 0 ? mat2x3(0.0) : spread, turn, i, BLOCKER_TAPS);
        float depth = texelFetch(shadow_atlas, ivec2(tap.xy), 0).x;
        sum += depth > max(tap.z, 0.0) ? vec2(depth - at.z, 1.0) : vec2(0.0);
    }
    return max(sum.x, 0.0) / max(sum.y, 1.0) * view.scale.y;
}

// Whether the four by four texels around a point all lie behind its plane, or all well before it.
bool shadow_is_certain(ShadowView view, Surface s, vec3 direction, float texel)
{
    mat3 axes = axes_about(s.face) * texel;
    vec4 here = vec4(s.position + 0.25 * axes[2], 1.0) * view.rows;
    vec4 a = here + vec4(axes[0], 0.0) * view.rows, b = here + vec4(axes[1], 0.0) * view.rows;
    vec4 nearer = here + vec4(4.0 * texel * direction, 0.0) * view.rows;
    vec3 at = here.xyz / here.w, normal = cross(a.xyz / a.w - at, b.xyz / b.w - at);
    vec2 slope = -normal.xy / normal.z, corner = floor(at.xy - 0.5);
    float least = HUGE, most = -HUGE;
    for (int i = 0; i < 4; i++) {
        vec2 middle = corner + vec2(i & 1, i >> 1) * 2.0;
        vec4 plane = at.z + dot(slope, middle - at.xy) + 0.5 * (slope.x * vec4(-1, 1, 1, -1) + slope.y * vec4(1, 1, -1, -1));
        vec4 ahead = textureGather(shadow_atlas, middle / vec2(textureSize(shadow_atlas, 0))) - max(plane, 0.0);
        least = min(least, min(min(ahead.x, ahead.y), min(ahead.z, ahead.w)));
        most = max(most, max(max(ahead.x, ahead.y), max(ahead.z, ahead.w)));
    }
    return dot(s.face, direction) > 0.1 && (most <= 0.0 || least > nearer.z / nearer.w - at.z);
}

// A map is fine enough for a pixel that is wider than so many of its texels. With texels more than COARSE_TEXEL pixels wide,
// it could miss what casts a visible shadow.
const float FINE_TEXEL = 0.4, COARSE_TEXEL = 3.0;

// `gap` is how far from the surface a ray starts.
vec3 light_visibility(int row, Light light, Surface s, float gap, bool wanted)
{
    vec3 direction = light.direction, toward = direction;
    ShadowView view = shadow_view(row, direction, s.position);

    // Lifted by the width of the filter, a flat surface clears all four texels: there is no bias to set. A shift
    // toward the light would carry the foot of a wall into the next room.
    vec4 lifted = vec4(s.position, 1.0) * view.rows;
    float texel = max(view.scale.x * lifted.w, view.scale.z), facing = dot(s.face, direction);
    lifted += vec4(s.face * ((1.5 * length(cross(s.face, direction)) + 0.4) * texel + (facing < 0.1 ? s.bulge : 0.0)), 0.0) * view.rows;
    vec3 at = view.found ? lifted.xyz / lifted.w : vec3(1.0);

    bool soft = false;
#if defined(SUNS) && !defined(DIFFUSE)
    mat3 axes = axes_about(direction);
    mat2x3 across = mat2x3(axes) - outerProduct(direction, s.face * mat2x3(axes) / max(facing, 0.05));
    mat2x3 spread = transpose(mat3(view.rows)) * across * light.angular_radius;
    int order = (shadow_frame.x + shadow_order) % shadow_frame.y;
    float angle = first_shadow_turn + 0.9170 * (float(order) + 0.5) - 0.4585;
    vec2 turn = vec2(cos(angle), sin(angle));
    float blocker = blocker_distance(view, at, spread * min(1.0 - at.z, 0.25) * view.scale.y, turn);
    int taps = blocker * light.angular_radius > 0.5 * view.scale.x ? shadow_taps : 1;
    soft = blocker * light.angular_radius > 3.0 * texel;
    spread *= taps > 1 ? blocker : 0.0;
    toward += axes * vec3(on_circle(0.618034 * float(order) + first_shadow_turn), 0.0) * (light.angular_radius * sqrt((float(order) + 0.5) / float(shadow_frame.y)));
    float lit = 0.0;
    int i = 0;
    do {
        lit += i < taps ? shadow_test(shadow_atlas, shadow_tap(view, at, spread, turn, i, taps)) / float(taps) : 0.0;
        turn = next_turn(turn);
    } while (anyInvocationARB(++i < taps));
#else
    float lit = shadow_test(shadow_atlas, at);
#endif
    float clear = 1.0;
#ifdef TRANSLUCENT_SHADOWS
    clear = shadow_test(translucent_depth, at);
    lit *= mix(texelFetch(translucent_transmittance, ivec2(at.xy), 0).x, 1.0, clear);
#endif
    lit = view.found ? lit : 1.0;

#ifdef SHADOW_RAYS
#ifdef DIFFUSE
    bool unsure = texel > s.footprint;
#else
    bool unsure = texel > FINE_TEXEL * s.footprint && !soft && (texel > COARSE_TEXEL * s.footprint || !shadow_is_certain(view, s, direction, texel));
#endif
#ifdef TINTS
    // The maps hold no colour.
    unsure = unsure || (clear < 1.0 && lit > 0.0);
#endif
    bool traced = wanted && light.shadows && view.found && unsure;
    vec3 offset = s.face * gap + terminator_lift(s, direction);
    float reach = (light.distance - dot(offset, direction)) * 0.9999;
    vec3 passes = shadow_transmittance(s.position + offset, toward, traced ? reach : 0.0, RAY_CASTS_SHADOW, baking ? RAY_DYNAMIC : 0u);
    return traced ? passes : vec3(lit);
#else
    return vec3(lit);
#endif
}
