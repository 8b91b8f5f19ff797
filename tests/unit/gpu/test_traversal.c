/* The device's rays against the CPU's TLAS, which test_tlas.c checks against brute force. */
#include "scene_fixtures.h"

#include "base/random.h"
#include "gpu/program.h"
#include "gpu/shader_files.h"
#include "gpu_scene/gpu_scene.h"
#include "scene/accel/tlas.h"
#include "scene/builder/scene_build.h"
#include "tables/geometry.h"

/* This program's shaders are the product's and one more. */
static shader_file all_shaders[256];
#define shader_files all_shaders
#include "gpu/shader_source.c" // NOLINT(bugprone-suspicious-include)
#undef shader_files

static const char TRACE[] =
    "#version 450\n"
    "#include \"gpu_scene/bvh.glsl\"\n"
    "layout(local_size_x = 64) in;\n"
    "uniform samplerBuffer rays;\n"
    "uniform ivec2 masks;\n"
    "writeonly uniform image2D answers;\n"
    "void main() {\n"
    "    ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
    "    vec4 o = texelFetch(rays, 2 * (64 * at.y + at.x)), d = texelFetch(rays, 2 * (64 * at.y + at.x) + 1);\n"
    "    Intersection c = bvh_closest_hit(o.xyz, d.xyz, o.w, uint(masks.x), uint(masks.y));\n"
    "    float transmittance = bvh_transmittance(o.xyz, d.xyz, o.w, uint(masks.x), uint(masks.y)).x;\n"
    "    Triangle t = triangle_fetch(c.instance, c.triangle);\n"
    "    at.x *= 3;\n"
    "    imageStore(answers, at, vec4(c.at, transmittance, c.weights));\n"
    "    imageStore(answers, at + ivec2(1, 0), vec4(t.corner + mat2x3(t.edge_1, t.edge_2) * c.weights, c.instance));\n"
    "    imageStore(answers, at + ivec2(2, 0), vec4(t.face, c.triangle));\n"
    "}\n";

enum { RAYS = 64 * 64 };

typedef struct {
    vec3s origin;
    float reach;
    vec4s direction;
} ray;

typedef struct {
    float at, transmittance, weights[2];
    vec3s point;
    float instance;
    vec3s face;
    float triangle;
} answer;

typedef struct {
    asset_cache *decoded;
    scene world;
    gpu_scene scene;
} uploaded;

static gpu device;
static glisk_limits limits;
static ray rays[RAYS];
static answer answers[RAYS];

static int open_device(void **state)
{
    (void)state;
    all_shaders[0] = (shader_file){"passes/trace.comp", TRACE};
    for (size_t i = 0; shader_files[i].name && i + 2 < sizeof all_shaders / sizeof *all_shaders; i++)
        all_shaders[i + 1] = shader_files[i];
    limits = glisk_limits_default();
    glisk_error error;
    return !gpu_open(&device, 0, &error);
}

static int close_device(void **state)
{
    (void)state;
    gpu_close(&device);
    return 0;
}

static void upload(uploaded *j, const glisk_request *request, asset_source *assets)
{
    *j = (uploaded){.decoded = asset_cache_create(assets, &limits), .scene.world = &j->world};
    gpu_begin(&device, NULL);
    if (!scene_build(request, &limits, j->decoded, &j->world, &device.error))
        fail_msg("%s", device.error.detail);
    j->scene.meshes = meshes_upload(&device, &j->world);
    j->scene.maps = maps_upload(&device, &j->world, &limits);
    j->scene.instances = instances_upload(&device, &j->world, &(mirror_list){0});
    j->scene.materials = materials_upload(&device, &j->world);
    j->scene.blas = blas_upload(&device, &j->world, j->decoded);
    j->scene.tlas = tlas_upload(&device, &j->world);
    j->scene.environment.spec = &request->global;
}

static void release(uploaded *j)
{
    glisk_error error;
    textures_release(&device, NULL);
    assert_true(gpu_end(&device, &error));
    instances_release(&j->scene.instances);
    scene_release(&j->world);
    asset_cache_destroy(&j->decoded);
}

static void trace(const uploaded *j, int wanted, int unwanted)
{
    texture table = texture_create_table(&device, GL_RGBA32F, TEXELS(ray) * RAYS, rays);
    texture out = texture_create(&device, GL_RGBA32F, 3 * 64, RAYS / 64);
    program_use(&device, "trace", bvh_macro(&j->scene.tlas), NULL);
    gpu_scene_bind(&device, &j->scene);
    uniform_texture(&device, "rays", table);
    uniform_texture(&device, "answers", out);
    uniform_pair(&device, "masks", wanted, unwanted);
    program_run(&device, 64, RAYS / 64);
    answer *read = texture_read(&device, out, GL_FLOAT);
    if (!gpu_ok(&device))
        fail_msg("%s", device.error.detail);
    memcpy(answers, read, sizeof answers);
    free(read);
}

static ray ray_of(dvec3 origin, dvec3 direction, double reach)
{
    return (ray){dvec3_narrow(origin), (float)reach, glms_vec4(dvec3_narrow(direction), 0)};
}

/* Returns the number of hits. Rounding may take two rays past an outline on its other side. */
static int check_answers(const uploaded *j, unsigned wanted, unsigned unwanted, double tolerance)
{
    tlas tree;
    assert_true(tlas_build(&j->world, wanted, unwanted, &tree));
    int hits = 0, wrong = 0;
    for (int i = 0; i < RAYS; i++) {
        tlas_ray r = {dvec3_widen(rays[i].origin), dvec3_widen(glms_vec3(rays[i].direction)), rays[i].reach};
        tlas_hit hit = {0};
        const answer *a = &answers[i];
        bool found = tlas_closest_hit(&tree, r, &hit),
             right = found == (a->at < 1e30F) && a->transmittance == (float)!found;
        dvec3 point = dvec3_add(r.origin, dvec3_scale(r.direction, hit.distance));
        if (found)
            right = right && fabs(a->at - hit.distance) < tolerance &&
                    dvec3_length(dvec3_sub(point, dvec3_widen(a->point))) < tolerance &&
                    fminf(a->weights[0], a->weights[1]) >= 0 && a->weights[0] + a->weights[1] < 1.00001F;
        hits += found;
        wrong += !right;
    }
    tlas_release(&tree);
    assert_in_range(wrong, 0, 2);
    return hits;
}

static object_spec random_object(shape_kind shape, double size, uint64_t *rng)
{
    dvec3 at = dvec3_scale(random_direction(rng), 3 * size * random_unit(rng)), axis = random_direction(rng);
    object_spec object = object_at("a", shape, at.x, at.y, at.z);
    double angle = M_PI * random_unit(rng);
    for (int i = 0; i < 3; i++) {
        object.rotation[i] = axis.raw[i] * sin(angle);
        object.scale[i] = size * (0.3 + random_unit(rng)) * (random_unit(rng) < 0.3 ? -1 : 1);
    }
    object.rotation[3] = cos(angle);
    object.casts_shadow = random_unit(rng) < 0.7;
    object.dynamic = object.dynamic_given = random_unit(rng) < 0.3;
    return object;
}

static void scatter_rays(double size, uint64_t *rng)
{
    for (int i = 0; i < RAYS; i++) {
        dvec3 along_axis = {{i % 3 == 0, -(i % 3 == 1), i % 3 == 2}};
        rays[i] = ray_of(dvec3_scale(random_direction(rng), 3 * size * random_unit(rng)),
                         i % 5 ? random_direction(rng) : along_axis, i % 2 ? 1e30 : size * (i % 8));
    }
}

/* From just above each hit, on the side that the ray came from. */
static void bounce_rays(double lift, uint64_t *rng)
{
    for (int i = 0; i < RAYS; i++) {
        if (answers[i].at >= 1e30F)
            continue;
        double side = glms_vec3_dot(answers[i].face, glms_vec3(rays[i].direction)) < 0 ? 1 : -1;
        dvec3 face = dvec3_scale(dvec3_widen(answers[i].face), side);
        rays[i] = ray_of(dvec3_add(dvec3_widen(answers[i].point), dvec3_scale(face, lift)),
                         random_cosine_direction(rng, face), 1e30);
    }
}

static void rays_agree_with_the_cpu_at_any_scale(void **state)
{
    (void)state;
    enum { COUNT = 20 };
    uint64_t rng = 1;
    for (int power = -3; power <= 3; power += 3) {
        double size = pow(10, power);
        object_spec objects[COUNT];
        for (int i = 0; i < COUNT; i++)
            objects[i] = random_object(SHAPE_PLANE + i % 5, size, &rng);
        glisk_request request = request_with(objects, COUNT);
        uploaded j;
        upload(&j, &request, NULL);
        scatter_rays(size, &rng);
        trace(&j, RAY_CASTS_SHADOW, RAY_DYNAMIC);
        assert_true(check_answers(&j, INSTANCE_CASTS_SHADOW, INSTANCE_DYNAMIC, 1e-4 * size) > RAYS / 10);
        trace(&j, 0, 0);
        assert_true(check_answers(&j, 0, 0, 1e-4 * size) > RAYS / 4);
        bounce_rays(2e-5 * size, &rng);
        trace(&j, 0, 0);
        assert_true(check_answers(&j, 0, 0, 1e-4 * size) > RAYS / 4);
        release(&j);
    }
}

static void no_ray_leaves_a_solid_by_a_corner_or_an_edge(void **state)
{
    (void)state;
    uint64_t rng = 2;
    for (shape_kind shape = SHAPE_BOX; shape <= SHAPE_TORUS; shape++) {
        object_spec object = random_object(shape, 1, &rng);
        glisk_request request = request_with(&object, 1);
        uploaded j;
        upload(&j, &request, NULL);
        const mesh *m = j.world.meshes;
        mat4s transform = j.world.instances->transform;
        for (size_t i = 0; i < RAYS; i++) {
            const uint32_t *at = &m->indices[3 * (i / 2 % m->triangle_count)];
            vec3s aim = glms_vec3_lerp(m->vertices[at[0]].position, m->vertices[at[2]].position, i % 2 ? 0.5F : 0);
            vec3s core = glms_vec3_scale_as((vec3s){{aim.x, 0, aim.z}}, shape == SHAPE_TORUS ? 0.8F : 0);
            vec3s from = glms_mat4_mulv3(transform, core, 1);
            rays[i] = (ray){from, 2, glms_vec4(glms_vec3_sub(glms_mat4_mulv3(transform, aim, 1), from), 0)};
        }
        trace(&j, 0, 0);
        for (int i = 0; i < RAYS; i++) {
            assert_near(answers[i].at, 1, 1e-4);
            assert_near(answers[i].transmittance, 0, 0);
        }
        release(&j);
    }
}

static void rain_rays(void)
{
    uint64_t rng = 3;
    for (int i = 0; i < RAYS; i++)
        rays[i] = ray_of((dvec3){{2 * random_unit(&rng) - 1, 2, 2 * random_unit(&rng) - 1}}, (dvec3){{0, -1, 0}}, 9);
}

static double mean_clearness(void)
{
    double sum = 0;
    for (int i = 0; i < RAYS; i++)
        sum += answers[i].transmittance;
    return sum / RAYS;
}

static void a_flattened_shape_keeps_its_shadow_and_a_line_has_none(void **state)
{
    (void)state;
    const double areas[] = {1, 1, M_PI, M_PI, M_PI * (1 - 0.5 * 0.5)};
    rain_rays();
    for (int i = 0; i < 10; i++) {
        object_spec object = object_at("a", SHAPE_PLANE + i % 5, 0, 0, 0);
        object.radius = object.shape == SHAPE_TORUS ? 0.75 : 1;
        object.scale[1] = 0;
        object.scale[2] = i < 5;
        glisk_request request = request_with(&object, 1);
        uploaded j;
        upload(&j, &request, NULL);
        trace(&j, 0, 0);
        assert_near(1 - mean_clearness(), i < 5 ? areas[i] / 4 : 0, 0.02);
        for (int k = 0; k < RAYS; k++)
            assert_near(answers[k].at, answers[k].transmittance > 0 ? 1e30F : 2, 1e-5);
        release(&j);
    }
}

static void a_blended_surface_dims_a_ray_at_each_crossing(void **state)
{
    (void)state;
    const material_spec veil = {
        .base_color = {1, 1, 1, 0.25}, .alpha_mode = ALPHA_BLEND, .given = {.base_color = true, .alpha_mode = true}};
    rain_rays();
    for (shape_kind shape = SHAPE_PLANE; shape <= SHAPE_TORUS; shape++) {
        object_spec object = object_at("a", shape, 0, 0, 0);
        object.material = &veil;
        glisk_request request = request_with(&object, 1);
        uploaded j;
        upload(&j, &request, NULL);
        trace(&j, 0, 0);
        assert_true(mean_clearness() < 0.97);
        for (int i = 0; i < RAYS; i++)
            assert_near(answers[i].transmittance,
                        answers[i].at > 9      ? 1
                        : shape == SHAPE_PLANE ? 0.75
                                               : 0.75 * 0.75,
                        1e-6);
        release(&j);
    }
}

/* The map has two texels, of which the right one is clear. */
#define CUT_MATERIAL                                                                                                   \
    "\"materials\": {\"cut\": {\"alpha_mode\": \"mask\", \"base_color_map\": \"data:image/png;base64,"                 \
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAYAAAD0In+KAAAAEUlEQVR42mP8////fwYGBkYAGfkD/wus0qwAAAAASUVORK5CYII=\"}}"

static void a_ray_passes_where_a_mask_is_clear(void **state)
{
    (void)state;
    static const char text[] = "{\"scene\": {\"objects\": {\"leaf\": {\"shape\": \"plane\", \"size\": [2, 2], "
                               "\"material\": \"cut\"}}," CUT_MATERIAL "}}";
    glisk_error error;
    glisk_request *request = glisk_request_parse(text, sizeof text - 1, &limits, &error);
    assert_non_null(request);
    asset_source *assets = asset_source_create(NULL, NULL, false, &limits, &error);
    uploaded j;
    upload(&j, request, assets);
    rain_rays();
    trace(&j, 0, 0);
    for (int i = 0; i < RAYS; i++) {
        float x = rays[i].origin.x;
        if (fabsf(x) > 0.01F && fabsf(x) < 0.99F) {
            assert_near(answers[i].transmittance, x > 0, 0);
            assert_near(answers[i].at, x > 0 ? 1e30F : 2, 1e-5);
        }
    }
    release(&j);
    asset_source_destroy(&assets);
    glisk_request_destroy(&request);
}

/* The same map on sheets that step down to the right, which are merged or dynamic by turns. A ray goes through the
 * clear halves, and stops at the first sheet whose left half it meets. */
static void a_ray_goes_on_through_many_masks(void **state)
{
    (void)state;
    enum { SHEETS = 9 };
    char text[4096];
    int length = sprintf(text, "{\"scene\": {\"objects\": {");
    for (int i = 0; i < SHEETS; i++)
        length += sprintf(text + length,
                          "%s\"s%d\": {\"shape\": \"plane\", \"size\": [8, 8], \"position\": [%g, %d, 0], "
                          "\"material\": \"cut\", \"dynamic\": %s}",
                          i ? "," : "", i, 0.25 * i - 1, -i, i % 3 == 1 ? "true" : "false");
    length += sprintf(text + length, "}, %s}}", CUT_MATERIAL);
    glisk_error error;
    glisk_request *request = glisk_request_parse(text, length, &limits, &error);
    assert_non_null(request);
    asset_source *assets = asset_source_create(NULL, NULL, false, &limits, &error);
    uploaded j;
    upload(&j, request, assets);
    rain_rays();
    for (int i = 0; i < RAYS; i++) {
        rays[i].origin = scene_point(&j.world, (double[]){rays[i].origin.x, 2, rays[i].origin.z});
        rays[i].reach = 7.5F;
    }
    trace(&j, 0, 0);
    for (int i = 0; i < RAYS; i++) {
        double place = 4 * (rays[i].origin.x + j.world.origin[0] + 1), at = 2 + ceil(place);
        if (fabs(place - round(place)) > 0.1) {
            assert_near(answers[i].transmittance, at > 7.5, 0);
            assert_near(answers[i].at, at > 7.5 ? 1e30F : at, 1e-5);
        }
    }
    release(&j);
    asset_source_destroy(&assets);
    glisk_request_destroy(&request);
}

static digest blas_key(object_spec *objects, size_t count)
{
    glisk_request request = request_with(objects, count);
    uploaded j;
    upload(&j, &request, NULL);
    hasher hash = hasher_begin();
    blas_hash(&device, &j.world, &hash);
    release(&j);
    return hasher_end(&hash);
}

static void only_a_static_mesh_rebuilds_a_blas_by_moving(void **state)
{
    (void)state;
    object_spec objects[] = {object_at("a", SHAPE_TORUS, 0, 0, 0), object_at("b", SHAPE_TORUS, 3, 0, 0),
                             object_at("c", SHAPE_TORUS, 6, 0, 0)};
    objects[2].dynamic = objects[2].dynamic_given = true;
    digest before = blas_key(objects, 3);
    objects[2].position[1] = 1;
    digest after = blas_key(objects, 3);
    assert_true(digest_equal(&before, &after));
    objects[1].position[1] = 1;
    after = blas_key(objects, 3);
    assert_false(digest_equal(&before, &after));
}

static void a_stand_in_is_not_shadowed_by_its_full_mesh(void **state)
{
    (void)state;
    enum { COUNT = 300 };
    static object_spec objects[COUNT];
    uint64_t rng = 4;
    for (int i = 0; i < COUNT; i++)
        objects[i] = object_at("a", SHAPE_SPHERE, 4 * i, 0, 0);
    glisk_request request = request_with(objects, COUNT);
    uploaded j;
    upload(&j, &request, NULL);
    assert_true(j.scene.instances.any_low_lod);
    const instance *placed = &j.world.instances[COUNT / 2];
    const mesh *m = j.world.meshes;
    for (size_t i = 0; i < RAYS; i++) {
        const uint32_t *at = &m->indices[3 * (m->triangle_count + i % m->lod_triangle_count)];
        vec3s point = glms_vec3_lerp(m->vertices[at[0]].position, m->vertices[at[2]].position, 0.5F);
        rays[i] = ray_of(dvec3_widen(glms_mat4_mulv3(placed->transform, glms_vec3_scale(point, 1.0001F), 1)),
                         random_cosine_direction(&rng, dvec3_unit(dvec3_widen(point))), 1);
    }
    trace(&j, 0, 0);
    assert_near(mean_clearness(), 1, 0);
    release(&j);
}

static void an_empty_scene_stops_nothing(void **state)
{
    (void)state;
    glisk_request request = request_with(NULL, 0);
    uploaded j;
    upload(&j, &request, NULL);
    rain_rays();
    trace(&j, 0, 0);
    assert_near(mean_clearness(), 1, 0);
    release(&j);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_agree_with_the_cpu_at_any_scale),
        cmocka_unit_test(no_ray_leaves_a_solid_by_a_corner_or_an_edge),
        cmocka_unit_test(a_flattened_shape_keeps_its_shadow_and_a_line_has_none),
        cmocka_unit_test(a_blended_surface_dims_a_ray_at_each_crossing),
        cmocka_unit_test(a_ray_passes_where_a_mask_is_clear),
        cmocka_unit_test(a_ray_goes_on_through_many_masks),
        cmocka_unit_test(only_a_static_mesh_rebuilds_a_blas_by_moving),
        cmocka_unit_test(a_stand_in_is_not_shadowed_by_its_full_mesh),
        cmocka_unit_test(an_empty_scene_stops_nothing),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
