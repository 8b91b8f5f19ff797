#include "pipeline/keys.h"

enum {
    READS_SCREENS = READS_SCREEN_PLACES | READS_SCREEN_LIGHT,
    READS_CAPTURED = READS_STATIC_SHAPES | READS_STATIC_MATERIALS | READS_SCREEN_PLACES | READS_PROBES,
    READS_BAKED = READS_CAPTURED | READS_SCREENS | READS_LIGHT_PLACES | READS_LIGHT_COLORS | READS_SKY,
    READS_OBJECTS = READS_STATIC_SHAPES | READS_STATIC_MATERIALS | READS_DYNAMIC_SHAPES | READS_DYNAMIC_MATERIALS,
    READS_PICTURE = READS_BAKED | READS_OBJECTS | READS_VIEW | READS_TIERS,
};

/* What a step reads beyond the request's rows. */
enum {
    MESHES = 1 << 0,
    MAPS = 1 << 1,
    FRAMES = 1 << 2, /* of the screens */
    SKY = 1 << 3,
    LIGHT_PLACES = 1 << 4,
    LIGHT_COLORS = 1 << 5,
    CASTERS = 1 << 6,
    STATIC_ASSETS = 1 << 7,
    DYNAMIC_ASSETS = 1 << 8,
    PROBE_FILES = 1 << 9,
    ORIGIN = 1 << 10,
    CAMERA = 1 << 11,
    TIME_LIMIT = 1 << 12,
    WORLD_RAYS = 1 << 13, /* whether they are on */
    BLASES = 1 << 14,
    INSTANCES = 1 << 15,
    /* A solid that holds a light is a room, and gets automatic probes. */
    CAPTURED = LIGHT_PLACES | STATIC_ASSETS | ORIGIN | PROBE_FILES | WORLD_RAYS,
    BAKED = CAPTURED | SKY | LIGHT_COLORS | FRAMES,
    PICTURE = BAKED | DYNAMIC_ASSETS | CAMERA,
};

static const struct {
    unsigned rows, others;
} step_reads[] = {
    [STEP_MESHES] = {0, MESHES},
    [STEP_MAPS] = {0, MAPS},
    [STEP_LOBE_TABLE] = {0, 0},
    [STEP_SCREENS] = {READS_SCREENS, FRAMES},
    [STEP_BVH] = {0, BLASES},
    [STEP_TLAS] = {0, INSTANCES},
    [STEP_ENVIRONMENT] = {0, SKY},
    [STEP_LIGHT_GRID] = {READS_LIGHT_PLACES | READS_LIGHT_COLORS, LIGHT_PLACES | LIGHT_COLORS | ORIGIN},
    [STEP_SKY_DISTRIBUTION] = {0, SKY},
    [STEP_SKY_PEAKS] = {0, SKY},
    [STEP_EMITTERS] = {READS_OBJECTS, STATIC_ASSETS | DYNAMIC_ASSETS},
    [STEP_SHADOWS] = {0, CASTERS | LIGHT_PLACES},
    [STEP_CAPTURES] = {READS_CAPTURED, CAPTURED},
    [STEP_PROBES] = {READS_BAKED, BAKED},
    [STEP_PICTURE] = {READS_PICTURE, PICTURE},
    [STEP_REFERENCE] = {READS_PICTURE & ~(READS_PROBES | READS_TIERS),
                        (PICTURE & ~(PROBE_FILES | WORLD_RAYS)) | TIME_LIMIT},
};

/* As they stand in the scene, since models and skies bring lights too. */
static void add_lights(const light_list *lights, bool with_colors, hasher *hash)
{
    for (size_t i = 0; i < lights->count; i++) {
        const light *l = &lights->all[i];
        float numbers[] = {(float)l->type, l->shadows, l->range, l->cos_inner, l->cos_outer, l->angular_radius};
        hasher_add(hash, numbers, sizeof numbers);
        hasher_add(hash, &l->position, sizeof l->position);
        hasher_add(hash, &l->direction, sizeof l->direction);
        hasher_add(hash, &l->across, sizeof l->across);
        hasher_add(hash, &l->size, sizeof l->size);
        if (with_colors)
            hasher_add(hash, &l->intensity, sizeof l->intensity);
    }
}

static void add_map(const scene *world, const material_map *map, hasher *hash)
{
    hasher_add(hash, &map->used, sizeof map->used);
    if (!map->used)
        return;
    int sampling[] = {map->uv_set, map->wrap[0], map->wrap[1], map->nearest};
    hasher_add(hash, sampling, sizeof sampling);
    hasher_add(hash, map->transform, sizeof map->transform);
    hasher_add(hash, &world->images[map->image].key, sizeof(digest));
}

/* How much glass reflects, and how much it absorbs. */
static void add_glass(const scene *world, const material *m, hasher *hash)
{
    float numbers[] = {m->metallic, m->specular_glossiness, m->ior, m->specular, m->thickness, m->attenuation_distance};
    hasher_add(hash, numbers, sizeof numbers);
    hasher_add(hash, &m->specular_color, sizeof m->specular_color);
    hasher_add(hash, &m->attenuation_color, sizeof m->attenuation_color);
    add_map(world, &m->maps[MAP_TRANSMISSION], hash);
    add_map(world, &m->maps[MAP_METALLIC_ROUGHNESS], hash);
}

/* Of a material, a shadow depends only on what lets light through, or moves the surface. */
static void add_caster(const scene *world, const instance *placed, hasher *hash)
{
    const material *m = &world->materials[placed->material];
    bool new_mesh = placed == world->instances || placed[-1].mesh != placed->mesh;
    hasher_add(hash, (bool[]){m->diffuse_transmission > 0, new_mesh}, 2 * sizeof(bool));
    hasher_add(hash, &placed->flags, sizeof placed->flags);
    for (int i = 0; i < 4; i++)
        hasher_add(hash, &placed->transform.col[i], sizeof(vec3s));
    hasher_add(hash, &world->meshes[placed->mesh].key, new_mesh ? sizeof(digest) : 0);
    if (!(placed->flags & (INSTANCE_BLENDED | INSTANCE_ALPHA_VARIES)))
        return;
    float numbers[] = {m->alpha_cutoff, (float)m->alpha_mode, m->transmission};
    hasher_add(hash, numbers, sizeof numbers);
    hasher_add(hash, &m->base_color, sizeof m->base_color);
    add_map(world, &m->maps[MAP_BASE_COLOR], hash);
    if (m->transmission > 0)
        add_glass(world, m, hash);
}

static void add_probe_files(gpu *g, const scene *world, asset_source *assets, hasher *hash)
{
    for (size_t i = 0; i < world->probe_count && gpu_ok(g); i++) {
        const asset_ref *map = &world->probes[i].spec->map;
        digest content = {0};
        if (map->reference)
            asset_source_identify(assets, map, &content, &g->error);
        hasher_add(hash, &content, sizeof content);
    }
}

static digest key_of(const job *j, const glisk_request *request, int name, unsigned rows, unsigned others)
{
    const scene *world = &j->world;
    hasher hash = hasher_begin();
    hasher_add(&hash, &name, sizeof name);
    if (rows)
        request_hash(request, rows, &hash);
    if (others & MESHES)
        meshes_hash(j->gpu, world, &hash);
    if (others & BLASES)
        blas_hash(j->gpu, world, &hash);
    if (others & INSTANCES)
        tlas_hash(world, &hash);
    if (others & MAPS)
        maps_hash(j->gpu, world, &hash);
    if (others & FRAMES)
        screens_hash(j->gpu, world, j->decoded, j->request->time, &hash);
    if (others & PROBE_FILES)
        add_probe_files(j->gpu, world, j->assets, &hash);
    hasher_add(&hash, &world->instance_count, others & CASTERS ? sizeof world->instance_count : 0);
    for (size_t i = 0; others & CASTERS && i < world->instance_count; i++)
        add_caster(world, &world->instances[i], &hash);
    if (others & LIGHT_PLACES)
        add_lights(&j->scene.lights, others & LIGHT_COLORS, &hash);
    hasher_add(&hash, &j->quality.world_rays, others & WORLD_RAYS ? sizeof(bool) : 0);
    hasher_add(&hash, &j->quality.backdrop, others & CAMERA ? sizeof(bool) : 0);
    if (others & CAMERA)
        hasher_add(&hash, (mat4s[]){view_screen_matrix(&j->view)}, sizeof(mat4s));
    hasher_add(&hash, j->scene.environment.contents, others & SKY ? sizeof j->scene.environment.contents : 0);
    hasher_add(&hash, &world->static_assets, others & STATIC_ASSETS ? sizeof(digest) : 0);
    hasher_add(&hash, &world->dynamic_assets, others & DYNAMIC_ASSETS ? sizeof(digest) : 0);
    hasher_add(&hash, world->origin, others & ORIGIN ? sizeof world->origin : 0);
    hasher_add(&hash, &j->options.reference_seconds, others & TIME_LIMIT ? sizeof(double) : 0);
    return hasher_end(&hash);
}

digest step_key(const job *j, step_id step)
{
    return key_of(j, j->request, (int)step, step_reads[step].rows, step_reads[step].others);
}

/* `time` counts only through what it changes. */
digest sequence_light_key(const job *j)
{
    glisk_request timeless = *j->request;
    timeless.camera = (camera_spec){0};
    timeless.time = 0;
    timeless.output.seed = 0;
    timeless.output.samples = 0;
    return key_of(j, &timeless, -1, ~(unsigned)(READS_STATIC_SHAPES | READS_DYNAMIC_SHAPES | READS_DISPLAY),
                  SKY | FRAMES);
}

digest sequence_shape_key(const job *j)
{
    return key_of(j, j->request, -1, READS_STATIC_SHAPES | READS_DYNAMIC_SHAPES, BAKED | DYNAMIC_ASSETS);
}
