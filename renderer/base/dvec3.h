/* The few double-precision vector operations that cglm, being single-precision, cannot do. */
#ifndef GLISK_BASE_DVEC3_H
#define GLISK_BASE_DVEC3_H

#include <cglm/struct.h>
#include <math.h>

typedef union {
    double raw[3];
    struct {
        double x, y, z;
    };
} dvec3;

static inline dvec3 dvec3_load(const double v[3])
{
    return (dvec3){{v[0], v[1], v[2]}};
}

static inline dvec3 dvec3_widen(vec3s v)
{
    return (dvec3){{v.x, v.y, v.z}};
}

static inline vec3s dvec3_narrow(dvec3 v)
{
    return (vec3s){{(float)v.x, (float)v.y, (float)v.z}};
}

static inline dvec3 dvec3_add(dvec3 a, dvec3 b)
{
    return (dvec3){{a.x + b.x, a.y + b.y, a.z + b.z}};
}

static inline dvec3 dvec3_sub(dvec3 a, dvec3 b)
{
    return (dvec3){{a.x - b.x, a.y - b.y, a.z - b.z}};
}

static inline dvec3 dvec3_scale(dvec3 v, double factor)
{
    return (dvec3){{v.x * factor, v.y * factor, v.z * factor}};
}

static inline double dvec3_dot(dvec3 a, dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline dvec3 dvec3_cross(dvec3 a, dvec3 b)
{
    return (dvec3){{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}};
}

static inline double dvec3_length(dvec3 v)
{
    return sqrt(dvec3_dot(v, v));
}

/* Zero stays zero. */
static inline dvec3 dvec3_unit(dvec3 v)
{
    double length = dvec3_length(v);
    return dvec3_scale(v, length > 0 ? 1 / length : 0);
}

/* The sum of the axes, weighted by `v`. */
static inline dvec3 dvec3_apply(const dvec3 axes[3], dvec3 v)
{
    return dvec3_add(dvec3_add(dvec3_scale(axes[0], v.x), dvec3_scale(axes[1], v.y)), dvec3_scale(axes[2], v.z));
}

/* Turns `v` by a unit quaternion x, y, z, w. */
static inline dvec3 dvec3_rotate(dvec3 v, const double quaternion[4])
{
    dvec3 axis = dvec3_load(quaternion);
    dvec3 twice = dvec3_scale(dvec3_cross(axis, v), 2);
    return dvec3_add(v, dvec3_add(dvec3_scale(twice, quaternion[3]), dvec3_cross(axis, twice)));
}

/* Where a unit quaternion turns one axis, of this length. */
static inline dvec3 dvec3_rotated_axis(int axis, double length, const double quaternion[4])
{
    return dvec3_rotate((dvec3){{axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0}}, quaternion);
}

/* The unit vector at these angles in degrees: azimuth 0 is +Z, and 90 is +X. */
static inline dvec3 dvec3_from_angles(double azimuth, double elevation)
{
    double around = azimuth * M_PI / 180, above = elevation * M_PI / 180;
    return (dvec3){{sin(around) * cos(above), sin(above), cos(around) * cos(above)}};
}

/* As in GLSL, but `to` may lie below `from`. */
static inline double smoothstep(double from, double to, double value)
{
    double t = (value - from) / (to - from);
    return t <= 0 ? 0 : t < 1 ? t * t * (3 - 2 * t) : 1;
}

#endif
