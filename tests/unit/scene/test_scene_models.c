#include "asset_fixtures.h"

#include <cJSON.h>

#include "scene/camera.h"
#include "scene/describe.h"

#define MODEL(fields) "'objects': {'m': {'shape': 'model', 'asset': 'a/m.gltf'" fields "}}"

/* Three tetrahedra with legs of 2, 1 and 1: "body" at (0, 1, 0), its child "arm" at (0, 1, 3), inside out and of glass,
 * and "wheel", which "roll" slides 4 along X in 2 s. "grow" scales the same node, and "swing" slides the lamp. */
static const char GLTF[] =
    "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 2, 3, 4]}],"
    "'extensionsUsed': ['KHR_lights_punctual', 'KHR_materials_transmission', 'ACME_sparkle'],"
    "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point', 'intensity': 8, 'range': 10}]}},"
    "'nodes': [{'name': 'body', 'mesh': 0, 'translation': [0, 1, 0], 'children': [1]},"
    " {'name': 'arm', 'mesh': 1, 'translation': [0, 0, 3]}, {'name': 'wheel', 'mesh': 0},"
    " {'name': 'lamp', 'extensions': {'KHR_lights_punctual': {'light': 0}}},"
    " {'name': 'tripod', 'camera': 0, 'translation': [9, 0, 0], 'rotation': [0, 0.70710678, 0, 0.70710678]}],"
    "'cameras': [{'name': 'side', 'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}],"
    "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1, 'material': 0}]},"
    " {'primitives': [{'attributes': {'POSITION': 0}, 'indices': 2, 'material': 1}]}],"
    "'materials': [{'name': 'paint', 'pbrMetallicRoughness': {'metallicFactor': 0.5, 'roughnessFactor': 0.25,"
    "  'baseColorTexture': {'index': 0}}},"
    " {'name': 'glass', 'extensions': {'KHR_materials_transmission': {'transmissionFactor': 1}}}],"
    "'textures': [{'source': 0}], 'images': [{'uri': 'paint.tga'}],"
    "'animations': ["
    " {'name': 'roll', 'samplers': [{'input': 3, 'output': 4}],"
    "  'channels': [{'sampler': 0, 'target': {'node': 2, 'path': 'translation'}}]},"
    " {'name': 'grow', 'samplers': [{'input': 3, 'output': 4}],"
    "  'channels': [{'sampler': 0, 'target': {'node': 2, 'path': 'scale'}}]},"
    " {'name': 'swing', 'samplers': [{'input': 3, 'output': 4}],"
    "  'channels': [{'sampler': 0, 'target': {'node': 3, 'path': 'translation'}}]}],"
    "'accessors': ["
    " {'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 4, 'min': [0, 0, 0], 'max': [2, 1, 1]},"
    " {'bufferView': 0, 'byteOffset': 48, 'componentType': 5125, 'type': 'SCALAR', 'count': 12},"
    " {'bufferView': 0, 'byteOffset': 96, 'componentType': 5125, 'type': 'SCALAR', 'count': 12},"
    " {'bufferView': 0, 'byteOffset': 144, 'componentType': 5126, 'type': 'SCALAR', 'count': 2},"
    " {'bufferView': 0, 'byteOffset': 152, 'componentType': 5126, 'type': 'VEC3', 'count': 2}],"
    "'bufferViews': [{'buffer': 0, 'byteLength': 176}], 'buffers': [{'uri': 'm.bin', 'byteLength': 176}]}";

enum { BODY, ARM, WHEEL };

static void put_buffer(const test_library *library, const char *name, float leg)
{
    const struct {
        float positions[12];
        uint32_t outward[12], inward[12];
        float times[2], slide[6];
    } buffer = {{0, 0, 0, leg, 0, 0, 0, 1, 0, 0, 0, 1},
                {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3},
                {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2},
                {0, 2},
                {0, 0, 0, 4, 0, 0}};
    library_put(library, name, &buffer, sizeof buffer);
}

static test_library *with_model(void **state)
{
    library_put_json(*state, "a/m.gltf", GLTF);
    put_buffer(*state, "a/m.bin", 2);
    library_put_greys(*state, "a/paint.tga", (uint8_t[]){7}, 1, 255);
    return *state;
}

static void nodes_become_instances_that_share_meshes(void **state)
{
    const scene *world = library_scene(with_model(state), MODEL(", 'position': [10, 0, 0], 'rotation': [0, 45, 0]"));
    const instance *all = world->instances;
    assert_true(world->instance_count == 3 && world->mesh_count == 2 && all[BODY].mesh == all[WHEEL].mesh);
    /* The turned box of the mesh would reach to 10 + 3 / root 2. */
    assert_vector(in_world(world, all[BODY].box.max), 10 + sqrt(2), 2, sqrt(0.5), 1e-5);
    assert_true(world->meshes[all[BODY].mesh].closed && !world->meshes[all[ARM].mesh].closed);
    assert_int_equal(all[ARM].flags & (INSTANCE_BLENDED | INSTANCE_OPAQUE), INSTANCE_BLENDED);
    assert_true(look_of(world, BODY)->one_sided && world->image_count == 1);
    assert_true(world->warning_count == 1 && strstr(world->warnings[0], "ACME_sparkle"));
}

static void an_override_makes_glass_solid_or_opaque(void **state)
{
    const scene *world =
        library_scene(with_model(state), MODEL(", 'materials': {'glass': {'thickness': 1, 'roughness': 0}}"));
    assert_true(world->instances[ARM].flags & INSTANCE_REFRACTS && look_of(world, ARM)->transmission == 1);
    world = library_scene(*state, MODEL(", 'materials': {'glass': {'transmission': 0, 'clearcoat': 0.5}}"));
    assert_int_equal(world->instances[ARM].flags & (INSTANCE_OPAQUE | INSTANCE_BLENDED | INSTANCE_REFRACTS),
                     INSTANCE_OPAQUE);
    assert_true(look_of(world, ARM)->clearcoat == 0.5F && look_of(world, BODY)->clearcoat == 0);
}

static void animations_loop_and_make_their_nodes_dynamic(void **state)
{
    const scene *world = library_scene(with_model(state), MODEL("") ", 'time': 2.5");
    assert_vector(in_world(world, world->instances[WHEEL].box.max), 3, 1, 1, 1e-5);
    assert_vector(in_world(world, world->lights->position), 1, 0, 0, 1e-5);
    assert_true(world->instances[WHEEL].flags & ~world->instances[BODY].flags & INSTANCE_DYNAMIC);
    digest still = world->static_assets, moving = world->dynamic_assets;

    library_scene(*state, MODEL(", 'animation': 'roll'") ", 'time': 1");
    assert_vector(in_world(world, world->lights->position), 0, 0, 0, 1e-5);
    assert_true(digest_equal(&still, &world->static_assets) && !digest_equal(&moving, &world->dynamic_assets));
    library_scene(*state, MODEL(", 'animation': '#0', 'dynamic': false") ", 'time': 1");
    assert_false(world->instances[WHEEL].flags & INSTANCE_DYNAMIC);
    assert_false(digest_equal(&still, &world->static_assets));
    assert_int_equal(library_scene(*state, MODEL(", 'animation': 'grow'"))->instance_count, 2);
    library_scene(*state, MODEL(", 'animation': 'none'") ", 'time': 1");
    assert_vector(in_world(world, world->instances[WHEEL].box.max), 2, 1, 1, 1e-5);
}

static void fit_stands_it_on_its_origin_and_keeps_its_light(void **state)
{
    const scene *world = library_scene(with_model(state), MODEL(", 'fit': 2, 'position': [0, 5, 0]"));
    assert_vector(in_world(world, world->box.min), -0.5, 5, -1, 1e-5);
    assert_vector(in_world(world, world->box.max), 0.5, 6, 1, 1e-5);
    assert_true(world->lit_by_model && world->lights->intensity.x == 2 && world->lights->range == 5);
    library_scene(*state, MODEL(", 'fit': 2") ", 'time': 1.5");
    assert_vector(in_world(world, world->instances[BODY].box.min), -0.5, 0.5, -1, 1e-5);
}

static void overrides_change_only_what_they_give(void **state)
{
    const scene *world = library_scene(with_model(state), MODEL(", 'materials': {'paint': {'roughness': 1}}"));
    const material *paint = look_of(world, BODY);
    assert_true(paint->roughness == 1 && paint->metallic == 0.5F && paint->maps[MAP_BASE_COLOR].used);
    library_scene(*state, "'materials': {'clay': {'roughness': 0.75}}," MODEL(
                              ", 'material': 'clay', 'materials': {'#1': {'metallic': 1}}"));
    assert_true(look_of(world, BODY)->metallic == 0 && world->image_count == 0);
    assert_true(look_of(world, ARM)->metallic == 1 && look_of(world, ARM)->roughness == 0.75F);
    assert_true(world->instances[ARM].flags & INSTANCE_OPAQUE);
}

static void children_inherit_the_flags_of_nodes(void **state)
{
    const scene *world =
        library_scene(with_model(state),
                      MODEL(", 'nodes': {'body': {'casts_shadow': false, 'catcher': true}, '#1': {'catcher': false},"
                            " 'lamp': {'visible': false}}"));
    unsigned both = INSTANCE_CASTS_SHADOW | INSTANCE_CATCHER;
    assert_int_equal(world->instances[BODY].flags & both, INSTANCE_CATCHER);
    assert_int_equal(world->instances[ARM].flags & both, 0);
    assert_int_equal(world->instances[WHEEL].flags & both, INSTANCE_CASTS_SHADOW);
    assert_true(world->light_count == 0 && !world->lit_by_model);
    library_scene(*state, MODEL(", 'visible': false, 'nodes': {'arm': {'visible': true}}"));
    assert_true(world->instance_count == 1 && world->mesh_count == 1 && world->image_count == 0);
}

static void unknown_keys_get_the_nearest_name(void **state)
{
    test_library *library = with_model(state);
    library_refuses(library, MODEL(", 'nodes': {'w/eel': {}}"), "/scene/objects/m/nodes/w~1eel", "mean \"wheel\"");
    library_refuses(library, MODEL(", 'materials': {'#2': {}}"), "/scene/objects/m/materials/#2", "\"#0\" to \"#1\"");
    library_refuses(library, MODEL(", 'animation': 'Roll'"), "/scene/objects/m/animation", "mean \"roll\"");
}

static bool place_camera(test_library *library, const char *members, camera *eye)
{
    const scene *world = library_scene(library, members);
    return camera_place(library->request, world, eye, &library->error);
}

#define TWO_MODELS                                                                                                     \
    "'objects': {'m': {'shape': 'model', 'asset': 'a/m.gltf'}, 'n': {'shape': 'model', 'asset': 'a/m.gltf', "          \
    "'position': [0, 2, 0]}}"

static void a_camera_is_found_by_name(void **state)
{
    test_library *library = with_model(state);
    camera eye;
    assert_true(place_camera(library, TWO_MODELS ", 'camera': {'name': 'n/tripod'}", &eye));
    assert_vector(in_world(&library->world, eye.position), 9, 2, 0, 1e-5);
    assert_vector(eye.forward, -1, 0, 0, 1e-6);
    assert_near(eye.half_height, tan(0.5), 1e-6);
    assert_true(place_camera(library, MODEL("") ", 'camera': {'name': '#0'}", &eye));
    assert_false(place_camera(library, TWO_MODELS ", 'camera': {'name': 'side'}", &eye));
    assert_non_null(strstr(library->error.detail, "\"m/side\""));
    assert_false(place_camera(library, MODEL("") ", 'camera': {'name': 'sid'}", &eye));
    assert_non_null(strstr(library->error.detail, "mean \"side\""));
}

static void framing_ignores_catchers(void **state)
{
    test_library *library = *state;
    camera eye;
    assert_true(place_camera(library,
                             "'objects': {'ball': {'shape': 'sphere'}, 'floor': {'shape': 'plane', 'size': 99, "
                             "'catcher': true}}, 'camera': {'fov': 60, 'margin': 0}",
                             &eye));
    assert_near(glms_vec3_norm(in_world(&library->world, eye.position)), 1, 1e-5);
}

static void side_files_count_by_content(void **state)
{
    test_library *library = with_model(state);
    const scene *world = library_scene(library, MODEL(""));
    const model *first = world->objects->source;
    digest before = world->static_assets;
    assert_ptr_equal(library_scene(library, MODEL(""))->objects->source, first);
    put_buffer(library, "a/m.bin", 5);
    assert_near(in_world(world, library_scene(library, MODEL(""))->box.max).x, 5, 1e-5);
    assert_false(digest_equal(&before, &world->static_assets));

    library_put_json(library, "b/m.gltf", GLTF);
    assert_false(library_try(library, "'objects': {'m': {'shape': 'model', 'asset': 'b/m.gltf'}}"));
    assert_true(strstr(library->error.missing, "b/m.bin\n") && strstr(library->error.missing, "b/paint.tga\n"));
}

/* A kept mesh may outlive the model that it borrowed from. */
static void any_part_of_the_cache_may_go(void **state)
{
    test_library *library = with_model(state);
    for (uint64_t budget = 0; budget < 5000; budget += 200) {
        const scene *world = library_scene(library, MODEL(""));
        assert_near(instance_triangle(world, world->instances, 0).area, 1, 1e-6);
        scene_release(&library->world);
        asset_cache_trim(library->cache, budget);
    }
}

static void models_count_against_the_limits(void **state)
{
    test_library *library = with_model(state);
    library->limits.triangles = 23;
    library_refuses(library, TWO_MODELS, "/scene/objects", "\"triangles\" is 23");
    library->limits.triangles = 24;
    library->limits.lights = 1;
    library_refuses(library, TWO_MODELS, "/scene/objects", "\"lights\" is 1");
}

/* Steps are keys, or indices into arrays. */
static const cJSON *follow(const cJSON *at, const char *path)
{
    char steps[100], *rest = steps;
    (void)snprintf(steps, sizeof steps, "%s", path);
    for (const char *step; (step = strsep(&rest, "/"));)
        at = cJSON_IsArray(at) ? cJSON_GetArrayItem(at, step[0] - '0') : cJSON_GetObjectItemCaseSensitive(at, step);
    assert_non_null(at);
    return at;
}

static void the_description_gives_keys_and_places(void **state)
{
    test_library *library = with_model(state);
    const scene *world = library_scene(
        library, MODEL(", 'position': [100, 0, 0]") ", 'probes': {'p': {'min': [0, 0, 0], 'max': [2, 2, 2]}}");
    vec3s automatic = scene_point(world, (double[]){7, 8, 9});
    char *text = scene_describe(library->request, world, &automatic, 1, &library->error);
    cJSON *root = cJSON_Parse(text);
    assert_near(follow(root, "bounds/max/0")->valuedouble, 102, 1e-6);
    assert_near(follow(root, "objects/m/triangles")->valuedouble, 12, 0);
    assert_near(follow(root, "objects/m/nodes/0/triangles")->valuedouble, 8, 0);
    assert_near(follow(root, "objects/m/nodes/0/bounds/max/2")->valuedouble, 4, 1e-5);
    assert_string_equal(follow(root, "objects/m/nodes/1/parent")->valuestring, "#0");
    assert_string_equal(follow(root, "objects/m/materials/1/name")->valuestring, "glass");
    assert_near(follow(root, "objects/m/cameras/0/position/0")->valuedouble, 109, 1e-6);
    assert_near(follow(root, "objects/m/animations/2/duration")->valuedouble, 2, 0);
    assert_near(follow(root, "probes/0/position/1")->valuedouble, 1, 0);
    assert_near(follow(root, "probes/1/position/2")->valuedouble, 9, 1e-5);
    cJSON_Delete(root);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_LIBRARY(nodes_become_instances_that_share_meshes),
        WITH_LIBRARY(an_override_makes_glass_solid_or_opaque),
        WITH_LIBRARY(animations_loop_and_make_their_nodes_dynamic),
        WITH_LIBRARY(fit_stands_it_on_its_origin_and_keeps_its_light),
        WITH_LIBRARY(overrides_change_only_what_they_give),
        WITH_LIBRARY(children_inherit_the_flags_of_nodes),
        WITH_LIBRARY(unknown_keys_get_the_nearest_name),
        WITH_LIBRARY(a_camera_is_found_by_name),
        WITH_LIBRARY(framing_ignores_catchers),
        WITH_LIBRARY(side_files_count_by_content),
        WITH_LIBRARY(any_part_of_the_cache_may_go),
        WITH_LIBRARY(models_count_against_the_limits),
        WITH_LIBRARY(the_description_gives_keys_and_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
