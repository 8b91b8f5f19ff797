#include "request_fixtures.h"

#include <cJSON.h>

#include "assets/materials/dds_writer.h"
#include "assets/materials/suffixes.h"
#include "glisk/material.h"

/* The role of the longest suffix. */
static map_role role_of(const suffix_rules *rules, const char *path)
{
    name_readings name;
    suffix_rules_read_name(rules, path, &name);
    for (size_t i = 0; i < name.length; i++)
        if (name.matches[i].role != ROLE_NONE)
            return name.matches[i].role;
    return ROLE_NONE;
}

static void suffixes_are_whole_words(void **state)
{
    (void)state;
    static const struct {
        const char *path;
        map_role role;
    } cases[] = {
        {"wall_nor_dx_16k.exr", ROLE_NORMAL_DX},
        {"Wall_Normal_OpenGL.png", ROLE_NORMAL_GL},
        {"WallNormalMap.png", ROLE_NORMAL},
        {"wall_Mixed_AO.png", ROLE_OCCLUSION},
        {"wall_OcclusionRoughnessMetallic.png", ROLE_ORM},
        {"wall-height-16bit-2048.png", ROLE_DISPLACEMENT},
        {"caf\xe9_rOuGhNeSs.png", ROLE_ROUGHNESS},
        {"farm.png", ROLE_NONE},
        {"color/metal_plate.png", ROLE_NONE},
        {"1k.png", ROLE_NONE},
        {"12.png", ROLE_NONE},
    };
    glisk_limits limits = glisk_limits_default();
    glisk_error error;
    suffix_rules *rules = suffix_rules_create(NULL, 0, &limits, &error);
    for (size_t i = 0; i < COUNT(cases); i++)
        if (role_of(rules, cases[i].path) != cases[i].role)
            fail_msg("%s", cases[i].path);
    char overlong[2000] = "";
    memset(overlong, 'a', sizeof overlong - 1);
    assert_int_equal(role_of(rules, overlong), ROLE_NONE);
    suffix_rules_destroy(&rules);
}

static void heights_outside_the_unit_range_are_scaled_to_fit(void **state)
{
    (void)state;
    float rgba[12] = {[0] = -1, [4] = 0, [8] = 3};
    texel_grid grid;
    assert_true(grid_from_heights(&(bitmap){.width = 3, .height = 1, .type = SAMPLE_FLOAT, .rgba = rgba}, &grid));
    assert_memory_equal(grid.samples, ((uint16_t[]){0, 16384, 65535}), 6);
    grid_free(&grid);
}

static void normals_without_a_blue_get_their_z(void **state)
{
    (void)state;
    uint8_t rgba[4] = {204, 128, 0, 255};
    texel_grid grid;
    assert_true(grid_from_normals(&(bitmap){.width = 1, .height = 1, .type = SAMPLE_U8, .rgba = rgba}, &grid));
    assert_float_equal(grid.samples[0] * 2.0 / GRID_ONE - 1, 0.6, 0.001);
    assert_float_equal(grid.samples[2] * 2.0 / GRID_ONE - 1, 0.8, 0.001);
    grid_free(&grid);
}

static void float_normals_may_be_signed(void **state)
{
    (void)state;
    float stored[2][8] = {{0.6F, 0, 0.8F, 1, -0.6F, 0, 0.8F, 1}, {0.8F, 0.5F, 0.9F, 1, 0.2F, 0.5F, 0.9F, 1}};
    for (size_t i = 0; i < COUNT(stored); i++) {
        texel_grid grid;
        assert_true(
            grid_from_normals(&(bitmap){.width = 2, .height = 1, .type = SAMPLE_FLOAT, .rgba = stored[i]}, &grid));
        assert_float_equal(grid.samples[3] * 2.0 / GRID_ONE - 1, -0.6, 0.001);
        grid_free(&grid);
    }
}

static bool count_down(void *left)
{
    return --*(int *)left > 0;
}

static void writing_stops_when_asked(void **state)
{
    (void)state;
    texel_grid grid;
    assert_true(grid_create(128, 128, 4, GRID_COLOR, &grid));
    int left = 2;
    uint8_t *file = NULL;
    size_t size;
    glisk_error error;
    assert_false(dds_write(&grid, MAP_FILE_BC7_SRGB, &(glisk_progress){count_down, &left}, &file, &size, &error));
    expect_error(&error, GLISK_ERROR_CANCELLED, "", "cancelled");
    assert_int_equal(left, 0);
    assert_null(file);
    grid_free(&grid);
}

static void a_shared_file_is_renamed_in_both_fields(void **state)
{
    (void)state;
    glisk_material made = {.maps = {{.name = "a.dds"}, {.name = "b.dds"}}, .map_count = 2};
    made.settings = double_quoted("{'normal_map':'a.dds','metallic_roughness_map':'b.dds','occlusion_map':'b.dds'}");
    char *text = glisk_material_json(&made, (const char *[]){"sha256:1111", "sha256:2222"});
    cJSON *fields = cJSON_Parse(text);
    assert_string_equal(cJSON_GetObjectItem(fields, "normal_map")->valuestring, "sha256:1111");
    assert_string_equal(cJSON_GetObjectItem(fields, "metallic_roughness_map")->valuestring, "sha256:2222");
    assert_string_equal(cJSON_GetObjectItem(fields, "occlusion_map")->valuestring, "sha256:2222");
    cJSON_Delete(fields);
    free(text);
    glisk_material_release(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suffixes_are_whole_words),
        cmocka_unit_test(heights_outside_the_unit_range_are_scaled_to_fit),
        cmocka_unit_test(normals_without_a_blue_get_their_z),
        cmocka_unit_test(float_normals_may_be_signed),
        cmocka_unit_test(writing_stops_when_asked),
        cmocka_unit_test(a_shared_file_is_renamed_in_both_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
