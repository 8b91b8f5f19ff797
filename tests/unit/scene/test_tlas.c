#include "scene_fixtures.h"

#include "base/random.h"
#include "scene/accel/tlas.h"

/* By way of the triangle's plane and its three edges, in the scene's coordinates, unlike the code under test. */
static double distance_to_triangle(const scene *world, const instance *placed, size_t triangle, tlas_ray ray)
{
    const mesh *shape = &world->meshes[placed->mesh];
    dvec3 corners[3];
    for (int i = 0; i < 3; i++) {
        vec3s local = shape->vertices[shape->indices[3 * triangle + i]].position;
        corners[i] = dvec3_widen(glms_mat4_mulv3(placed->transform, local, 1));
    }
    dvec3 normal = dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]));
    double distance = dvec3_dot(dvec3_sub(corners[0], ray.origin), normal) / dvec3_dot(ray.direction, normal);
    dvec3 point = dvec3_add(ray.origin, dvec3_scale(ray.direction, distance));
    for (int i = 0; i < 3; i++) {
        dvec3 edge = dvec3_sub(corners[(i + 1) % 3], corners[i]);
        if (dvec3_dot(dvec3_cross(edge, dvec3_sub(point, corners[i])), normal) < 0)
            return INFINITY;
    }
    return distance > 0 && distance < ray.t_max ? distance : INFINITY;
}

static double brute_force(const scene *world, tlas_ray ray)
{
    double nearest = INFINITY;
    for (const instance *placed = world->instances; placed < world->instances + world->instance_count; placed++) {
        for (size_t i = 0; i < world->meshes[placed->mesh].triangle_count; i++)
            nearest = fmin(nearest, distance_to_triangle(world, placed, i, ray));
    }
    return nearest;
}

static object_spec random_object(shape_kind shape, uint64_t *rng)
{
    dvec3 at = dvec3_scale(random_direction(rng), 3 * random_unit(rng)), axis = random_direction(rng);
    object_spec object = object_at("a", shape, at.x, at.y, at.z);
    double angle = M_PI * random_unit(rng);
    for (int i = 0; i < 3; i++) {
        object.rotation[i] = axis.raw[i] * sin(angle);
        object.scale[i] = (0.3 + random_unit(rng)) * (random_unit(rng) < 0.3 ? -1 : 1);
    }
    object.rotation[3] = cos(angle);
    return object;
}

static void rays_agree_with_brute_force(void **state)
{
    (void)state;
    enum { COUNT = 15, RAYS = 300 };
    uint64_t rng = 1;
    object_spec objects[COUNT];
    for (int i = 0; i < COUNT; i++)
        objects[i] = random_object(SHAPE_PLANE + i % 5, &rng);
    glisk_request request = request_with(objects, COUNT);
    scene world = scene_of(&request);
    tlas tree;
    assert_true(tlas_build(&world, 0, 0, &tree));
    int hits = 0;
    for (int i = 0; i < RAYS; i++) {
        tlas_ray ray = {dvec3_scale(random_direction(&rng), 2), random_direction(&rng), i % 2 ? INFINITY : 2};
        if (i % 5 == 0)
            ray.direction = (dvec3){{i % 3 == 0, -(i % 3 == 1), i % 3 == 2}};
        double wanted = brute_force(&world, ray);
        tlas_hit hit;
        assert_int_equal(tlas_any_hit(&tree, ray), wanted < INFINITY);
        assert_int_equal(tlas_closest_hit(&tree, ray, &hit), wanted < INFINITY);
        if (wanted == INFINITY)
            continue;
        hits++;
        assert_near(hit.distance, wanted, 1e-4);
        assert_near(distance_to_triangle(&world, tree.members[hit.member].placed, hit.triangle, ray), wanted, 1e-4);
    }
    assert_in_range(hits, RAYS / 5, RAYS * 4 / 5);
    tlas_release(&tree);
    scene_release(&world);
}

static void no_ray_slips_out_of_a_ball_at_a_vertex(void **state)
{
    (void)state;
    object_spec ball = object_at("a", SHAPE_SPHERE, 0, 0, 0);
    glisk_request request = request_with(&ball, 1);
    scene world = scene_of(&request);
    tlas tree;
    assert_true(tlas_build(&world, 0, 0, &tree));
    for (size_t i = 0; i < world.meshes->vertex_count; i++)
        assert_true(tlas_any_hit(&tree, (tlas_ray){{{0}}, dvec3_widen(world.meshes->vertices[i].position), 1.01}));
    tlas_release(&tree);
    scene_release(&world);
}

static void mirrored_solids_keep_their_inside(void **state)
{
    (void)state;
    for (int side = -1; side <= 1; side += 2) {
        object_spec box = object_at("a", SHAPE_BOX, 0, 0, 0);
        box.scale[0] = side;
        glisk_request request = request_with(&box, 1);
        scene world = scene_of(&request);
        tlas tree;
        assert_true(tlas_build(&world, 0, 0, &tree));
        dvec3 way = {{1, 0.02, 0.05}}, corners[3];
        assert_int_equal(tlas_winding(tree.members, (tlas_ray){{{0}}, way, INFINITY}), 1);
        assert_int_equal(tlas_winding(tree.members, (tlas_ray){{{-2, 0, 0}}, way, INFINITY}), 0);
        dvec3 normal = tlas_triangle(tree.members, 0, corners);
        assert_near(dvec3_dot(normal, corners[0]), 0.5, 1e-6);
        tlas_release(&tree);
        scene_release(&world);
    }
}

static void instances_are_chosen_by_their_flags(void **state)
{
    (void)state;
    object_spec box = object_at("a", SHAPE_BOX, 0, 0, 0);
    box.dynamic = true;
    glisk_request request = request_with(&box, 1);
    scene world = scene_of(&request);
    const unsigned cases[][3] = {{INSTANCE_DYNAMIC, 0, 1}, {0, INSTANCE_DYNAMIC, 0}, {INSTANCE_IN_REFLECTIONS, 0, 0}};
    for (int i = 0; i < 3; i++) {
        tlas tree;
        assert_true(tlas_build(&world, cases[i][0], cases[i][1], &tree));
        assert_int_equal(tlas_any_hit(&tree, (tlas_ray){{{0}}, {{0, 1, 0}}, INFINITY}), cases[i][2]);
        tlas_release(&tree);
    }
    scene_release(&world);
}

static bounds listed_box(const void *boxes, size_t index)
{
    return ((const bounds *)boxes)[index];
}

/* Equal boxes cannot be split by place, and ever larger ones make the most lopsided tree. */
static void a_walk_meets_every_box_of_an_awkward_set_once(void **state)
{
    (void)state;
    enum { COUNT = 2000 };
    static bounds boxes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        float side = i < 240 ? ldexpf(1, i - 120) : 1;
        boxes[i] = (bounds){{{0, 0, 0}}, {{side, side, side}}};
    }
    bvh tree;
    assert_true(bvh_build(listed_box, boxes, COUNT, 1, &tree));
    int visits[COUNT] = {0};
    bvh_traversal walk;
    bvh_traversal_begin(&walk, &tree, (dvec3){{0}}, (dvec3){{1, 1, 1}});
    for (const bvh_node *leaf; (leaf = bvh_traversal_next(&walk, INFINITY));)
        visits[tree.items[leaf->first]]++;
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(visits[i], 1);
    bvh_release(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_agree_with_brute_force),
        cmocka_unit_test(no_ray_slips_out_of_a_ball_at_a_vertex),
        cmocka_unit_test(mirrored_solids_keep_their_inside),
        cmocka_unit_test(instances_are_chosen_by_their_flags),
        cmocka_unit_test(a_walk_meets_every_box_of_an_awkward_set_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
