/* Files that are wrong, cut short, or ask for too much. */
#include <ctype.h>

#include "model_fixtures.h"

#define VEC3S(count) "'type': 'VEC3', 'componentType': 5126, 'count': " #count
#define MOVED(input, output)                                                                                           \
    "'nodes': [{}], 'animations': [{'samplers': [{'input': " #input ", 'output': " #output "}],"                       \
    "'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'scale'}}]}]"

/* Accessor 0 is a triangle, 1 the falling times 2 and 1, 2 the indices 0, 1 and 3, and 3 is as given. */
static blob with_accessor(const char *accessor, const char *members)
{
    draft file = {0};
    FLOATS(&file, "VEC3", 3, TRIANGLE);
    FLOATS(&file, "SCALAR", 1, 2, 1);
    add_data(&file, ARRAY(uint8_t, 0, 1, 3), "'type': 'SCALAR', 'componentType': 5121, 'count': 3");
    add_view(&file, ARRAY(float, 0, 0, 0, 1, 0, 0, 0, NAN, 0), "");
    add_view(
        &file, "", 0,
        ", 'extensions': {'EXT_meshopt_compression': {'buffer': 0, 'byteLength': 8, 'count': 3, 'byteStride': 7}}");
    add_accessor(&file, accessor);
    return glb_of(&file, members);
}

static void names_the_place_and_the_cause(void **state)
{
    (void)state;
#define THIRD DRAWN("'attributes': {'POSITION': 3}")
    static const char *const cases[][3] = {
        {"", "'nodes': [{'children': [0]}]", "/nodes/0/children/0: node 0 is its own child"},
        {"", "'nodes': [{'children': [1]}, {'children': [2]}, {'children': [0]}]", "cycle"},
        {"", "'nodes': [{'children': [2]}, {'children': [2]}, {}]", "node 2 is already a child of node 0"},
        {"", "'nodes': [{'mesh': 1}], 'meshes': [{}]", "/nodes/0/mesh: the index 1 is out of range"},
        {"", "'nodes': [{'mesh': -1}]", "expected an index"},
        {"", "'nodes': [{'scale': [1, 2]}]", "/nodes/0/scale: expected 3 numbers"},
        {"", "'nodes': {}", "/nodes: expected an array"},
        {"", "'materials': [{'alphaMode': 'ADD'}]", "unknown alphaMode \"ADD\""},
        {"", DRAWN(POSITIONS ", 'indices': 2"), "the vertex index 3 is out of range"},
        {"", DRAWN(POSITIONS ", 'indices': 1"), "indices must be unsigned integers"},
        {"", DRAWN("'attributes': {'POSITION': 1}"), "\"POSITION\" needs an accessor of 3 numbers"},
        {"", MOVED(1, 0), "the time of key 1"},
        {"", MOVED(2, 1), "its 3 keys need 9 numbers"},
        {VEC3S(2), DRAWN("'attributes': {'POSITION': 0, 'NORMAL': 3}"), "NORMAL has 2 elements for 3 vertices"},
        {VEC3S(4000000000) ", 'bufferView': 0", THIRD, "/accessors/3: its 4000000000 elements end at byte"},
        {VEC3S(3) ", 'bufferView': 0, 'byteOffset': 4", THIRD, "past the 36 bytes of the buffer view"},
        {VEC3S(3) ", 'bufferView': 3", THIRD, "a position is NaN"},
        {VEC3S(3) ", 'bufferView': 4", THIRD, "do not go together"},
        {VEC3S(3) ", 'sparse': {'count': 3, 'indices': {'bufferView': 2, 'componentType': 5121}, 'values': "
                  "{'bufferView': 0}}",
         THIRD, "/sparse/indices: the index 3 is out of range"},
        {"'type': 'VEC4', 'componentType': 5121, 'count': 3, 'bufferView': 0, 'byteOffset': 4",
         "'nodes': [{'mesh': 0, 'skin': 0}], 'skins': [{'joints': []}], " MESH(
             "'attributes': {'POSITION': 0, 'JOINTS_0': 3, 'WEIGHTS_0': 3}"),
         "uses joint 128, but its skin has only 0"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_unreadable(with_accessor(cases[i][0], cases[i][1]), GLISK_ERROR_INVALID, cases[i][2]);
}

static void says_what_a_file_is_instead(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"OFF\n3 1 0\n", "not glTF, OBJ, PLY, STL or a zip"},
        {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
        {"{'scene': {}}", "not glTF"},
        {"{'asset': {'version': '1.0'}}", "it is glTF 1.0"},
        {"{'asset': {'version': '2.1', 'minVersion': '2.1'}}", "it needs glTF 2.1"},
        {"{'asset': {'version': '2.0'},\n", "line 2"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_unreadable((blob){(uint8_t *)double_quoted(cases[i][0]), strlen(cases[i][0])}, GLISK_ERROR_INVALID,
                          cases[i][1]);
}

/* `before`, then `item` many times with commas between, and then `after`. */
static blob with_many(const char *accessor, const char *before, const char *item, int count, const char *after)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (int i = 0; i < count; i++)
        (void)fprintf(stream, "%s%s%s", i == 0 ? before : ",", item, i + 1 == count ? after : "");
    assert_int_equal(fclose(stream), 0);
    blob file = with_accessor(accessor, text);
    free(text);
    return file;
}

static void a_small_file_cannot_ask_for_much(void **state)
{
    (void)state;
#define INSTANCED "{'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'SCALE': 3}}}}"
    assert_unreadable(with_accessor(VEC3S(4000000000), THIRD), GLISK_ERROR_TOO_LARGE, "unpacks to more than");
    assert_unreadable(with_accessor(VEC3S(30000), "'nodes': [" INSTANCED "], " MESH("'attributes': {'POSITION': 3}")),
                      GLISK_ERROR_TOO_LARGE, "the limit triangles");
    assert_unreadable(with_many(VEC3S(30000), "'nodes': [" INSTANCED "], 'meshes': [{'primitives': [",
                                "{" POSITIONS "}", 1000, "]}]"),
                      GLISK_ERROR_TOO_LARGE, "unpacks to more than");
    assert_unreadable(with_many(VEC3S(30000), MESH("'attributes': {'POSITION': 3}, 'targets': [{}]") ", 'nodes': [",
                                "{'mesh': 0}", 1000, "]"),
                      GLISK_ERROR_TOO_LARGE, "unpacks to more than");
    assert_unreadable(
        gltf_of("'buffers': [{'uri': 'data:,DRACO%02%02%01%00%00%00%FF%FF%FF%7F%03'}], 'accessors': [{" VEC3S(
            3) "}],"
               "'bufferViews': [{'buffer': 0, 'byteLength': 16}], " DRAWN(
                   POSITIONS ", 'extensions': {'KHR_draco_mesh_compression': {'bufferView': 0}}")),
        GLISK_ERROR_TOO_LARGE, "unpacks to more than");
}

/* Has something of most kinds, so that damage reaches most of the reader. */
static blob rich_file(void)
{
    draft file = {0};
    FLOATS(&file, "VEC3", 3, TRIANGLE);
    FLOATS(&file, "SCALAR", 1, 0, 1, 2);
    FLOATS(&file, "VEC4", 4, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);
    add_data(&file, ARRAY(uint8_t, 0, 1, 2), "'type': 'SCALAR', 'componentType': 5121, 'count': 3");
    add_accessor(&file, VEC3S(3) ", 'sparse': {'count': 2, 'indices': {'bufferView': 3, 'componentType': 5121}, "
                                 "'values': {'bufferView': 0}}");
    add_accessor(&file, "'bufferView': 2, 'type': 'VEC2', 'componentType': 5122, 'count': 3, 'byteOffset': 2");
    return glb_of(
        &file,
        "'scenes': [{'nodes': [0]}], 'nodes': [{'children': [1, 2]}, {'mesh': 0, 'skin': 0, 'weights': [1]},"
        "{'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'SCALE': 0, 'ROTATION': 2}}}}],"
        "'skins': [{'joints': [0, 2]}], 'images': [{'bufferView': 1}], 'textures': [{'source': 0}],"
        "'materials': [{'normalTexture': {'index': 0, 'texCoord': 1}}],"
        "'animations': [{'samplers': [{'input': 1, 'output': 2}, {'input': 1, 'output': 1}], 'channels': ["
        "{'sampler': 0, 'target': {'node': 2, 'path': 'rotation'}}, {'sampler': 1, 'target': {'node': 1, 'path': "
        "'weights'}}]}], " MESH(
            "'attributes': {'POSITION': 0, 'NORMAL': 4, 'TANGENT': 2, 'TEXCOORD_1': 5, 'JOINTS_0': 2, 'WEIGHTS_0': 2},"
            "'indices': 3, 'material': 0, 'mode': 4, 'targets': [{'POSITION': 4, 'NORMAL': 0}]"));
}

static void use_primitive(const model *read, const model_pose *pose, uint32_t node, const model_primitive *primitive)
{
    assert_true(primitive->material < read->material_count);
    for (size_t i = 0; i < 3 * primitive->triangle_count; i++)
        assert_true(primitive->indices[i] < primitive->vertex_count && isfinite(corner_of(primitive, i)->position.x));
    vertex *vertices = calloc(primitive->vertex_count + 1, sizeof *vertices);
    vertex_extra *extras = calloc(primitive->vertex_count + 1, sizeof *extras);
    model_deform(read, pose, node, primitive, vertices, extras);
    free(vertices);
    free(extras);
}

static void use_model(const model *read)
{
    model_pose pose;
    assert_true(model_pose_make(read, read->animation_count ? 0 : MODEL_NONE, 0.7, &pose));
    for (uint32_t i = 0; i < read->node_count; i++) {
        const model_node *node = &read->nodes[i];
        for (size_t k = 0; node->in_scene && node->mesh != MODEL_NONE && k < read->meshes[node->mesh].primitive_count;
             k++)
            use_primitive(read, &pose, i, &read->meshes[node->mesh].primitives[k]);
    }
    model_pose_release(&pose);
}

static void refuses_every_truncation(void **state)
{
    (void)state;
    blob file = rich_file();
    glisk_error error;
    for (uint32_t size = 4; size < file.size; size++) {
        assert_null(try_read(file.bytes, size, &error));
        assert_non_null(strstr(error.detail, "truncated"));
    }
    /* Again, with a header that agrees. */
    for (uint32_t size = 12; size < file.size; size++) {
        memcpy(file.bytes + 8, &size, sizeof size);
        assert_null(try_read(file.bytes, size, &error));
        assert_int_equal(error.code, GLISK_ERROR_INVALID);
    }
    free(file.bytes);
}

/* Digits become other digits, which keeps the JSON whole and makes its indices and counts wrong. */
static void damage(blob file, unsigned *seed)
{
    size_t at = (size_t)rand_r(seed) % file.size;
    bool anything = rand_r(seed) % 4 == 0;
    while (!anything && at + 1 < file.size && !isdigit(file.bytes[at]))
        at++;
    file.bytes[at] = (uint8_t)(anything ? rand_r(seed) : '0' + rand_r(seed) % 10);
}

static void survives_seeded_damage(void **state)
{
    (void)state;
    enum { ROUNDS = 4000 };
    int usable = 0;
    for (unsigned round = 0, seed = 4; round < ROUNDS; round++) {
        blob file = rich_file();
        for (unsigned i = 0; i < round % 4; i++)
            damage(file, &seed);
        glisk_error error;
        model *read = try_read(file.bytes, file.size, &error);
        if (read)
            use_model(read);
        else
            assert_true(round % 4 != 0 && strstr(error.detail, "it.glb"));
        usable += read && round % 4 != 0;
        model_destroy(&read);
        free(file.bytes);
    }
    assert_in_range(usable, ROUNDS / 100, ROUNDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_the_place_and_the_cause),    cmocka_unit_test(says_what_a_file_is_instead),
        cmocka_unit_test(a_small_file_cannot_ask_for_much), cmocka_unit_test(refuses_every_truncation),
        cmocka_unit_test(survives_seeded_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
