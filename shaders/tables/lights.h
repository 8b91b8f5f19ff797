/* The rows and flags of lights, shadow maps and probes, for C and GLSL. */
#ifndef GLISK_TABLES_LIGHTS_H
#define GLISK_TABLES_LIGHTS_H

// clang-format off
/* As light_source in renderer/scene/accel/light_cells.h. A distant light's position is the direction toward it. */
#define LIGHT_SOURCE_ROW(X) X(vec3, position) X(float, inverse_reach) X(vec3, intensity) X(float, inverse_range)

#define LIGHT_ROW(X) \
    X(vec4, cone) /* its axis times a scale, and an offset */ \
    X(float, angular_radius) X(vec2, shares) X(float, local) /* shares of diffuse light and of highlights */ \
    X(vec4, across) X(vec4, upward) X(vec4, along) /* a box's axes, each with half its length */ \
    X(uint, shadows)

#define EMITTER_ROW(X) \
    X(int, instance) X(int, triangle) X(float, up_to) X(float, share) /* of all power; up to and including its own */

#define SHADOW_VIEW_ROW(X) \
    X(vec4, to_x) X(vec4, to_y) X(vec4, to_z) X(vec4, to_w) /* the rows that give atlas texels */ \
    X(vec4, square) X(float, texel_width) X(float, depth_length) X(float, rounding) /* that its depths may be off by */

#define VOLUME_ROW(X) \
    X(vec3, centre) X(float, falloff) X(vec3, half_size) X(float, intensity) \
    X(vec3, axis_x) X(uint, ball) \
    X(vec3, axis_y) X(uint, marched)   /* else it is looked up by direction, corrected against its box if it has one */ \
    X(vec3, axis_z) X(uint, ends_nest) /* the probes after it are less deeply nested */ \
    X(vec3, trace_min) X(uint, boxed) X(vec3, trace_max)
// clang-format on

/* The irradiance cache: the slots in a row of its table, the sums of a slot, and the size of a path that fills it. */
#define CACHE_ROW_SLOTS 256
#define CACHE_SUMS 5
#define CACHE_PATH_VERTICES 5
#define CACHE_VERTEX_TEXELS 4

/* Beside a probe's capture point, above its square's column and row. Probes that open space connects share a region.
 * For a view, the region gives way to the last three. */
#define PROBE_OUTDOORS (1 << 16)
#define PROBE_SEES_CAMERA (1 << 17)
#define PROBE_WALLED_OFF (1 << 18)
#define PROBE_PLAIN (1 << 19)
#define PROBE_REGION_SHIFT 20
#define PROBE_CAMERA_SEALED (1 << 20) /* the camera is in a closed space that no probe sees */
#define PROBE_HOLLOW (1 << 21)        /* it is inside something, and the camera is outdoors */
#define PROBE_CRAMPED_SHIFT 22

#endif
