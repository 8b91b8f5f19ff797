#include <meshoptimizer.h>

#include "model_fixtures.h"

/* The rectangle from (0, 0) to (2, 1), facing +Z, with the colour bytes (255 x / 2, 255 y, 51), from Draco's encoder:
 * once by Edgebreaker, and once in sequence after a metadata block. */
static const char *const DRACO_RECTANGLES[] = {
    "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/AREC/wAAAAAAAQAJAwAAAgECAgMAAQEBAQEADQMBIAEQIwEQAwAUkAiA/wcAAQAAAAD/"
    "DwAAAAAAAAAAAAAAAAAAAAAAQAwBAQEACAMBIAEQDwEQAwAMkACAeQIAAAAAAP8AAAA=",
    "RFJBQ08CAgEAAIAAAQFhAWIAAgQBAAECAAIDAQIACQMAAAICAwABAgEAAQEADQMBIAEQIwEQAwBkkAgA/D8ACAAAAAD/DwAAAAEB"
    "AAgDASABEA8BEAMATJAAgDkSAAAAAAD/AAAAAAAAAAAAAAAAAAAAAAAAQAw=",
};
static const size_t DRACO_SIZES[] = {125, 119};

static void reads_interleaved_and_quantized_attributes(void **state)
{
    (void)state;
    const struct {
        int16_t position[4];
        int8_t normal[4];
        uint16_t uv[2];
        uint8_t color[4];
    } packed[3] = {
        {{-5, 0, 300}, {0, -128, 0}, {65535, 13107}, {255, 51, 0, 102}}, {.position = {7}}, {.position = {0, 9}}};
    draft file = {0};
    add_view(&file, packed, sizeof packed, ", 'byteStride': 20");
#define PART "'bufferView': 0, 'count': 3, "
    add_accessor(&file, PART "'type': 'VEC3', 'componentType': 5122");
    add_accessor(&file, PART "'type': 'VEC3', 'componentType': 5120, 'byteOffset': 8, 'normalized': true");
    add_accessor(&file, PART "'type': 'VEC2', 'componentType': 5123, 'byteOffset': 12, 'normalized': true");
    add_accessor(&file, PART "'type': 'VEC4', 'componentType': 5121, 'byteOffset': 16, 'normalized': true");
    model *read =
        must_read(glb_of(&file, DRAWN("'attributes': {'POSITION': 0, 'NORMAL': 1, 'TEXCOORD_0': 2, 'COLOR_0': 3}")));
    const model_primitive *it = first_primitive(read);
    assert_xyz(it->vertices[0].position.raw, -5, 0, 300);
    assert_xyz(it->vertices[2].position.raw, 0, 9, 0);
    assert_xyz(it->vertices[0].normal.raw, 0, -1, 0);
    assert_about(it->vertices[0].u, 1);
    assert_about(it->vertices[0].v, 0.2);
    assert_xyz(it->extras[0].color + 1, 0.2, 0, 0.4);
    assert_memory_equal(it->extras[0].tangent, (float[4]){0}, sizeof(float[4]));
    assert_true(it->translucent);
    model_destroy(&read);
}

static void applies_sparse_values_over_a_view_or_zeros(void **state)
{
    (void)state;
    draft file = {0};
    add_view(&file, ARRAY(float, TRIANGLE), "");
    add_view(&file, ARRAY(uint16_t, 2), "");
    add_view(&file, ARRAY(float, 0, 0, 4), "");
#define SPARSE                                                                                                         \
    "'type': 'VEC3', 'componentType': 5126, 'count': 3, 'sparse': {'count': 1, 'values': {'bufferView': 2}, "          \
    "'indices': {'bufferView': 1, 'componentType': 5123}}"
    add_accessor(&file, "'bufferView': 0, " SPARSE);
    add_accessor(&file, SPARSE);
    model *read = must_read(glb_of(&file, DRAWN("'attributes': {'POSITION': 0, 'NORMAL': 1}")));
    const model_primitive *it = first_primitive(read);
    assert_xyz(it->vertices[1].position.raw, 1, 0, 0);
    assert_xyz(it->vertices[2].position.raw, 0, 0, 4);
    assert_xyz(it->vertices[1].normal.raw, 0, 0, 0);
    assert_xyz(it->vertices[2].normal.raw, 0, 0, 1);
    assert_null(it->extras);
    model_destroy(&read);
}

static model *read_square(int mode, const uint8_t *indices, size_t count)
{
    draft file = {0};
    char text[200] = "", members[200] = "";
    FLOATS(&file, "VEC3", 3, 9, 9, 9, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    APPEND(text, "'type': 'SCALAR', 'componentType': 5121, 'count': %zu", count);
    add_data(&file, indices, count, text);
    APPEND(members, DRAWN(POSITIONS ", 'indices': 1, 'mode': %d"), mode);
    return must_read(glb_of(&file, members));
}

static void lists_strips_and_fans_face_alike_and_drop_unused_vertices(void **state)
{
    (void)state;
    model *squares[3] = {read_square(4, ARRAY(uint8_t, 1, 2, 3, 1, 3, 4)), read_square(5, ARRAY(uint8_t, 1, 2, 4, 3)),
                         read_square(6, ARRAY(uint8_t, 1, 2, 3, 4))};
    for (size_t i = 0; i < 3; i++) {
        const model_primitive *it = first_primitive(squares[i]);
        assert_true(it->triangle_count == 2 && it->vertex_count == 4);
        assert_xyz(area_of(it, 0).raw, 0, 0, 0.5);
        assert_xyz(area_of(it, 1).raw, 0, 0, 0.5);
        model_destroy(&squares[i]);
    }
}

static void points_and_lines_become_triangles_with_no_area(void **state)
{
    (void)state;
    static const size_t counts[] = {4, 2, 4, 3};
    static const uint32_t ends[][4][2] = {
        {{0, 0}, {1, 1}, {2, 2}, {3, 3}}, {{0, 1}, {2, 3}}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}, {{0, 1}, {1, 2}, {2, 3}}};
    for (int mode = 0; mode < 4; mode++) {
        model *read = read_square(mode, ARRAY(uint8_t, 1, 2, 3, 4));
        const model_primitive *it = first_primitive(read);
        assert_int_equal(it->kind, mode == 0 ? PRIMITIVE_POINTS : PRIMITIVE_LINES);
        assert_int_equal(it->triangle_count, counts[mode]);
        for (size_t i = 0; i < 3 * it->triangle_count; i++)
            assert_int_equal(it->indices[i], ends[mode][i / 3][i % 3 % 2]);
        model_destroy(&read);
    }
}

static void add_packed(draft *file, const uint8_t *bytes, size_t size, const char *form)
{
    char more[300] = "";
    APPEND(more, ", 'extensions': {'EXT_meshopt_compression': {'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu, %s}}",
           file->size, size, form);
    add_view(file, bytes, size, more);
}

static void decompresses_meshopt_views(void **state)
{
    (void)state;
    draft file = {0};
    uint8_t filtered[36], packed[600];
    meshopt_encodeFilterExp(filtered, 3, 12, 16, (float[]){0, 0, 0, 2.5F, 0, 0, 0, 4, 0});
    add_packed(&file, packed, meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 3, 12),
               "'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL', 'count': 3, 'byteStride': 12");
    meshopt_encodeFilterOct(filtered, 3, 8, 16, (float[]){0.6F, 0, -0.8F, 1, 0.6F, 0, -0.8F, 1, 0.6F, 0, -0.8F, 1});
    add_packed(&file, packed, meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 3, 8),
               "'mode': 'ATTRIBUTES', 'filter': 'OCTAHEDRAL', 'count': 3, 'byteStride': 8");
    add_packed(&file, packed, meshopt_encodeIndexBuffer(packed, sizeof packed, (unsigned[]){0, 2, 1}, 3),
               "'mode': 'TRIANGLES', 'count': 3, 'byteStride': 2");
    add_accessor(&file, "'bufferView': 0, 'count': 3, 'type': 'VEC3', 'componentType': 5126");
    add_accessor(&file, "'bufferView': 1, 'count': 3, 'type': 'VEC4', 'componentType': 5122, 'normalized': true");
    add_accessor(&file, "'bufferView': 2, 'count': 3, 'type': 'SCALAR', 'componentType': 5123");
    model *read =
        must_read(glb_of(&file, DRAWN("'attributes': {'POSITION': 0, 'NORMAL': 0, 'TANGENT': 1}, 'indices': 2")));
    assert_xyz(area_of(first_primitive(read), 0).raw, 0, 0, -5);
    assert_xyz(first_primitive(read)->extras[1].tangent, 0.6, 0, -0.8);
    model_destroy(&read);
}

static blob draco_file(size_t which, size_t size)
{
    char members[1000] = "";
    APPEND(members,
           "'buffers': [{'uri': 'data:;base64,%s'}], 'bufferViews': [{'buffer': 0, 'byteLength': %zu}], 'accessors': ["
           "{'count': 4, 'type': 'VEC3', 'componentType': 5126},"
           "{'count': 4, 'type': 'VEC3', 'componentType': 5121, 'normalized': true}]," DRAWN(
               "'attributes': {'POSITION': 0, 'COLOR_0': 1}, 'extensions': {'KHR_draco_mesh_compression': "
               "{'bufferView': 0, 'attributes': {'POSITION': 0, 'COLOR_0': 1}}}"),
           DRACO_RECTANGLES[which], size);
    return gltf_of(members);
}

static void decompresses_draco_meshes(void **state)
{
    (void)state;
    for (size_t which = 0; which < COUNT(DRACO_RECTANGLES); which++) {
        model *read = must_read(draco_file(which, DRACO_SIZES[which]));
        const model_primitive *it = first_primitive(read);
        assert_true(it->triangle_count == 2 && it->vertex_count == 4);
        assert_xyz(area_of(it, 0).raw, 0, 0, 1);
        for (size_t i = 0; i < it->vertex_count; i++)
            assert_xyz(it->extras[i].color, it->vertices[i].position.x / 2, it->vertices[i].position.y, 0.2);
        model_destroy(&read);
        for (size_t size = 0; size < DRACO_SIZES[which]; size++)
            assert_unreadable(draco_file(which, size), GLISK_ERROR_INVALID, "Draco");
    }
}

static void draws_only_the_default_scene_and_counts_instances(void **state)
{
    (void)state;
    draft file = {0};
    FLOATS(&file, "VEC3", 3, TRIANGLE);
    FLOATS(&file, "VEC3", 3, 1, 1, 1, 1, 1, 1, 2, 3, 4);
    model *read = must_read(
        glb_of(&file, MESH(POSITIONS) ", 'scene': 1, 'scenes': [{'nodes': [0]}, {'nodes': [2]}], 'nodes': [{'mesh': 0},"
                                      "{'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': "
                                      "{'TRANSLATION': 0, 'SCALE': 1}}}},"
                                      "{'children': [1], 'scale': [5, 5, 5]}]"));
    assert_true(!read->nodes[0].in_scene && read->nodes[1].in_scene && read->triangle_count == 3);
    model_pose pose;
    assert_true(model_pose_make(read, MODEL_NONE, 0, &pose));
    model_matrix place = model_pose_place(read, &pose, 1, 2);
    assert_xyz(place.origin, 0, 5, 0);
    assert_xyz(place.axes[2], 0, 0, 20);
    model_pose_release(&pose);
    model_destroy(&read);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_interleaved_and_quantized_attributes),
        cmocka_unit_test(applies_sparse_values_over_a_view_or_zeros),
        cmocka_unit_test(lists_strips_and_fans_face_alike_and_drop_unused_vertices),
        cmocka_unit_test(points_and_lines_become_triangles_with_no_area),
        cmocka_unit_test(decompresses_meshopt_views),
        cmocka_unit_test(decompresses_draco_meshes),
        cmocka_unit_test(draws_only_the_default_scene_and_counts_instances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
