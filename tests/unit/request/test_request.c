#include <cJSON.h>

#include "request_fixtures.h"

#define OBJECT(fields) "{'scene': {'objects': {'a': {" fields "}}}}"
#define TRIANGLE(fields) OBJECT("'shape': 'mesh', 'positions': [0,0,0, 1,0,0, 0,1,0], " fields)
#define LIGHT(fields) "{'scene': {'lights': {'a': {" fields "}}}}"
#define PROBE(fields) "{'scene': {'probes': {'a': {" fields "}}}}"
#define MATERIAL(fields) "{'scene': {'materials': {'a': {" fields "}}}}"
#define CAMERA(fields) "{'scene': {'camera': {" fields "}}}"
#define SHADING(fields) "{'shading_environment': {" fields "}}"
#define OUTPUT(fields) "{'output': {" fields "}}"

static void fills_in_defaults(void **state)
{
    (void)state;
    glisk_request *request = must_parse(OBJECT("'shape': 'torus'"));
    const object_spec *object = request->objects;
    assert_true(object->radius == 0.5 && object->tube_radius == 0.15 && object->rotation[3] == 1);
    assert_true(object->visible && object->casts_shadow && object->receives_ssr && !object->dynamic);
    assert_true(object->material->roughness == 1 && object->material->base_color[0] == 1);
    assert_true(request->camera.fov == 45 && request->camera.up[1] == 1 && !request->camera.position.given);
    assert_true(request->ssr.enabled && request->ssr.thickness.kind == THICKNESS_AUTO);
    assert_true(request->tonemap == TONEMAP_NEUTRAL && request->global.intensity == 1);
    assert_true(request->output.width == 1280 && request->output.height == 720 && request->output.cache);
    assert_true(request->output.image_count == 1 && request->output.images[0] == GLISK_IMAGE_COLOR);
    glisk_request_destroy(&request);
    assert_null(request);
}

static void reads_each_form_of_value(void **state)
{
    (void)state;
    glisk_request *request = must_parse(
        "{'$schema': 'x', 'scene': {'objects': {'z': {'shape': 'plane', 'size': [2, 3], 'material': 'm', 'scale': -2},"
        " 'b': {'shape': 'box', 'rotation': [90, 90, 0]}}, 'materials': {'m': {'base_color': '#FF8000'}},"
        " 'lights': {'s': {'type': 'spot', 'direction': [0, 3e-300, 4e-300]}}},"
        " 'shading_environment': {'background': [1, 2, 3], 'ssr': {'thickness': 0.25}, 'global': {'map': 'a b.hdr'}},"
        " 'output': {'seed': 4294967295, 'width': 1e2, 'images': ['depth', 'color'], 'format': {'depth': 'exr'}}}");
    const object_spec *box = &request->objects[0], *plane = &request->objects[1];
    assert_string_equal(box->name, "b");
    assert_memory_equal(plane->size, ((double[]){2, 1, 3}), sizeof plane->size);
    assert_true(plane->scale[2] == -2 && plane->material == request->materials);
    assert_float_equal(plane->material->base_color[1], 0.21586, 1e-5);
    assert_true(plane->material->base_color[0] == 1 && plane->material->base_color[3] == 1);
    /* X then Y takes x to -z, y to x and z to -y: a third of a turn about (1, 1, -1). */
    for (size_t i = 0; i < 4; i++)
        assert_float_equal(box->rotation[i], (i == 2 ? -0.5 : 0.5), 1e-6);
    assert_float_equal(request->lights[0].direction[2], 0.8, 1e-6);
    assert_true(request->background.kind == BACKGROUND_COLOR && request->background.color[2] == 3);
    assert_true(request->ssr.thickness.kind == THICKNESS_METRES && request->ssr.thickness.metres == 0.25);
    assert_string_equal(request->global.map.pointer, "/shading_environment/global/map");
    const output_spec *output = &request->output;
    assert_true(output->seed == UINT32_MAX && output->width == 100 && output->images[0] == GLISK_IMAGE_DEPTH);
    assert_int_equal(output->formats[GLISK_IMAGE_DEPTH], GLISK_FORMAT_EXR);
    assert_int_equal(output->formats[GLISK_IMAGE_COLOR], GLISK_FORMAT_PNG);
    glisk_request_destroy(&request);
}

static const char *const invalid[][3] = {
    {"[]", "", "must be an object"},
    {"{'Scene': {}}", "/Scene", "did you mean \"scene\""},
    {MATERIAL("'roughnes': 1"), "/scene/materials/a/roughnes", "did you mean \"roughness\""},
    {MATERIAL("'color': 1"), "/scene/materials/a/color", "did you mean \"base_color\""},
    {MATERIAL("'metalness': 1"), "/scene/materials/a/metalness", "did you mean \"metallic\""},
    {MATERIAL("'roughness': '0.5'"), "/scene/materials/a/roughness", "from 0 to 1; found the string \"0.5\""},
    {MATERIAL("'base_color': [1, 255, 0]"), "/scene/materials/a/base_color/1", "found 255"},
    {MATERIAL("'base_color': '#fff'"), "/scene/materials/a/base_color", "#rrggbb"},
    {MATERIAL("'emissive': [1, 1, 1, 1]"), "/scene/materials/a/emissive", "length 4"},
    {"{'scene': {'objects': []}}", "/scene/objects", "keyed by name"},
    {"{'scene': {'objects': {'a/b~': {}}}}", "/scene/objects/a~1b~0/shape", "required"},
    {"{'scene': {'objects': {'a': {'shape': 'box', 'material': 'Gold'}}, 'materials': {'glass': {}, 'gold': {}}}}",
     "/scene/objects/a/material", "did you mean \"gold\""},
    {OBJECT("'shape': 'box', 'material': 'x'"), "/scene/objects/a/material", "no materials"},
    {OBJECT("'shape': 'Sphere', 'radius': 1"), "/scene/objects/a/shape", "did you mean \"sphere\""},
    {OBJECT("'shape': 'box', 'radius': 1"), "/scene/objects/a/radius", "does not apply to shape \"box\""},
    {OBJECT("'shape': 'plane', 'size': [1, 1, 1]"), "/scene/objects/a/size", "[x, z]"},
    {OBJECT("'shape': 'box', 'scale': [1, 0, 1]"), "/scene/objects/a/scale", "zero"},
    {OBJECT("'shape': 'box', 'rotation': [0, 0, 0, 0]"), "/scene/objects/a/rotation", "quaternion"},
    {OBJECT("'shape': 'box', 'position': [0, 0, 1e39]"), "/scene/objects/a/position/2", "1e9"},
    {OBJECT("'shape': 'box', 'visible': 0"), "/scene/objects/a/visible", "true or false"},
    {OBJECT("'shape': 'mesh'"), "/scene/objects/a/positions", "required"},
    {OBJECT("'shape': 'mesh', 'positions': [0, 0]"), "/scene/objects/a/positions", "each vertex"},
    {OBJECT("'shape': 'mesh', 'positions': [0, 0, 0]"), "/scene/objects/a/positions", "each triangle"},
    {TRIANGLE("'indices': [0, 1]"), "/scene/objects/a/indices", "each triangle"},
    {TRIANGLE("'indices': [0, 1, 3]"), "/scene/objects/a/indices/2", "3 vertices"},
    {TRIANGLE("'indices': [0, 1.5, 2]"), "/scene/objects/a/indices/1", "whole"},
    {TRIANGLE("'normals': [0, 0, 1]"), "/scene/objects/a/normals", "3 vertices"},
    {TRIANGLE("'uvs': [0, 0]"), "/scene/objects/a/uvs", "3 vertices"},
    {CAMERA("'frame': ['x']"), "/scene/camera/frame/0", "unknown object"},
    {CAMERA("'position': [1, 2, 3], 'target': [1, 2, 3]"), "/scene/camera/target", "same point"},
    {LIGHT("'inner_angle': 5"), "/scene/lights/a/inner_angle", "does not apply to type \"point\""},
    {LIGHT("'type': 'spot', 'inner_angle': 50"), "/scene/lights/a/inner_angle", "outer_angle (45)"},
    {LIGHT("'type': 'directional', 'direction': [0, 0, 0]"), "/scene/lights/a/direction", "zeros"},
    {PROBE(""), "/scene/probes/a", "needs"},
    {PROBE("'radius': 1"), "/scene/probes/a/position", "needs"},
    {PROBE("'min': [0, 0, 0]"), "/scene/probes/a/max", "together"},
    {PROBE("'min': [0, 0, 2], 'max': [0, 1, 1]"), "/scene/probes/a/min", "along Z"},
    {PROBE("'min': [0, 0, 0], 'max': [1, 1, 1], 'radius': 1"), "/scene/probes/a/radius", "not both"},
    {SHADING("'global': {'color': [1, 1, 1], 'map': 'a'}"), "/shading_environment/global/map", "not both"},
    {SHADING("'global': {'map': 'maps\\new.hdr'}"), "/shading_environment/global/map", "backslash"},
    {SHADING("'background': 'red'"), "/shading_environment/background", "#rrggbb"},
    {SHADING("'ssr': {'thickness': null}"), "/shading_environment/ssr/thickness", "found null"},
    {OUTPUT("'width': 0"), "/output/width", "from 1 to 16384"},
    {OUTPUT("'seed': 4294967296"), "/output/seed", "4294967295"},
    {OUTPUT("'images': []"), "/output/images", "one or more"},
    {OUTPUT("'images': ['depth', 'depth']"), "/output/images/1", "twice"},
    {OUTPUT("'format': {'colour': 'exr'}"), "/output/format/colour", "did you mean \"color\""},
};

static void names_the_place_and_the_cause(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(invalid); i++) {
        glisk_error error;
        assert_null(try_parse(invalid[i][0], &error));
        expect_error(&error, GLISK_ERROR_INVALID, invalid[i][1], invalid[i][2]);
    }
}

static void keeps_to_the_limits(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"pixels=100", "{}", "/output", "limit pixels, 100"},
        {"samples=2", "{}", "/output/samples", "limit samples, 2"},
        {"samples=2", OUTPUT("'samples': 1e12"), "/output/samples", "limit samples, 2"},
        {"samples=2", OUTPUT("'samples': 2"), NULL},
        {"repeat=2", OUTPUT("'repeat': 3"), "/output/repeat", "limit repeat, 2"},
        {"lights=0", LIGHT(""), "/scene/lights", "limit lights, 0"},
        {"probes=0", PROBE(""), "/scene/probes", "limit probes, 0"},
        {"probes=1", PROBE("'min': [0, 0, 0], 'max': [1, 0, 1]"), NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        glisk_limits limits = glisk_limits_default();
        glisk_error error;
        assert_true(glisk_limits_set(&limits, cases[i][0], &error));
        char *json = double_quoted(cases[i][1]);
        glisk_request *request = glisk_request_parse(json, strlen(json), &limits, &error);
        assert_int_equal(!request, cases[i][2] != NULL);
        if (cases[i][2])
            expect_error(&error, GLISK_ERROR_TOO_LARGE, cases[i][2], cases[i][3]);
        glisk_request_destroy(&request);
        free(json);
    }
}

static char *edit(const char *text, const char *assignment, glisk_error *error)
{
    glisk_limits limits = glisk_limits_default();
    char *json = double_quoted(text);
    char *edited = glisk_request_edit(json, strlen(json), &assignment, 1, &limits, error);
    free(json);
    return edited;
}

static void edits_by_pointer(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"{}", "/a/b~1c~0=aces", "{'a':{'b/c~':'aces'}}"},
        {"{'a': 1, 'A': 2}", "/A=x=y", "{'a':1,'A':'x=y'}"},
        {"{'a': [1, 2]}", "/a/0={\"b\": true}", "{'a':[{'b':true},2]}"},
        {"{'a': [1, 2]}", "/a/1=5", "{'a':[1,5]}"},
        {"{'a': [1]}", "/a/-=", "{'a':[1,'']}"},
        {"{'a': 0.30000000000000004}", "/b=9007199254740991", "{'a':0.30000000000000004,'b':9007199254740991}"},
        {OBJECT("'shape': 'box'"), "/scene/objects/a/size/2=4",
         "{'scene':{'objects':{'a':{'shape':'box','size':[1,1,4]}}}}"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        glisk_error error;
        char *edited = edit(cases[i][0], cases[i][1], &error), *expected = double_quoted(cases[i][2]);
        assert_non_null(edited);
        assert_string_equal(edited, expected);
        free(edited);
        free(expected);
    }
}

static void refuses_bad_edits(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a=1", "", "looks like"},        {"/a", "", "looks like"},        {"/a/2=0", "/a/2", "length 1"},
        {"/a/00=0", "/a/00", "index"},    {"/a/0/x=0", "/a/0", "neither"}, {"/~2=0", "", "~0"},
        {"/b=[1e999]", "/b/0", "finite"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        glisk_error error;
        assert_null(edit("{'a': [1]}", cases[i][0], &error));
        expect_error(&error, GLISK_ERROR_INVALID, cases[i][1], cases[i][2]);
    }
}

static void schema_has_defaults_and_ranges(void **state)
{
    (void)state;
    char *text = glisk_request_schema();
    cJSON *schema = cJSON_Parse(text);
    const cJSON *width = schema;
    for (const char *const *key = (const char *[]){"properties", "output", "properties", "width", NULL}; *key; key++)
        width = cJSON_GetObjectItemCaseSensitive(width, *key);
    assert_true(cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(width, "default")) == 1280);
    assert_true(cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(width, "maximum")) == 16384);
    assert_true(cJSON_IsString(cJSON_GetObjectItemCaseSensitive(width, "description")));
    cJSON_Delete(schema);
    free(text);
}

static void manual_is_current(void **state)
{
    (void)state;
    char *manual = glisk_request_manual();
    FILE *page = fopen("docs/reference/request.md", getenv("GLISK_UPDATE_DOCS") ? "w+" : "r");
    assert_non_null(page);
    if (getenv("GLISK_UPDATE_DOCS"))
        assert_true(fputs(manual, page) >= 0 && fseek(page, 0, SEEK_SET) == 0);
    char *saved = NULL;
    size_t capacity = 0;
    bool current = getdelim(&saved, &capacity, '\0', page) > 0 && strcmp(saved, manual) == 0;
    assert_int_equal(fclose(page), 0);
    free(saved);
    free(manual);
    if (!current)
        fail_msg("docs/reference/request.md is out of date: run GLISK_UPDATE_DOCS=1 make test-unit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_in_defaults),
        cmocka_unit_test(reads_each_form_of_value),
        cmocka_unit_test(names_the_place_and_the_cause),
        cmocka_unit_test(keeps_to_the_limits),
        cmocka_unit_test(edits_by_pointer),
        cmocka_unit_test(refuses_bad_edits),
        cmocka_unit_test(schema_has_defaults_and_ranges),
        cmocka_unit_test(manual_is_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
