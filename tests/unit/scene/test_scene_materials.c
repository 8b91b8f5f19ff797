#include "asset_fixtures.h"

#define PAINTED(shape, fields) "'materials': {'m': {" fields "}}, 'objects': {'a': {'material': 'm', " shape "}}"
#define PLANE "'shape': 'plane'"
#define RAISED(map) "'displacement_map': '" map "', 'displacement_scale': 0.25"

static void put_maps(const test_library *library)
{
    uint8_t ramp[128];
    for (size_t i = 0; i < sizeof ramp; i++)
        ramp[i] = (uint8_t)(2 * i + 1);
    library_put_greys(library, "ramp.tga", ramp, sizeof ramp, 255);
    library_put_greys(library, "white.tga", (uint8_t[]){255}, 1, 255);
    library_put_greys(library, "veil.tga", (uint8_t[]){255}, 1, 100);
}

static void a_factor_is_one_beside_its_map(void **state)
{
    put_maps(*state);
    const scene *world = library_scene(
        *state,
        PAINTED(PLANE, "'metallic_roughness_map': 'white.tga', 'emissive_map': 'white.tga', 'uv_scale': [2, 3]"));
    const material *made = look_of(world, 0);
    assert_true(made->metallic == 1 && made->roughness == 1 && made->emissive.y == 1);
    assert_true(made->maps[MAP_EMISSIVE].used && !made->maps[MAP_NORMAL].used && world->image_count == 1);
    assert_memory_equal(made->maps[MAP_EMISSIVE].transform, ((float[]){2, 0, 0, 0, 3, 0}), 6 * sizeof(float));
    digest before = world->static_assets;
    library_scene(*state, PAINTED(PLANE, "'metallic_roughness_map': 'white.tga', 'emissive_map': 'white.tga', "
                                         "'uv_scale': [2, 3], 'metallic': 0"));
    assert_true(look_of(world, 0)->metallic == 0);
    assert_false(digest_equal(&before, &world->static_assets));
}

static void a_lobe_is_whole_beside_its_map(void **state)
{
    put_maps(*state);
    const scene *world = library_scene(
        *state, PAINTED(PLANE, "'sheen_color_map': 'white.tga', 'anisotropy_map': 'white.tga', 'anisotropy': 0.5,"
                               "'iridescence_thickness_map': 'white.tga', 'thickness_map': 'ramp.tga', 'ior': 0"));
    const material *made = look_of(world, 0);
    assert_true(made->sheen_color.z == 1 && made->anisotropy == 0.5F && made->thickness == 1 && made->ior >= 1e6);
    assert_true(made->iridescence == 0 && made->iridescence_thickness.x == 100 && made->iridescence_thickness.y == 400);
    assert_true(made->attenuation_distance >= 1e30F && world->image_count == 1);
}

static void glass_refracts_if_it_is_solid_or_frosted(void **state)
{
    static const struct {
        const char *members;
        unsigned flags;
        bool lobes;
    } cases[] = {
        {PAINTED(PLANE, "'transmission': 1, 'roughness': 0"), INSTANCE_BLENDED, false},
        {PAINTED(PLANE, "'transmission': 1, 'roughness': 0.3, 'ior': 1"), INSTANCE_BLENDED, false},
        {PAINTED(PLANE, "'transmission': 1, 'roughness': 0.3"), INSTANCE_BLENDED | INSTANCE_REFRACTS, false},
        {PAINTED(PLANE, "'transmission': 1, 'roughness': 0, 'thickness': 1"), INSTANCE_BLENDED | INSTANCE_REFRACTS,
         false},
        {PAINTED(PLANE, "'thickness': 1, 'sheen_color': [0, 0, 1]"), INSTANCE_OPAQUE, true},
        {PAINTED(PLANE, "'transmission': 1, 'anisotropy': 1, 'unlit': true"), INSTANCE_OPAQUE | INSTANCE_UNLIT, false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const scene *world = library_scene(*state, cases[i].members);
        assert_int_equal(world->instances[0].flags &
                             (INSTANCE_OPAQUE | INSTANCE_BLENDED | INSTANCE_REFRACTS | INSTANCE_UNLIT),
                         cases[i].flags);
        assert_int_equal(material_has_lobes(look_of(world, 0)), cases[i].lobes);
    }
}

static void a_material_file_holds_lobes(void **state)
{
    library_put_json(*state, "film.json",
                     "{'version': 1, 'iridescence': 1, 'iridescence_thickness': [200, 700], 'unlit': true}");
    const scene *world =
        library_scene(*state, PAINTED(PLANE, "'asset': 'film.json', 'iridescence': 0.5, 'unlit': false"));
    const material *made = look_of(world, 0);
    assert_true(made->iridescence == 0.5F && made->iridescence_thickness.y == 700 && !made->unlit);
    library_refuses(*state, PAINTED(PLANE, "'ior': 0.5"), "/scene/materials/m/ior", "from 1 to 1e6, or 0");
    library_refuses(*state, PAINTED(PLANE, "'attenuation_distance': 0"), "/scene/materials/m/attenuation_distance",
                    "from 1e-9");
    library_refuses(*state, PAINTED(PLANE, "'iridescence_thickness': [1, 2, 3]"),
                    "/scene/materials/m/iridescence_thickness", "[least, most]");
}

static digest hash_of(test_library *library, const char *members)
{
    library_scene(library, members);
    hasher hash = hasher_begin();
    request_hash(library->request, ~0U, &hash);
    return hasher_end(&hash);
}

static void a_zero_beside_a_map_changes_the_hash(void **state)
{
    put_maps(*state);
    digest solid = hash_of(*state, PAINTED(PLANE, "'thickness_map': 'white.tga'"));
    digest thin = hash_of(*state, PAINTED(PLANE, "'thickness_map': 'white.tga', 'thickness': 0"));
    assert_false(digest_equal(&solid, &thin));
}

static void alpha_decides_the_flags(void **state)
{
    static const struct {
        const char *members;
        unsigned flags;
        float alpha;
    } cases[] = {
        {PAINTED(PLANE, "'base_color_map': 'veil.tga', 'base_color': [1, 1, 1, 0.75]"), INSTANCE_OPAQUE, 1},
        {PAINTED(PLANE, "'base_color_map': 'white.tga', 'alpha_mode': 'blend'"), INSTANCE_OPAQUE, 1},
        {PAINTED(PLANE, "'base_color_map': 'veil.tga', 'alpha_mode': 'blend'"),
         INSTANCE_OPAQUE | INSTANCE_BLENDED | INSTANCE_ALPHA_VARIES, 1},
        {PAINTED(PLANE, "'base_color_map': 'veil.tga', 'alpha_mode': 'mask', 'base_color': [1, 1, 1, 0.75]"),
         INSTANCE_OPAQUE | INSTANCE_ALPHA_VARIES, 0.75F},
        {PAINTED(PLANE, "'alpha_mode': 'mask', 'base_color': [1, 1, 1, 0.75]"), INSTANCE_OPAQUE, 1},
        {PAINTED(PLANE, "'alpha_mode': 'mask', 'base_color': [1, 1, 1, 0.25]"), INSTANCE_ALPHA_ZERO, 1},
        {PAINTED(PLANE, "'alpha_mode': 'blend', 'base_color': [1, 1, 1, 0.25]"), INSTANCE_BLENDED, 0.25F},
    };
    put_maps(*state);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const scene *world = library_scene(*state, cases[i].members);
        assert_int_equal(world->instances->flags &
                             (INSTANCE_OPAQUE | INSTANCE_BLENDED | INSTANCE_ALPHA_VARIES | INSTANCE_ALPHA_ZERO),
                         cases[i].flags);
        assert_near(look_of(world, 0)->base_color.w, cases[i].alpha, 0);
    }
}

static void a_material_file_lies_under_the_other_fields(void **state)
{
    static const char members[] = PAINTED(PLANE, "'asset': 'set/m.json', 'roughness': 0.25");
    library_put_json(*state, "set/m.json", "{'version': 1, 'roughness': 0.75, 'metallic': 0.5, 'normal_map': 'n.tga'}");
    library_put_greys(*state, "set/n.tga", (uint8_t[]){1}, 1, 255);
    const scene *world = library_scene(*state, members);
    assert_true(look_of(world, 0)->roughness == 0.25F && look_of(world, 0)->metallic == 0.5F);
    const bitmap *decoded = world->images->pixels;
    digest before = world->static_assets;

    assert_ptr_equal(library_scene(*state, members)->images->pixels, decoded);
    assert_true(digest_equal(&before, &world->static_assets));
    library_put_greys(*state, "set/n.tga", (uint8_t[]){2}, 1, 255);
    assert_int_equal(*(const uint8_t *)library_scene(*state, members)->images->pixels->rgba, 2);
    assert_false(digest_equal(&before, &world->static_assets));
}

static void a_bad_material_file_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"{'version': 2, 'sheen': 1}", "has version 2"},
        {"{'roughnes': 1}", "\"m.json\", at /roughnes: unknown key"},
        {"{'asset': 'm.json'}", "cannot name a material file"},
        {"{'roughness': ", "line 1"},
        {"{'normal_map': '../n.tga'}", "library"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        library_put_json(*state, "m.json", cases[i][0]);
        library_refuses(*state, PAINTED(PLANE, "'asset': 'm.json'"), "/scene/materials/m/asset", cases[i][1]);
        assert_int_equal(((test_library *)*state)->error.code, GLISK_ERROR_INVALID);
    }
}

static void all_that_is_absent_is_listed_once(void **state)
{
    test_library *library = *state;
    library_put_json(library, "set/m.json", "{'normal_map': 'n.png', 'emissive_map': 'e.png'}");
    assert_false(library_try(
        library,
        PAINTED(
            PLANE,
            "'asset': 'set/m.json', 'normal_map': 'a', 'emissive_map': 'a'") ", 'probes': {'p': {'position': [0, 0, "
                                                                             "0], 'radius': 1, 'map': 'p.exr'}}"));
    assert_int_equal(library->error.code, GLISK_ERROR_MISSING);
    assert_string_equal(library->error.missing, "a\nset/n.png\nset/e.png\np.exr\n");
}

static void a_ramp_tilts_a_plane_and_its_normals(void **state)
{
    put_maps(*state);
    const scene *world = library_scene(*state, PAINTED(PLANE ", 'size': [2, 1], 'scale': 2", RAISED("ramp.tga")));
    const mesh *shape = world->meshes;
    assert_true(world->mesh_count == 1 && shape->triangle_count > 10000 && world->image_count == 0);
    double slope = 0.25 / 2 * 256 / 255;
    for (const vertex *at = shape->vertices; at < shape->vertices + shape->vertex_count; at++) {
        vec3s point = in_world(world, glms_mat4_mulv3(world->instances->transform, at->position, 1));
        assert_near(point.y, slope * (point.x + 2), 0.003);
        if (fabsf(point.x) < 1.9F)
            assert_vector(at->normal, -slope / hypot(1, slope), 1 / hypot(1, slope), 0, 0.002);
    }
    library_scene(*state, PAINTED(PLANE, RAISED("ramp.tga") ", 'normal_map': 'white.tga'"));
    assert_vector(world->meshes->vertices[100].normal, 0, 1, 0, 1e-6);
}

static void white_moves_every_face_by_the_scale(void **state)
{
    put_maps(*state);
    const scene *world = library_scene(*state, PAINTED("'shape': 'box', 'size': [1, 2, 3]", RAISED("white.tga")));
    assert_vector(in_world(world, world->box.max), 0.75, 1.25, 1.75, 1e-5);
    const mesh *shape = world->meshes;
    for (const vertex *at = shape->vertices; at < shape->vertices + shape->vertex_count; at++)
        assert_near(glms_vec3_max(glms_vec3_sub(glms_vec3_abs(at->position), (vec3s){{0.5F, 1, 1.5F}})), 0.25, 1e-5);
    library_scene(*state, PAINTED("'shape': 'sphere', 'radius': 2", RAISED("white.tga")));
    assert_vector(in_world(world, world->box.min), -2.25, -2.25, -2.25, 0.002);
}

/* The ramp jumps from white to black across every seam. */
static void displaced_solids_stay_shut(void **state)
{
    static const char *const solids[] = {
        PAINTED("'shape': 'box'", RAISED("ramp.tga")),
        PAINTED("'shape': 'sphere'", RAISED("ramp.tga")),
        PAINTED("'shape': 'cylinder', 'height': 3", RAISED("ramp.tga")),
        PAINTED("'shape': 'torus'", RAISED("ramp.tga")),
        PAINTED("'shape': 'mesh', 'positions': [0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3], 'uvs': [0, 0, 1, 0, 0, 1, 1, 1], "
                "'indices': [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]",
                RAISED("ramp.tga")),
    };
    put_maps(*state);
    for (size_t i = 0; i < sizeof solids / sizeof *solids; i++) {
        const scene *world = library_scene(*state, solids[i]);
        assert_true(world->meshes->closed && world->meshes->triangle_count > 5000);
    }
}

static void displacement_is_bounded_and_counted(void **state)
{
    static const char members[] = PAINTED(PLANE, RAISED("ramp.tga") ", 'uv_scale': 1e6");
    test_library *library = *state;
    put_maps(library);
    size_t triangles = library_scene(library, members)->meshes->triangle_count;
    assert_in_range(triangles, 100000, 300000);
    library->limits.triangles = triangles - 1;
    library_refuses(library, members, "/scene/objects", "\"triangles\"");
}

/* Seen from outside, with v downward, a picture is not mirrored if u cross v points inward. */
static void no_primitive_mirrors_its_maps(void **state)
{
    const scene *world =
        library_scene(*state, "'objects': {'a': {'shape': 'plane'}, 'b': {'shape': 'box'}, 'c': "
                              "{'shape': 'sphere'}, 'd': {'shape': 'cylinder'}, 'e': {'shape': 'torus'}}");
    for (const mesh *shape = world->meshes; shape < world->meshes + world->mesh_count; shape++) {
        for (const uint32_t *at = shape->indices; at < shape->indices + 3 * shape->triangle_count; at += 3) {
            vertex a = shape->vertices[at[0]], b = shape->vertices[at[1]], c = shape->vertices[at[2]];
            assert_true((b.u - a.u) * (c.v - a.v) - (c.u - a.u) * (b.v - a.v) < 0);
        }
    }
}

static int released;

static void count_release(void *value)
{
    (void)value;
    released++;
}

static void the_cache_drops_what_was_used_longest_ago(void **state)
{
    asset_cache *cache = ((test_library *)*state)->cache;
    digest keys[3] = {{{1}}, {{2}}, {{3}}};
    for (size_t i = 0; i < 3; i++)
        assert_true(asset_cache_keep(cache, &keys[i], &keys[i], 1000000, count_release));
    assert_ptr_equal(asset_cache_find(cache, &keys[0]), &keys[0]);
    asset_cache_trim(cache, 2500000);
    assert_true(released == 1 && !asset_cache_find(cache, &keys[1]));
    assert_true(asset_cache_find(cache, &keys[0]) == &keys[0] && asset_cache_find(cache, &keys[2]) == &keys[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_LIBRARY(a_factor_is_one_beside_its_map),
        WITH_LIBRARY(a_lobe_is_whole_beside_its_map),
        WITH_LIBRARY(glass_refracts_if_it_is_solid_or_frosted),
        WITH_LIBRARY(a_material_file_holds_lobes),
        WITH_LIBRARY(a_zero_beside_a_map_changes_the_hash),
        WITH_LIBRARY(alpha_decides_the_flags),
        WITH_LIBRARY(a_material_file_lies_under_the_other_fields),
        WITH_LIBRARY(a_bad_material_file_is_named),
        WITH_LIBRARY(all_that_is_absent_is_listed_once),
        WITH_LIBRARY(a_ramp_tilts_a_plane_and_its_normals),
        WITH_LIBRARY(white_moves_every_face_by_the_scale),
        WITH_LIBRARY(displaced_solids_stay_shut),
        WITH_LIBRARY(displacement_is_bounded_and_counted),
        WITH_LIBRARY(no_primitive_mirrors_its_maps),
        WITH_LIBRARY(the_cache_drops_what_was_used_longest_ago),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
