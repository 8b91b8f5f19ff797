#include "model_fixtures.h"

#define ANIMATED(path, curve)                                                                                          \
    "'animations': [{'samplers': [{'input': 0, 'output': 1, 'interpolation': '" curve "'}],"                           \
    "'channels': [{'sampler': 0, 'target': {'node': 1, 'path': '" path "'}}]}]"
#define CHAIN "'nodes': [{'translation': [1, 0, 0]}, {'children': [0], 'translation': [0, 0, 5]}, {}], "

/* Where the child at the end of CHAIN is. */
static model_matrix child_at(const model *read, double time)
{
    model_pose pose;
    assert_true(model_pose_make(read, 0, time, &pose));
    assert_true(pose.nodes[0].animated && pose.nodes[1].animated && !pose.nodes[2].animated);
    model_matrix world = pose.nodes[0].world;
    model_pose_release(&pose);
    return world;
}

static void keys_step_blend_hold_and_loop(void **state)
{
    (void)state;
    draft file = {0};
    FLOATS(&file, "SCALAR", 1, 0.1F, 1.1F, 4);
    FLOATS(&file, "VEC3", 3, 0, 2, 0, 0, 6, 0, 0, 6, 0);
    model *read = must_read(glb_of(&file, CHAIN ANIMATED("translation", "LINEAR")));
    assert_about(read->animations[0].duration, 4);
    static const double heights[][2] = {{0, 2}, {0.35, 3}, {2, 6}, {8.35, 3}, {-3.65, 3}};
    for (size_t i = 0; i < COUNT(heights); i++)
        assert_xyz(child_at(read, heights[i][0]).origin, 1, heights[i][1], 0);
    model_destroy(&read);

    read = must_read(glb_of(&file, CHAIN ANIMATED("translation", "STEP")));
    assert_xyz(child_at(read, 1.09).origin, 1, 2, 0);
    assert_xyz(child_at(read, 1.1).origin, 1, 6, 0);
    model_destroy(&read);
}

/* The second key is a quarter turn about Z with its signs turned over, which is the same rotation. */
static void rotations_turn_steadily_the_short_way(void **state)
{
    (void)state;
    draft file = {0};
    FLOATS(&file, "SCALAR", 1, 0, 3);
    add_data(&file, ARRAY(int16_t, 0, 0, 0, 32767, 0, 0, -23170, -23170),
             "'type': 'VEC4', 'count': 2, 'componentType': 5122, 'normalized': true");
    model *read = must_read(glb_of(&file, CHAIN ANIMATED("rotation", "LINEAR")));
    assert_xyz(child_at(read, 1).origin, sqrt(3) / 2, 0.5, 5);
    model_destroy(&read);
}

/* A Hermite curve with the values and slopes of t^3 + t is that polynomial. */
static void cubic_keys_follow_their_tangents(void **state)
{
    (void)state;
    draft file = {0};
    FLOATS(&file, "SCALAR", 1, 0, 2);
    FLOATS(&file, "VEC3", 3, 0, 99, 0, 0, 0, 0, 0, 1, 0, 0, 13, 0, 0, 10, 0, 0, 99, 0);
    model *read = must_read(glb_of(&file, CHAIN ANIMATED("translation", "CUBICSPLINE")));
    assert_xyz(child_at(read, 0.5).origin, 1, 0.625, 0);
    model_destroy(&read);
}

static vertex deformed_corner(const model *read, uint32_t animation, double time, size_t corner)
{
    model_pose pose;
    assert_true(model_pose_make(read, animation, time, &pose));
    assert_true(pose.nodes[1].deformed);
    vertex vertices[3];
    model_deform(read, &pose, 1, first_primitive(read), vertices, NULL);
    model_matrix place = model_pose_place(read, &pose, 1, 0);
    model_pose_release(&pose);
    vertex out = vertices[corner];
    for (int i = 0; i < 3; i++) {
        out.position.raw[i] = (float)place.origin[i];
        for (int axis = 0; axis < 3; axis++)
            out.position.raw[i] += (float)place.axes[axis][i] * vertices[corner].position.raw[axis];
    }
    return out;
}

static void morph_weights_come_from_the_animation_the_node_or_the_mesh(void **state)
{
    (void)state;
    draft file = {0};
    FLOATS(&file, "SCALAR", 1, 0, 1);
    FLOATS(&file, "SCALAR", 1, 0, 0, 1, 0.5F);
    FLOATS(&file, "VEC3", 3, TRIANGLE);
    FLOATS(&file, "VEC3", 3, 0, 0, 0, 0, 0, 8, 0, 0, 0);
#define MORPHED(node)                                                                                                  \
    "'nodes': [{}, {'mesh': 0" node                                                                                    \
    "}], 'meshes': [{'weights': [1, 0], 'primitives': [{'attributes': {'POSITION': 2},"                                \
    "'targets': [{'POSITION': 2}, {'POSITION': 3}]}]}], " ANIMATED("weights", "LINEAR")
    model *read = must_read(glb_of(&file, MORPHED("")));
    assert_xyz(deformed_corner(read, MODEL_NONE, 0, 1).position.raw, 2, 0, 0);
    assert_xyz(deformed_corner(read, 0, 0.5, 1).position.raw, 1.5, 0, 2);
    model_destroy(&read);
    read = must_read(glb_of(&file, MORPHED(", 'weights': [0, 1]")));
    assert_xyz(deformed_corner(read, MODEL_NONE, 0, 1).position.raw, 1, 0, 8);
    model_destroy(&read);
}

/* Both joints were bound at (1, 0, 0). Now the first is mirrored and 3 higher, and the second is turned about X. */
static void a_skin_follows_its_joints_and_not_its_node(void **state)
{
    (void)state;
    draft file = {0};
    FLOATS(&file, "VEC3", 3, TRIANGLE);
    FLOATS(&file, "VEC3", 3, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    add_data(&file, ARRAY(uint8_t, 0, 200, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0),
             "'type': 'VEC4', 'count': 3, 'componentType': 5121");
    FLOATS(&file, "VEC4", 4, 1, 0, 0, 0, 0.25F, 0.25F, 0, 0, 1, 0, 0, 0);
#define UNBIND 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1
    FLOATS(&file, "MAT4", 16, UNBIND, UNBIND);
    model *read = must_read(glb_of(
        &file,
        "'nodes': [{'translation': [1, 3, 0], 'scale': [-1, 1, 1]}, {'mesh': 0, 'skin': 0, 'translation': [50, 0, 0]},"
        "{'translation': [1, 0, 0], 'rotation': [0.7071068, 0, 0, 0.7071068]}],"
        "'skins': [{'joints': [0, 2], 'inverseBindMatrices': 4}], " MESH(
            "'attributes': {'POSITION': 0, 'NORMAL': 1, 'JOINTS_0': 2, 'WEIGHTS_0': 3}")));
    assert_xyz(deformed_corner(read, MODEL_NONE, 0, 0).position.raw, 2, 3, 0);
    assert_xyz(deformed_corner(read, MODEL_NONE, 0, 1).position.raw, 1, 1.5, 0);
    assert_xyz(deformed_corner(read, MODEL_NONE, 0, 2).position.raw, 0, 0, 1);
    assert_xyz(deformed_corner(read, MODEL_NONE, 0, 2).normal.raw, 0, -1, 0);
    model_destroy(&read);
}

static void a_tree_may_be_as_deep_as_it_has_nodes(void **state)
{
    (void)state;
    enum { DEPTH = 50000 };
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    (void)fputs("'nodes': [{'matrix': [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 0, 0, 7, 1]}", stream);
    for (int i = 0; i < DEPTH; i++)
        (void)fprintf(stream, ", {'children': [%d], 'translation': [0.001, 0, 0]}", i);
    (void)fputs("]", stream);
    assert_int_equal(fclose(stream), 0);
    model *read = must_read(gltf_of(text));
    model_pose pose;
    assert_true(model_pose_make(read, MODEL_NONE, 0, &pose));
    assert_xyz(pose.nodes[0].world.origin, 50, 0, 7);
    assert_xyz(pose.nodes[0].world.axes[0], 0, 2, 0);
    model_pose_release(&pose);
    model_destroy(&read);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_step_blend_hold_and_loop),
        cmocka_unit_test(rotations_turn_steadily_the_short_way),
        cmocka_unit_test(cubic_keys_follow_their_tangents),
        cmocka_unit_test(morph_weights_come_from_the_animation_the_node_or_the_mesh),
        cmocka_unit_test(a_skin_follows_its_joints_and_not_its_node),
        cmocka_unit_test(a_tree_may_be_as_deep_as_it_has_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
