#include "pipeline/pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "gpu_scene/acceleration.h"
#include "gpu_scene/emitters.h"
#include "gpu_scene/environment.h"
#include "gpu_scene/geometry.h"
#include "gpu_scene/light_grid.h"
#include "gpu_scene/maps.h"
#include "gpu_scene/raster.h"
#include "gpu_scene/screens.h"
#include "pipeline/bake.h"
#include "pipeline/capture.h"
#include "pipeline/frame.h"
#include "pipeline/history.h"
#include "pipeline/keys.h"
#include "pipeline/reference.h"
#include "pipeline/stats.h"
#include "scene/builder/scene_build.h"
#include "scene/describe.h"
#include "scene/probes/auto_probes.h"
#include "techniques/direct/lighting.h"
#include "techniques/direct/shadows.h"
#include "techniques/gbuffer/gbuffer.h"
#include "techniques/output/output.h"
#include "techniques/pathtrace/reference.h"
#include "techniques/pathtrace/reference_sky.h"
#include "techniques/probes/probe_file.h"
#include "techniques/probes/probes.h"
#include "techniques/temporal/motion.h"
#include "techniques/temporal/temporal.h"

enum {
    READS_SCREENS = READS_SCREEN_PLACES | READS_SCREEN_LIGHT,
    READS_CAPTURED = READS_STATIC_SHAPES | READS_STATIC_MATERIALS | READS_SCREEN_PLACES | READS_PROBES,
    READS_BAKED = READS_CAPTURED | READS_SCREENS | READS_LIGHT_PLACES | READS_LIGHT_COLORS | READS_SKY,
    READS_OBJECTS = READS_STATIC_SHAPES | READS_STATIC_MATERIALS | READS_DYNAMIC_SHAPES | READS_DYNAMIC_MATERIALS,
    READS_PICTURE = READS_BAKED | READS_OBJECTS | READS_VIEW | READS_TIERS,
    READS_REFERENCE = READS_PICTURE & ~(READS_PROBES | READS_TIERS),
    /* Every warm request makes a new picture, and only the latest is likely to be tone-mapped again. */
    PICTURES_KEPT = 2,
    LARGE_PICTURE_PIXELS = 1 << 20,
    /* A sweep comes back to each picture when its slower values are of exposure. */
    PICTURES_KEPT_IN_SWEEP = 64,
};

/* A step whose result is cached. */
typedef struct {
    const char *name;
    pass_id pass;
    unsigned reads;                                 /* of the request */
    void (*reads_also)(const job *j, hasher *hash); /* assets, and the results of earlier steps */
    bool (*switched_off)(const job *j);             /* it then leaves an empty result, and is not reported */
    void (*run)(job *j);
    size_t offset, size;                 /* of its result in the job */
    void (*follow)(job *j);              /* cheap work that needs its result and is not cached */
    void (*run_timed)(job *j, timer *t); /* in place of `pass` and `run`, for a step of several passes */
} step;

#define RESULT(member) .offset = offsetof(job, member), .size = sizeof(((job *)0)->member)

typedef struct {
    job *job;
    cache *results;
    timer timer;
} pipeline;

static bool no_maps(const job *j)
{
    return j->world.image_count == 0;
}

static bool no_screens(const job *j)
{
    return j->world.screen_count == 0;
}

static bool shadows_off(const job *j)
{
    for (size_t i = 0; i < j->lights.count; i++)
        if (j->lights.all[i].shadows)
            return false;
    return j->lights.count > 0;
}

static void draw_all_shadows(job *j)
{
    j->shadows = shadows_draw(j, 0);
}

static bool no_emitters(const job *j)
{
    return !emitters_any(&j->world);
}

static void list_emitters(job *j)
{
    j->emitters = emitters_upload(j, 0);
}

static void prepare_probes(job *j)
{
    bake_rejoin_captures(j);
    probes_find_homes(j);
}

static bool probes_off(const job *j)
{
    return !j->request->probe_settings.enabled && !j->request->global.bake_from.given;
}

enum { MAPS_STEP = 1 };

static const step geometry_steps[] = {
    {"meshes", PASS_MESHES, .reads_also = meshes_hash, .run = meshes_upload, RESULT(meshes)},
    [MAPS_STEP] = {"maps", PASS_MAPS, 0, maps_hash, no_maps, maps_upload, RESULT(maps), .follow = instances_upload},
    {"frames", PASS_FRAMES, READS_SCREENS, frames_hash, no_screens, frames_upload, RESULT(frames)},
    {0},
};

static const step tree_steps[] = {
    {"trees", PASS_TREES, .reads_also = meshes_hash, .run = mesh_trees_build, RESULT(mesh_trees),
     .follow = instance_tree_build},
    {0},
};

static const step light_steps[] = {
    {"environment", PASS_ENVIRONMENT, .reads_also = key_add_sky, .run = environment_prepare, RESULT(skies),
     .follow = lights_upload},
    {"light_grid", PASS_LIGHT_GRID, READS_LIGHT_PLACES | READS_LIGHT_COLORS, key_add_light_grid, light_grid_needless,
     light_grid_upload, RESULT(lights.grid)},
    {0},
};

static const step reference_steps[] = {
    {"sky_table", PASS_ENVIRONMENT, .reads_also = key_add_sky, .run = reference_sky_build, RESULT(sky_table)},
    {0},
};

static const step bake_steps[] = {
    {"shadows", PASS_SHADOWS, 0, key_add_casters, shadows_off, draw_all_shadows, RESULT(shadows),
     .follow = probe_volumes_upload},
    {"captures", PASS_CAPTURES, READS_CAPTURED, key_add_captured, probes_off, capture_probes, RESULT(captures)},
    {"probes", PASS_PROBES, READS_BAKED, key_add_baked, probes_off, bake_probes, RESULT(probes),
     .follow = prepare_probes},
    {"emitters", PASS_EMITTERS, READS_OBJECTS, key_add_objects, no_emitters, list_emitters, RESULT(emitters)},
    {0},
};

/* A run that compiled shaders says little of what the picture costs, so a sweep times another. */
static void make_picture(job *j, timer *t)
{
    texture_mark mark = textures_mark(j->gpu);
    for (int attempt = 0; attempt < 2; attempt++) {
        textures_release(j->gpu, mark);
        unsigned first_runs = j->gpu->first_runs;
        timer_resume(t, PASS_SCENE);
        double began = t->since;
        shade_picture(j, t);
        timer_resume(t, PASS_SCENE);
        j->picture.cost_ms = t->since - began;
        j->picture.cost_in_doubt = j->gpu->first_runs != first_runs;
        if (!j->options.in_sweep || !j->picture.cost_in_doubt)
            return;
    }
}

static const step picture_step = {"picture", .reads = READS_PICTURE, .reads_also = key_add_picture, RESULT(picture),
                                  .run_timed = make_picture};

static const step reference_step = {"reference",     .reads = READS_REFERENCE,        .reads_also = reference_hash,
                                    RESULT(picture), .follow = tracing_measure_noise, .run_timed = reference_picture};

static digest step_key(const step *s, const job *j)
{
    hasher hash = hasher_begin();
    hasher_add_text(&hash, s->name);
    request_hash(j->request, s->reads, &hash);
    s->reads_also(j, &hash);
    return hasher_end(&hash);
}

static void step_compute(pipeline *p, const step *s)
{
    if (s->run_timed) {
        s->run_timed(p->job, &p->timer);
        return;
    }
    if (!s->switched_off || !s->switched_off(p->job))
        timer_start(&p->timer, s->pass);
    s->run(p->job);
}

/* A turn that fails leaves some pixels with more samples than others, so the entry must never be found again. */
static void resume_reference(pipeline *p, cache_entry *entry)
{
    reference_picture(p->job, &p->timer);
    timer_resume(&p->timer, PASS_SCENE);
    memcpy(entry->value, &p->job->picture, sizeof p->job->picture);
    if (!gpu_ok(p->job->gpu))
        entry->key = (digest){0};
}

/* The new picture takes over the textures of an old one. A large one is not worth holding a second beside. */
static void make_room_for_picture(pipeline *p, const step *s)
{
    const output_spec *output = &p->job->request->output;
    bool large = output->width * output->height > LARGE_PICTURE_PIXELS;
    cache_trim_kind(p->results, p->job->gpu, s, large ? 0 : PICTURES_KEPT - 1);
    /* Nor beside what a bake has just left idle. */
    if (large && p->timer.runs[PASS_PROBES] > 0)
        textures_trim(p->job->gpu, true);
}

static void step_run(pipeline *p, const step *s, bool use_cache)
{
    job *j = p->job;
    if (!gpu_ok(j->gpu))
        return;
    void *result = (char *)j + s->offset;
    digest key = use_cache ? step_key(s, j) : (digest){0};
    cache_entry *entry = use_cache ? cache_find(p->results, &key) : NULL;
    if (entry && s == &picture_step && j->options.in_sweep && ((const picture *)entry->value)->cost_in_doubt)
        entry = NULL;
    if (entry) {
        memcpy(result, entry->value, s->size);
        p->timer.cached |= entry->passes;
        if (s == &reference_step && j->picture.paused)
            resume_reference(p, entry);
    } else {
        if (s == &picture_step && !j->options.in_sweep)
            make_room_for_picture(p, s);
        texture_mark mark = textures_mark(j->gpu);
        p->timer.started = 0;
        step_compute(p, s);
        timer_resume(&p->timer, PASS_SCENE);
        entry = use_cache ? cache_store(p->results, j->gpu, &key, result, s->size, mark) : NULL;
        if (entry) {
            entry->kind = s;
            entry->passes = p->timer.started;
        }
    }
    if (s->follow)
        s->follow(j);
}

static bool wants_image(const output_spec *output, bool (*is_of_kind)(glisk_image_kind))
{
    for (size_t i = 0; i < output->image_count; i++)
        if (is_of_kind(output->images[i]))
            return true;
    return false;
}

static bool is_color(glisk_image_kind kind)
{
    return kind == GLISK_IMAGE_COLOR;
}

static bool is_motion(glisk_image_kind kind)
{
    return kind == GLISK_IMAGE_MOTION;
}

/* The G-buffer at the pixels' centres, and what a sequence makes of it. */
static surface_buffer capture_centres(pipeline *p)
{
    job *j = p->job;
    const output_spec *output = &j->request->output;
    view v = view_of(j->eye, output->width, output->height);
    gbuffer_options options = {.chosen.by_camera = true, .wanted = WITH_RELIEF, .samples = 1};
    timer_start(&p->timer, PASS_GBUFFER);
    surface_buffer centres = surface_buffer_create(j->gpu, v.width, v.height, true);
    options.visibility = texture_create(j->gpu, GL_RG32UI, v.width, v.height);
    gbuffer_capture(j, &v, &options, &centres);
    if (j->record && gpu_ok(j->gpu)) {
        timer_start(&p->timer, PASS_TEMPORAL);
        j->motion = motion_find(j, &centres, options.visibility);
        if (temporal_pools(j))
            temporal_pool(j, &centres);
    }
    if (wants_image(output, is_motion))
        j->motion.range = motion_range(j->gpu, &j->motion);
    return centres;
}

static void make_images(pipeline *p, glisk_result *out)
{
    job *j = p->job;
    const output_spec *output = &j->request->output;
    surface_buffer centres = {0};
    if (wants_image(output, image_is_data) || temporal_pools(j))
        centres = capture_centres(p);
    timer_start(&p->timer, PASS_OUTPUT);
    for (size_t i = 0; i < output->image_count; i++) {
        free(out->images[i].pixels);
        out->images[i] = output_image(j, output->images[i], output->formats[output->images[i]], &centres);
    }
    out->image_count = output->image_count;
    if (j->options.displayed &&
        !(wants_image(output, is_color) && output->formats[GLISK_IMAGE_COLOR] == GLISK_FORMAT_PNG)) {
        free(out->displayed.pixels);
        out->displayed = output_image(j, GLISK_IMAGE_COLOR, GLISK_FORMAT_PNG, &centres);
    }
}

static void steps_run(pipeline *p, const step *steps)
{
    for (const step *s = steps; s->name; s++)
        step_run(p, s, p->job->request->output.cache);
}

/* Builds the scene, and places the camera. */
static pipeline pipeline_begin(job *j, cache *results)
{
    gpu *g = j->gpu;
    pipeline p = {.job = j, .results = results, .timer = timer_begin(g, j->request->output.repeat)};
    if (gpu_ok(g) && scene_build(j->request, j->limits, j->decoded, &j->world, &g->error) &&
        camera_place(j->request, &j->world, &j->eye, &g->error))
        mirrors_find(&j->world, &j->eye, &j->mirrors, &g->error);
    return p;
}

/* Runs the steps that no view changes; the light's only if `lit`, and no bake if `traced`. */
static void pipeline_prepare(pipeline *p, bool lit, bool traced)
{
    job *j = p->job;
    steps_run(p, geometry_steps);
    if (lit && (traced || !no_screens(j) || j->request->rays.enabled || !no_emitters(j)))
        steps_run(p, tree_steps);
    if (lit) {
        environment_identify(j);
        steps_run(p, light_steps);
        steps_run(p, traced ? reference_steps : bake_steps);
    }
}

/* Maps that would fill most of a budget stretch it, since making them again is the slowest thing a request can do. */
static size_t stretched(size_t budget, size_t map_bytes)
{
    return budget > 0 && map_bytes > budget / 2 ? map_bytes + budget / 2 : budget;
}

/* What is decoded and what is on the device share `cache_bytes`, unless the device has told of memory of its own.
 * `image_bytes` are those of the request's decoded maps. */
static void caches_trim(const job *j, cache *results, size_t image_bytes)
{
    gpu *g = j->gpu;
    size_t host = g->error.code == GLISK_ERROR_MEMORY ? 0 : j->limits->cache_bytes;
    size_t percent = j->limits->gpu_cache_percent < 100 ? j->limits->gpu_cache_percent : 100;
    size_t device = host && g->own_bytes ? g->own_bytes / 100 * percent : host - host / 3;
    const cache_entry *maps = cache_latest(results, &geometry_steps[MAPS_STEP]);
    size_t with_maps = stretched(device, maps ? maps->textures.bytes : 0);
    if (maps && with_maps > device)
        cache_find(results, &maps->key); /* which puts them first */
    size_t used = cache_trim(results, g, with_maps);
    size_t left = g->own_bytes ? host : host - (used < device ? used : device);
    asset_cache_trim(j->decoded, stretched(left, image_bytes));
}

static void job_end(job *j, cache *results)
{
    gpu *g = j->gpu;
    size_t image_bytes = g->error.code == GLISK_ERROR_TOO_LARGE ? 0 : maps_decoded_bytes(&j->world);
    instances_release(&j->placed);
    free(j->lights.all);
    scene_release(&j->world);
    cache_trim_kind(results, g, &picture_step, j->options.in_sweep ? PICTURES_KEPT_IN_SWEEP : PICTURES_KEPT);
    cache_trim_kind(results, g, &reference_step, j->options.in_sweep ? PICTURES_KEPT_IN_SWEEP : PICTURES_KEPT);
    caches_trim(j, results, image_bytes);
}

void pipeline_render(job *j, cache *results, glisk_result *out)
{
    const output_spec *output = &j->request->output;
    bool shaded = j->options.displayed || wants_image(output, image_is_shaded),
         traced = output->renderer == RENDERER_REFERENCE;
    if (shaded && !traced)
        shade_check_memory(j);
    pipeline p = pipeline_begin(j, results);
    if (!traced)
        raster_check_camera(j);
    pipeline_prepare(&p, shaded, traced);
    history_record(j, shaded && !traced);
    bool use_cache = output->cache && output->repeat == 1 && !temporal_pools(j);
    for (int i = 0; i < output->repeat && gpu_ok(j->gpu); i++) {
        texture_mark mark = textures_mark(j->gpu);
        if (shaded)
            step_run(&p, traced ? &reference_step : &picture_step, use_cache);
        if (j->picture.paused)
            out->paused_at = j->picture.traced_samples;
        else
            make_images(&p, out);
        textures_release(j->gpu, mark);
        timer_lap(&p.timer);
    }
    timer_resume(&p.timer, PASS_SCENE);
    out->cost_ms = j->picture.cost_ms + (p.timer.ms[PASS_TEMPORAL] + p.timer.ms[PASS_OUTPUT]) / output->repeat;
    if (gpu_ok(j->gpu))
        out->facts = facts_describe(j, shaded);
    job_end(j, results);
    timer_end(&p.timer, out);
}

static bool check_bakeable(const glisk_request *request, const char *name, glisk_error *error)
{
    for (size_t i = 0; i < request->probe_count; i++)
        if (strcmp(request->probes[i].name, name) == 0)
            return (request->probes[i].enabled && request->probe_settings.enabled) ||
                   glisk_error_set(error, GLISK_ERROR_INVALID,
                                   request->probe_settings.enabled ? "/scene/probes"
                                                                   : "/shading_environment/probes/enabled",
                                   "the probe \"%s\" is switched off", name);
    return glisk_error_set(error, GLISK_ERROR_INVALID, "/scene/probes", "the scene has no probe named \"%s\"", name);
}

void pipeline_bake(job *j, cache *results, const char *name, uint8_t **file, size_t *size)
{
    if (!check_bakeable(j->request, name, &j->gpu->error))
        return;
    pipeline p = pipeline_begin(j, results);
    pipeline_prepare(&p, true, false);
    for (size_t i = 0; i < j->world.probe_count && gpu_ok(j->gpu); i++)
        if (strcmp(j->world.probes[i].spec->name, name) == 0)
            probe_file_export(j, (int)i, file, size);
    job_end(j, results);
    timer_end(&p.timer, &(glisk_result){0});
}

char *pipeline_inspect(job *j, cache *results)
{
    gpu *g = j->gpu;
    const probe_settings *settings = &j->request->probe_settings;
    vec3s automatic[MAX_AUTO_PROBES];
    int count = 0;
    if (scene_build(j->request, j->limits, j->decoded, &j->world, &g->error))
        for (size_t i = 0; i < j->world.probe_count; i++)
            probe_file_load(j, &j->world.probes[i]);
    if (gpu_ok(g) && settings->enabled && settings->automatic)
        auto_probes_place(&j->world, automatic, &count, &g->error);
    char *text = gpu_ok(g) ? scene_describe(j->request, &j->world, automatic, count, &g->error) : NULL;
    job_end(j, results);
    return text;
}
