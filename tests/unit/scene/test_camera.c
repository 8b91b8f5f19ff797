#include "scene_fixtures.h"

#include "scene/camera.h"

typedef struct {
    camera eye;
    double view[16], projection[16];
} shot;

static shot shot_of(const glisk_request *request)
{
    scene world = scene_of(request);
    glisk_error error;
    shot taken;
    assert_true(camera_place(request, &world, &taken.eye, &error));
    camera_matrices(&taken.eye, &world, taken.view, taken.projection);
    scene_release(&world);
    return taken;
}

/* A world-space point in normalised device coordinates. */
static vec3s project(const shot *taken, dvec3 point)
{
    double world[4] = {point.x, point.y, point.z, 1}, view[4] = {0}, clip[4] = {0};
    for (int i = 0; i < 16; i++)
        view[i % 4] += taken->view[i] * world[i / 4];
    for (int i = 0; i < 16; i++)
        clip[i % 4] += taken->projection[i] * view[i / 4];
    return dvec3_narrow(dvec3_scale(dvec3_load(clip), 1 / clip[3]));
}

/* The greatest magnitude of each device coordinate over a ball's surface. */
static vec3s ball_extent(const shot *taken, const object_spec *ball)
{
    vec3s extent = {{0}};
    for (int azimuth = 0; azimuth < 360; azimuth += 3) {
        for (int elevation = -90; elevation <= 90; elevation += 3) {
            dvec3 offset = dvec3_scale(dvec3_from_angles(azimuth, elevation), ball->radius);
            vec3s at = project(taken, dvec3_add(dvec3_load(ball->position), offset));
            extent = glms_vec3_maxv(extent, (vec3s){{fabsf(at.x), fabsf(at.y), fabsf(at.z)}});
        }
    }
    return extent;
}

static void a_framed_ball_touches_the_nearer_edges_at_any_scale(void **state)
{
    (void)state;
    for (int i = 0; i < 6; i++) {
        object_spec ball = object_at("a", SHAPE_SPHERE, 1e4, 2, 3);
        ball.radius = pow(1000, i % 3 - 1);
        glisk_request request = request_with(&ball, 1);
        request.output.width = i < 3 ? 400 : 25;
        request.camera.azimuth = 30;
        request.camera.elevation = 20;
        shot taken = shot_of(&request);
        vec3s extent = ball_extent(&taken, &ball);
        assert_near(extent.x, i < 3 ? 0.25 : 1, 0.002);
        assert_near(extent.y, i < 3 ? 1 : 0.25, 0.002);
        assert_true(extent.z < 1);
    }
}

static void an_orthographic_camera_keeps_its_height_and_clips_nothing(void **state)
{
    (void)state;
    object_spec ball = object_at("a", SHAPE_SPHERE, 1, 2, 3);
    glisk_request request = request_with(&ball, 1);
    request.output.width = 200;
    request.camera.orthographic_height = (optional_number){true, 4};
    shot taken = shot_of(&request);
    vec3s extent = ball_extent(&taken, &ball);
    assert_near(extent.x, 0.25, 0.002);
    assert_near(extent.y, 0.5, 0.002);
    assert_true(extent.z < 1 && taken.eye.near >= 0);
}

static void azimuth_turns_from_z_toward_x_even_in_an_empty_scene(void **state)
{
    (void)state;
    glisk_request request = request_with(NULL, 0);
    assert_vector(shot_of(&request).eye.forward, 0, 0, -1, 1e-6);
    request.camera.azimuth = 90;
    camera eye = shot_of(&request).eye;
    assert_vector(eye.forward, -1, 0, 0, 1e-6);
    assert_vector(eye.right, 0, 0, -1, 1e-6);
    assert_true(eye.near > 0 && eye.far > eye.near);
}

static void straight_down_has_minus_z_up(void **state)
{
    (void)state;
    object_spec ground = object_at("a", SHAPE_PLANE, 0, 0, 0);
    glisk_request request = request_with(&ground, 1);
    request.camera.elevation = 90;
    assert_vector(shot_of(&request).eye.up, 0, 0, -1, 1e-6);
    request.camera.position = (optional_vec3){true, {0, 5, 0}};
    camera eye = shot_of(&request).eye;
    assert_vector(eye.up, 0, 0, -1, 1e-6);
    assert_vector(eye.right, 1, 0, 0, 1e-6);
    assert_true(eye.near < 5 && eye.far > 5);
}

static void frame_chooses_what_it_looks_at(void **state)
{
    (void)state;
    object_spec objects[] = {object_at("a", SHAPE_BOX, -3, 0, 0), object_at("b", SHAPE_BOX, 3, 0, 0)};
    glisk_request request = request_with(objects, 2);
    request.camera.position = (optional_vec3){true, {0, 0, 4}};
    assert_vector(shot_of(&request).eye.forward, 0, 0, -1, 1e-6);
    request.camera.frame = (name_list){(const char *[]){"b"}, 1};
    assert_vector(shot_of(&request).eye.forward, 0.6, 0, -0.8, 1e-6);
}

static void a_floor_and_a_room_are_not_clipped(void **state)
{
    (void)state;
    object_spec object = object_at("a", SHAPE_PLANE, 0, 0, 0);
    object.size[0] = object.size[1] = object.size[2] = 2000;
    glisk_request request = request_with(&object, 1);
    request.camera.fov = 90;
    request.camera.position = (optional_vec3){true, {0, 0.01, 0}};
    request.camera.target = (optional_vec3){true, {0, 0.01, -1}};
    camera eye = shot_of(&request).eye;
    /* The picture's lower edge meets the floor at a depth equal to the camera's height. */
    assert_true(eye.near < 0.01 && eye.near > 0.005 && eye.far > 1000);
    object.shape = SHAPE_BOX;
    eye = shot_of(&request).eye;
    assert_true(eye.near > 0 && eye.near <= 1e-5 * eye.far && eye.far > 1000);
}

static void bad_cameras_name_the_place(void **state)
{
    (void)state;
    glisk_request request = request_with(NULL, 0);
    scene world = scene_of(&request);
    glisk_error error;
    camera eye;
    request.camera.position.given = request.camera.target.given = true;
    assert_false(camera_place(&request, &world, &eye, &error));
    assert_string_equal(error.pointer, "/scene/camera/target");
    request.camera.frame = (name_list){(const char *[]){"absent"}, 1};
    assert_false(camera_place(&request, &world, &eye, &error));
    assert_string_equal(error.pointer, "/scene/camera/frame/0");
    scene_release(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_framed_ball_touches_the_nearer_edges_at_any_scale),
        cmocka_unit_test(an_orthographic_camera_keeps_its_height_and_clips_nothing),
        cmocka_unit_test(azimuth_turns_from_z_toward_x_even_in_an_empty_scene),
        cmocka_unit_test(straight_down_has_minus_z_up),
        cmocka_unit_test(frame_chooses_what_it_looks_at),
        cmocka_unit_test(a_floor_and_a_room_are_not_clipped),
        cmocka_unit_test(bad_cameras_name_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
