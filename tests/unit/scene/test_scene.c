#include "scene_fixtures.h"

#include <string.h>

#include "scene/geometry/mesh.h"

static vec3s world_corner(const scene *world, const instance *placed, size_t corner)
{
    const mesh *skin = &world->meshes[placed->mesh];
    return glms_mat4_mulv3(placed->transform, skin->vertices[skin->indices[corner]].position, 1);
}

static double enclosed_volume(const scene *world, const instance *placed)
{
    double volume = 0;
    for (size_t i = 0; i < 3 * world->meshes[placed->mesh].triangle_count; i += 3) {
        vec3s area = glms_vec3_cross(world_corner(world, placed, i + 1), world_corner(world, placed, i + 2));
        volume += glms_vec3_dot(world_corner(world, placed, i), area) / 6;
    }
    return volume;
}

static void primitives_are_solids_of_the_right_volume(void **state)
{
    (void)state;
    const double volumes[] = {[SHAPE_BOX] = 2 * 3 * 4,
                              [SHAPE_SPHERE] = 4 * M_PI / 3 * 8,
                              [SHAPE_CYLINDER] = M_PI * 4 * 3,
                              [SHAPE_TORUS] = 2 * M_PI * M_PI * 2 * 0.25 * 0.25};
    for (shape_kind shape = SHAPE_BOX; shape <= SHAPE_TORUS; shape++) {
        object_spec object = object_at("a", shape, 0, 0, 0);
        memcpy(object.size, (double[]){2, 3, 4}, sizeof object.size);
        object.radius = 2;
        object.height = 3;
        glisk_request request = request_with(&object, 1);
        scene world = scene_of(&request);
        assert_near(enclosed_volume(&world, world.instances), volumes[shape], 0.01 * volumes[shape]);
        assert_int_equal(world.meshes->triangle_count, mesh_triangle_count(&object));
        assert_true(world.meshes->closed);
        assert_true(mesh_orient(world.meshes) && world.meshes->closed);
        scene_release(&world);
    }
}

/* Seen from outside, u to the right and v downward makes a counter-clockwise triangle's area in (u, v) negative. */
static void primitive_triangles_agree_with_their_normals_and_uvs(void **state)
{
    (void)state;
    for (shape_kind shape = SHAPE_PLANE; shape <= SHAPE_TORUS; shape++) {
        object_spec object = object_at("a", shape, 0, 0, 0);
        mesh skin;
        assert_true(mesh_make_primitive(&object, &skin));
        for (size_t i = 0; i < 3 * skin.triangle_count; i += 3) {
            vertex a = skin.vertices[skin.indices[i]], b = skin.vertices[skin.indices[i + 1]];
            vertex c = skin.vertices[skin.indices[i + 2]];
            dvec3 area = dvec3_cross(dvec3_widen(glms_vec3_sub(b.position, a.position)),
                                     dvec3_widen(glms_vec3_sub(c.position, a.position)));
            assert_near(dvec3_dot(dvec3_unit(area), dvec3_widen(a.normal)), 1, 0.01);
            assert_true((b.u - a.u) * (c.v - a.v) < (c.u - a.u) * (b.v - a.v));
        }
        mesh_release(&skin);
    }
}

static void boxes_are_tight_about_turned_and_stretched_primitives(void **state)
{
    (void)state;
    for (shape_kind shape = SHAPE_PLANE; shape <= SHAPE_TORUS; shape++) {
        object_spec object = object_at("a", shape, 5, 6, 7);
        memcpy(object.rotation, (double[]){0.2, 0.4, 0.4, 0.8}, sizeof object.rotation);
        memcpy(object.scale, (double[]){1, -2, 0.5}, sizeof object.scale);
        glisk_request request = request_with(&object, 1);
        scene world = scene_of(&request);
        bounds drawn = bounds_empty();
        for (size_t i = 0; i < 3 * world.meshes->triangle_count; i++)
            drawn = bounds_add_point(drawn, world_corner(&world, world.instances, i));
        assert_vector(world.box.min, drawn.min.x, drawn.min.y, drawn.min.z, 0.006);
        assert_vector(world.box.max, drawn.max.x, drawn.max.y, drawn.max.z, 0.006);
        assert_true(world.instances->flags & INSTANCE_FLIPPED);
        scene_release(&world);
    }
}

static void equal_meshes_are_shared_and_hidden_objects_left_out(void **state)
{
    (void)state;
    object_spec objects[] = {object_at("a", SHAPE_TORUS, 0, 0, 0), object_at("b", SHAPE_BOX, 0, 0, 0),
                             object_at("c", SHAPE_TORUS, 1, 0, 0), object_at("d", SHAPE_TORUS, 2, 0, 0)};
    material_spec metal = {.given.metallic = true, .metallic = 1};
    objects[1].visible = false;
    objects[2].radius *= 4;
    objects[2].tube_radius *= 4;
    objects[3].tube_radius *= 2;
    objects[3].material = &metal;
    glisk_request request = request_with(objects, 4);
    request.materials = &metal;
    request.material_count = 1;
    scene world = scene_of(&request);
    assert_int_equal(world.instance_count, 3);
    assert_int_equal(world.mesh_count, 2);
    assert_int_equal(world.instances[1].mesh, world.instances[0].mesh);
    assert_int_equal(world.instances[1].object_id, 3);
    assert_near(world.materials[world.instances[0].material].roughness, 1, 0);
    assert_near(world.materials[world.instances[2].material].metallic, 1, 0);
    scene_release(&world);
}

static void the_origin_ignores_strays_and_dynamic_objects(void **state)
{
    (void)state;
    object_spec objects[] = {object_at("a", SHAPE_BOX, -1e7, 0, 0), object_at("b", SHAPE_BOX, 1e4, 0, 0),
                             object_at("c", SHAPE_BOX, 1e4 + 1e-4, 0, 0), object_at("d", SHAPE_BOX, 1e6, 0, 0)};
    objects[3].dynamic = true;
    glisk_request request = request_with(objects, 4);
    scene world = scene_of(&request);
    assert_near(world.origin[0], 1e4, 0);
    assert_near(world.instances[2].transform.m30, 1e-4, 1e-10);
    assert_near(world.static_box.max.x, 0.5001, 1e-6);
    assert_near(world.box.max.x, 1e6 - 1e4 + 0.5, 0);
    scene_release(&world);
}

static void a_far_off_mesh_keeps_its_detail_and_gets_sound_normals(void **state)
{
    (void)state;
    double positions[] = {1e4, 0, 0, 1e4 + 1e-4, 0, 0, 1e4, 1e-4, 0};
    float normals[] = {0, 0, 0, 0, 0, 1e30f, 0, 3e-30f, 4e-30f};
    object_spec object = object_at("a", SHAPE_MESH, 0, 0, 0);
    object.positions = (double_list){positions, 9};
    object.normals = (float_list){normals, 9};
    glisk_request request = request_with(&object, 1);
    scene world = scene_of(&request);
    for (size_t i = 0; i < 3; i++)
        assert_near(world_corner(&world, world.instances, i).x + world.origin[0], positions[3 * i], 1e-10);
    assert_vector(world.meshes->vertices[0].normal, 0, 0, 0, 0);
    assert_vector(world.meshes->vertices[1].normal, 0, 0, 1, 1e-6);
    assert_vector(world.meshes->vertices[2].normal, 0, 0.6, 0.8, 1e-6);
    scene_release(&world);
}

/* Letters name the corners of two tetrahedra. The mesh has no indices, so it is closed only once welded. */
static bool spelled_mesh_is_closed(const char *letters, double scale)
{
    static const double corners[8][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1},
                                         {3, 0, 0}, {5, 0, 0}, {3, 2, 0}, {3, 0, 2}};
    double positions[128];
    object_spec object = object_at("a", SHAPE_MESH, 0, 0, 0);
    object.positions.values = positions;
    for (; *letters; letters++) {
        for (int axis = 0; *letters != ' ' && axis < 3; axis++)
            positions[object.positions.count++] = scale * corners[*letters - 'a'][axis];
    }
    glisk_request request = request_with(&object, 1);
    scene world = scene_of(&request);
    bool closed = world.meshes->closed;
    assert_true(!closed || enclosed_volume(&world, world.instances) > 0);
    scene_release(&world);
    return closed;
}

static void only_skins_of_solids_are_closed(void **state)
{
    (void)state;
    for (int power = -3; power <= 3; power += 3) {
        double scale = pow(10, power);
        assert_true(spelled_mesh_is_closed("acb abd adc bcd", scale));
        assert_true(spelled_mesh_is_closed("abc adb acd bdc", scale));     /* inside out */
        assert_true(spelled_mesh_is_closed("acb abd adc bcd aab", scale)); /* with a zero-area triangle */
        assert_false(spelled_mesh_is_closed("acb abd adc", scale));        /* a face missing */
        assert_false(spelled_mesh_is_closed("acb abd adc bdc", scale));    /* a face reversed */
        assert_false(spelled_mesh_is_closed("bcd bdc", scale));            /* a two-sided sheet */
        assert_false(spelled_mesh_is_closed("aaa", scale));                /* a point */
        assert_true(spelled_mesh_is_closed("acb abd adc bcd egf efh ehg fgh", scale));
        assert_false(spelled_mesh_is_closed("abc adb acd bdc egf efh ehg fgh", scale)); /* one of two inside out */
    }
}

static void too_much_is_refused(void **state)
{
    (void)state;
    object_spec objects[] = {object_at("a", SHAPE_BOX, 0, 0, 0), object_at("b", SHAPE_BOX, 0, 0, 0)};
    glisk_request request = request_with(objects, 2);
    glisk_error error;
    scene world;
    assert_false(scene_build(&request, &(glisk_limits){.triangles = 23}, NULL, &world, &error));
    assert_int_equal(error.code, GLISK_ERROR_TOO_LARGE);
    objects[1].scale[0] = 1e30;
    assert_false(scene_build(&request, &(glisk_limits){.triangles = 24}, NULL, &world, &error));
    assert_int_equal(error.code, GLISK_ERROR_INVALID);
    assert_non_null(strstr(error.detail, "\"b\""));
}

/* The tests know a probe by its intensity. */
static probe_spec box_probe(double intensity, dvec3 min, dvec3 max)
{
    return (probe_spec){.min = {true, {min.x, min.y, min.z}},
                        .max = {true, {max.x, max.y, max.z}},
                        .rotation = {0, 0, 0, 1},
                        .intensity = intensity,
                        .enabled = true};
}

static void probes_sort_by_nesting_then_name(void **state)
{
    (void)state;
    probe_spec room = box_probe(0, (dvec3){{0, 0, 0}}, (dvec3){{10, 4, 10}});
    probe_spec probes[] = {room,
                           room,
                           box_probe(2, (dvec3){{0, 0, 0}}, (dvec3){{4, 4, 4}}),
                           box_probe(3, (dvec3){{9, 1, 1}}, (dvec3){{11, 2, 2}}),
                           room,
                           room};
    probes[1].intensity = 1;
    probes[4] = (probe_spec){.position = {true, {2, 2, 2}}, .radius = {true, 2}, .intensity = 4, .enabled = true};
    probes[5].enabled = false;
    glisk_request request = request_with(NULL, 0);
    request.probes = probes;
    request.probe_count = 6;
    scene world = scene_of(&request);
    const int order[] = {4, 2, 0, 1, 3}, depths[] = {2, 1, 0, 0, 0};
    assert_int_equal(world.probe_count, 5);
    for (int i = 0; i < 5; i++) {
        assert_near(world.probes[i].intensity, order[i], 0);
        assert_int_equal(world.probes[i].depth, depths[i]);
    }
    assert_vector(world.probes[0].trace_min, -2, -2, -2, 0);
    assert_vector(world.probes[2].position, 5, 2, 5, 0);
    scene_release(&world);
}

static void a_probe_turns_about_its_centre(void **state)
{
    (void)state;
    probe_spec probes[] = {box_probe(0, (dvec3){{0, 0, 4}}, (dvec3){{10, 2, 6}}),
                           box_probe(1, (dvec3){{4.5, 0, 0}}, (dvec3){{5.5, 1, 1}})};
    memcpy(probes[0].rotation, (double[]){0, M_SQRT1_2, 0, M_SQRT1_2}, sizeof probes[0].rotation);
    probes[0].trace_max = (optional_vec3){true, {12, 2, 6}};
    glisk_request request = request_with(NULL, 0);
    request.probes = probes;
    request.probe_count = 2;
    scene world = scene_of(&request);
    assert_int_equal(world.probes[0].depth, 1);
    assert_vector(world.probes[1].centre, 5, 1, 5, 0);
    assert_vector(world.probes[1].rotation.col[0], 0, 0, -1, 1e-6);
    assert_vector(world.probes[1].trace_max, 7, 1, 1, 0);
    scene_release(&world);
}

static void lights_move_with_the_origin(void **state)
{
    (void)state;
    object_spec object = object_at("a", SHAPE_BOX, 1e4, 0, 0);
    light_spec spot = {
        .color = {1, 0.5, 0}, .intensity = 4, .position = {1e4, 2, 0}, .direction = {0, -3, 4}, .outer_angle = 60};
    glisk_request request = request_with(&object, 1);
    request.lights = &spot;
    request.light_count = 1;
    scene world = scene_of(&request);
    assert_vector(world.lights->position, 0, 2, 0, 0);
    assert_vector(world.lights->direction, 0, -0.6, 0.8, 1e-6);
    assert_vector(world.lights->intensity, 4, 2, 0, 0);
    assert_near(world.lights->cos_outer, 0.5, 1e-6);
    scene_release(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primitives_are_solids_of_the_right_volume),
        cmocka_unit_test(primitive_triangles_agree_with_their_normals_and_uvs),
        cmocka_unit_test(boxes_are_tight_about_turned_and_stretched_primitives),
        cmocka_unit_test(equal_meshes_are_shared_and_hidden_objects_left_out),
        cmocka_unit_test(the_origin_ignores_strays_and_dynamic_objects),
        cmocka_unit_test(a_far_off_mesh_keeps_its_detail_and_gets_sound_normals),
        cmocka_unit_test(only_skins_of_solids_are_closed),
        cmocka_unit_test(too_much_is_refused),
        cmocka_unit_test(probes_sort_by_nesting_then_name),
        cmocka_unit_test(a_probe_turns_about_its_centre),
        cmocka_unit_test(lights_move_with_the_origin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
