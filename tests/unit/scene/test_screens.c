/* Screens in the scene, their still pictures and their masks. */
#include "asset_fixtures.h"
#include "scene/screen_pictures.h"

enum { SIDE = 20 };

static const screen_spec *screen_with(test_library *library, const char *fields)
{
    char members[400];
    (void)snprintf(members, sizeof members, "'screens': {'s': {%s}}", fields);
    return library_scene(library, members)->screens[0].spec;
}

static void a_screen_is_a_black_plane_after_the_objects(void **state)
{
    test_library *library = *state;
    const scene *world = library_scene(library, "'objects': {'z': {'shape': 'box'}}, 'screens': {'a': {'position': "
                                                "[5, 2, 0], 'rotation': [0, 90, 0], 'width': 4, 'aspect': 2}}");
    const instance *plane = &world->instances[1];
    assert_int_equal(plane->object_id, 2);
    assert_string_equal(scene_object_name(library->request, 2), "a");
    assert_int_equal(plane->flags, INSTANCE_CASTS_SHADOW | INSTANCE_IN_REFLECTIONS | INSTANCE_OPAQUE);
    assert_vector(in_world(world, plane->box.min), 5, 1, -2, 1e-5);
    assert_vector(in_world(world, world->static_box.max), 5, 3, 2, 1e-5);
    assert_vector(instance_triangle(world, plane, 0).normal, 1, 0, 0, 1e-6);
    assert_vector(glms_vec3(look_of(world, 1)->base_color), 0, 0, 0, 0);
    assert_near(look_of(world, 1)->specular, 0, 0);
    assert_near(look_of(world, 0)->base_color.x, 1, 0);
    assert_vector(in_world(world, world->screens[0].centre), 5, 2, 0, 1e-6);
    assert_vector(world->screens[0].axes.col[0], 0, 0, -1, 1e-6);
    assert_vector(world->screens[0].axes.col[2], 1, 0, 0, 1e-6);
    assert_near(world->screens[0].half_size.y, 1, 0);
}

static void a_material_overrides_its_files_strengths(void **state)
{
    test_library *library = *state;
    library_put_json(library, "m.json", "{'version': 1, 'screen_specular': 0.25, 'screen_diffuse': 3}");
    const scene *world = library_scene(library, "'materials': {'m': {'asset': 'm.json', 'screen_diffuse': 2}}, "
                                                "'objects': {'a': {'shape': 'box', 'material': 'm'}}");
    assert_near(look_of(world, 0)->screen_specular, 0.25, 0);
    assert_near(look_of(world, 0)->screen_diffuse, 2, 0);
}

static void a_still_is_srgb_over_black_at_any_time(void **state)
{
    test_library *library = *state;
    library_put_greys(library, "a.tga", (uint8_t[]){255, 188, 0}, 3, 51);
    const screen_spec *spec = screen_with(library, "'source': 'a.tga'");
    screen_frame frame;
    assert_true(screen_frame_load(library->cache, spec, 0, &frame, &library->error));
    assert_near(frame.aspect, 3, 0);
    assert_near(frame.pixels->rgb[0], 0.2, 1e-6);
    assert_near(frame.pixels->rgb[3], 0.2 * 0.5029, 1e-4);
    digest early, late;
    assert_true(screen_frame_identify(library->cache, spec, 0, &early, &library->error));
    assert_true(screen_frame_identify(library->cache, spec, 9, &late, &library->error));
    assert_true(digest_equal(&early, &late));
}

/* A line from column 4 to 14 in row 2, which widens as it fades out after row 16. */
static void put_mask(const test_library *library, bool upside_down)
{
    uint8_t file[18 + SIDE * SIDE] = {[2] = 3, [12] = SIDE, [14] = SIDE, [16] = 8, [17] = upside_down ? 0 : 0x20};
    for (int row = 2; row <= 16; row++)
        for (int column = 4 - row / 6; column <= 14 + row / 6; column++)
            file[18 + SIDE * row + column] = (uint8_t)(10 * (17 - row));
    library_put(library, upside_down ? "up.tga" : "down.tga", file, sizeof file);
}

static screen_mask mask_with(test_library *library, const char *fields)
{
    screen_mask mask;
    assert_true(screen_mask_load(library->cache, screen_with(library, fields), &mask, &library->error));
    return mask;
}

static void a_masks_bounds_are_found_unless_given(void **state)
{
    test_library *library = *state;
    put_mask(library, false);
    put_mask(library, true);
    screen_mask mask = mask_with(library, "'attenuation': {'map': 'down.tga'}");
    assert_near(mask.u_start, 4.0 / SIDE, 1e-6);
    assert_near(mask.u_end, 15.0 / SIDE, 1e-6);
    assert_near(mask.v_start, 2.0 / SIDE, 1e-6);
    assert_near(mask.v_end, 17.0 / SIDE, 1e-6);
    assert_near(mask.pixels->rgb[(size_t)3 * (2 * SIDE + 4)], 150.0 / 255, 1e-6);
    mask = mask_with(library, "'attenuation': {'map': 'up.tga', 'u_end': 0.5}");
    assert_near(mask.u_end, 0.5, 0);
    assert_near(mask.v_start, 18.0 / SIDE, 1e-6);
    assert_near(mask.v_end, 3.0 / SIDE, 1e-6);
}

static float mask_at(const screen_mask *mask, float u, float v)
{
    size_t width = (size_t)mask->pixels->width, row = (size_t)(v * (float)mask->pixels->height);
    return mask->pixels->rgb[3 * (row * width + (size_t)(u * (float)width))];
}

/* At its foot, a screen fills half of what the floor sees. */
static void the_built_in_mask_falls_from_a_half_to_black(void **state)
{
    screen_mask mask = mask_with(*state, "");
    float span = mask.v_end - mask.v_start;
    assert_near(mask_at(&mask, 0.5F, mask.v_start), 0.5, 0.01);
    assert_near(mask_at(&mask, 0.5F, mask.v_start - 0.002F), 0, 0);
    assert_near(mask_at(&mask, 0.5F, mask.v_end - 0.002F), 0, 1e-4);
    for (int i = 0; i < 10; i++) {
        float v = mask.v_start + span * (float)i / 10;
        assert_true(mask_at(&mask, 0.5F, v) > mask_at(&mask, 0.5F, v + span / 10));
        assert_near(mask_at(&mask, 0, v) + mask_at(&mask, 0.999F, v), 0, 0);
    }
}

static void a_mask_without_an_area_is_refused(void **state)
{
    test_library *library = *state;
    library_put_greys(library, "black.tga", (uint8_t[]){0, 0}, 2, 255);
    screen_mask mask;
    const screen_spec *spec = screen_with(library, "'attenuation': {'map': 'black.tga'}");
    assert_false(screen_mask_load(library->cache, spec, &mask, &library->error));
    expect_error(&library->error, GLISK_ERROR_INVALID, "/scene/screens/s/attenuation/map", "all black");
    spec = screen_with(library, "'attenuation': {'v_start': 0.5, 'v_end': 0.5}");
    assert_false(screen_mask_load(library->cache, spec, &mask, &library->error));
    expect_error(&library->error, GLISK_ERROR_INVALID, "/scene/screens", "`v_start` and `v_end`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_LIBRARY(a_screen_is_a_black_plane_after_the_objects),
        WITH_LIBRARY(a_material_overrides_its_files_strengths),
        WITH_LIBRARY(a_still_is_srgb_over_black_at_any_time),
        WITH_LIBRARY(a_masks_bounds_are_found_unless_given),
        WITH_LIBRARY(the_built_in_mask_falls_from_a_half_to_black),
        WITH_LIBRARY(a_mask_without_an_area_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
