/* Requests built by hand for the scene's tests, so that they do not depend on the parser's defaults. */
#ifndef GLISK_TESTS_SCENE_FIXTURES_H
#define GLISK_TESTS_SCENE_FIXTURES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/dvec3.h"
#include "scene/scene.h"

/* Unlike cmocka's own, these compare doubles and fail on NaN. */
#define assert_near(got, wanted, tolerance) check_near(got, wanted, tolerance, __LINE__)
#define assert_vector(got, x, y, z, tolerance) check_vector(got, (dvec3){{x, y, z}}, tolerance, __LINE__)

static inline void check_near(double got, double wanted, double tolerance, int line)
{
    if (!(fabs(got - wanted) <= tolerance))
        fail_msg("line %d: %.9g is not within %g of %.9g", line, got, tolerance, wanted);
}

static inline void check_vector(vec3s got, dvec3 wanted, double tolerance, int line)
{
    for (int i = 0; i < 3; i++)
        check_near(got.raw[i], wanted.raw[i], tolerance, line);
}

static inline object_spec object_at(const char *name, shape_kind shape, double x, double y, double z)
{
    static const material_spec white = {.base_color = {1, 1, 1, 1}, .roughness = 1};
    return (object_spec){.name = name,
                         .shape = shape,
                         .size = {1, 1, 1},
                         .radius = 1,
                         .height = 1,
                         .tube_radius = 0.25,
                         .material = &white,
                         .position = {x, y, z},
                         .rotation = {0, 0, 0, 1},
                         .scale = {1, 1, 1},
                         .visible = true};
}

static inline glisk_request request_with(object_spec *objects, size_t count)
{
    return (glisk_request){.objects = objects,
                           .object_count = count,
                           .camera = {.up = {0, 1, 0}, .fov = 45},
                           .probe_settings.enabled = true,
                           .output = {.width = 100, .height = 100}};
}

static inline scene scene_of(const glisk_request *request)
{
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    scene world;
    assert_true(scene_build(request, &limits, NULL, &world, &error));
    return world;
}

#endif
