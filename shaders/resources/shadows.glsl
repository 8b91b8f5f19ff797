// Shadow maps. renderer/techniques/direct/shadows.c fills them. With TRANSLUCENT_SHADOWS, blended surfaces dim the light that crosses them.

#include "lib/cube.glsl"
#include "lib/gbuffer.glsl"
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
    vec2 scale;
    bool found;
};

// The finest view that holds a point.
ShadowView shadow_view(int light, vec3 direction, vec3 point)
{
    ivec3 head = ivec3(texelFetch(shadow_table, light).xyz);
    ShadowView view = ShadowView(mat4(0.0), vec4(0.0), vec2(0.0), false);
    int i = 0, count = head.y + head.z;
    do {
        ShadowRow row = shadow_read(shadow_table, head.x + (i < head.y ? i : i + cube_face(-direction)) * ROW_TEXELS(SHADOW_VIEW_ROW));
        mat4 rows = mat4(row.to_x, row.to_y, row.to_z, row.to_w);
        vec4 edges = row.square, at = vec4(point, 1.0) * rows;
        bool found = at.w > 0.0 && clamp(at.xy / at.w, edges.xy + 3.0, edges.zw - 3.0) == at.xy / at.w;
        if (!view.found && i < count)
            view = ShadowView(rows, edges, vec2(row.texel_width, row.depth_length), found);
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

float light_visibility(int light, vec3 direction, float angular_radius, Surface s)
{
    ShadowView view = shadow_view(light, direction, s.position);
    // Lifted by the width of the filter, a flat surface clears all four texels: there is no bias to set. A shift
    // toward the light would carry the foot of a wall into the next room.
    vec4 lifted = vec4(s.position, 1.0) * view.rows;
    vec3 lift = s.face * (1.5 * length(cross(s.face, direction)) + 0.4);
    lifted += vec4(lift * view.scale.x * lifted.w, 0.0) * view.rows;
    vec3 at = view.found ? lifted.xyz / lifted.w : vec3(1.0);

#ifdef SUNS
    mat3 axes = axes_about(direction);
    mat2x3 across = mat2x3(axes) - outerProduct(direction, s.face * mat2x3(axes) / max(dot(s.face, direction), 0.05));
    mat2x3 spread = transpose(mat3(view.rows)) * across * angular_radius;
    float angle = first_shadow_turn + 0.9170 * mod(float(shadow_frame.x + shadow_order) + 0.5, float(shadow_frame.y)) - 0.4585;
    vec2 turn = vec2(cos(angle), sin(angle));
    float blocker = blocker_distance(view, at, spread * min(1.0 - at.z, 0.25) * view.scale.y, turn);
    int taps = blocker * angular_radius > 0.5 * view.scale.x ? shadow_taps : 1;
    spread *= taps > 1 ? blocker : 0.0;
    float lit = 0.0;
    int i = 0;
    do {
        lit += i < taps ? shadow_test(shadow_atlas, shadow_tap(view, at, spread, turn, i, taps)) / float(taps) : 0.0;
        turn = next_turn(turn);
    } while (anyInvocationARB(++i < taps));
#else
    float lit = shadow_test(shadow_atlas, at);
#endif
#ifdef TRANSLUCENT_SHADOWS
    lit *= mix(texelFetch(translucent_transmittance, ivec2(at.xy), 0).x, 1.0, shadow_test(translucent_depth, at));
#endif
    return view.found ? lit : 1.0;
}
