#include "pipeline/pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "gpu_scene/raster.h"
#include "pipeline/bake.h"
#include "pipeline/buckets.h"
#include "pipeline/capture.h"
#include "pipeline/frame.h"
#include "pipeline/history.h"
#include "pipeline/images.h"
#include "pipeline/quality.h"
#include "pipeline/stats.h"
#include "pipeline/steps.h"
#include "scene/builder/scene_build.h"
#include "scene/describe.h"
#include "scene/lens.h"
#include "scene/probes/auto_probes.h"
#include "techniques/direct/shadows.h"
#include "techniques/output/output.h"
#include "techniques/pathtrace/reference.h"
#include "techniques/probes/probe_file.h"

/* Builds the scene, and places the camera. Meanwhile another thread prepares the sky that a `lit` job will need. */
static void job_begin(job *j, bool lit)
{
    gpu *g = j->gpu;
    const output_spec *output = &j->request->output;
    camera eye = {0};
    j->timer = timer_begin(g, output->repeat);
    if (lit && environment_identify(&j->request->global, j->assets, &j->scene.environment, &(glisk_error){0})) {
        digest key = step_key(j, STEP_ENVIRONMENT);
        if (!output->cache || !cache_find(j->results, &key))
            environment_preload(&j->scene.environment, j->assets, j->limits, &j->sky);
    }
    if (gpu_ok(g) && scene_build(j->request, j->limits, j->decoded, &j->world, &g->error) &&
        scene_ids_assign(j->request, &j->world, &j->ids, &g->error) &&
        camera_place(j->request, &j->world, &eye, &g->error)) {
        lens_fit(&j->request->camera, &j->world, &eye);
        if (!eye.panorama)
            mirrors_find(&j->world, &eye, &j->mirrors, &g->error);
    }
    j->view = view_of(eye, output->width, output->height);
    j->view.hairlines = true;
    j->quality = quality_of(j->request, &j->world, 0, 1);
    j->scene.world = &j->world;
    j->scene.environment.spec = &j->request->global;
    j->scene.most_triangles = j->limits->triangles;
}

static void job_end(job *j)
{
    size_t image_bytes = j->gpu->error.code == GLISK_ERROR_TOO_LARGE ? 0 : maps_decoded_bytes(&j->world);
    j->gpu->common_macros[0] = '\0';
    sky_load_release(&j->sky);
    instances_release(&j->scene.instances);
    free(j->scene.lights.all);
    free(j->segmentation.instances);
    scene_ids_release(&j->ids);
    scene_release(&j->world);
    steps_trim(j, image_bytes);
}

static pass_id pass_if(bool needed, pass_id pass)
{
    return needed ? pass : PASS_SCENE;
}

static void prepare_geometry(job *j)
{
    gpu *g = j->gpu;
    gpu_scene *s = &j->scene;
    const scene *world = &j->world;
    RUN_STEP(j, STEP_MESHES, PASS_MESHES, s->meshes, meshes_upload(g, world));
    RUN_STEP(j, STEP_MAPS, pass_if(world->image_count > 0, PASS_MAPS), s->maps, maps_upload(g, world, j->limits));
    s->instances = instances_upload(g, world, &j->mirrors);
    s->materials = materials_upload(g, world);
    if (materials_have_lobes(world))
        RUN_STEP(j, STEP_LOBE_TABLE, PASS_MAPS, s->lobe_table, lobe_table_create(g));
    RUN_STEP(j, STEP_SCREENS, pass_if(world->screen_count > 0, PASS_FRAMES), s->screens,
             screens_upload(g, world, j->decoded, j->request->time, j->limits));
}

static void prepare_bvh(job *j)
{
    gpu *g = j->gpu;
    gpu_scene *s = &j->scene;
    const scene *world = &j->world;
    RUN_STEP(j, STEP_BVH, PASS_BVH, s->blas, blas_upload(g, world, j->decoded));
    RUN_STEP(j, STEP_TLAS, PASS_SCENE, s->tlas, tlas_upload(g, world));
}

static void prepare_lights(job *j, bool traced)
{
    gpu *g = j->gpu;
    gpu_scene *s = &j->scene;
    if (gpu_ok(g))
        environment_identify(&j->request->global, j->assets, &s->environment, &g->error);
    RUN_STEP(j, STEP_ENVIRONMENT, PASS_ENVIRONMENT, s->environment.maps,
             environment_prepare(g, &s->environment, j->assets, j->limits, &j->sky));
    s->lights = lights_upload(g, &j->world, &s->environment);
    RUN_STEP(j, STEP_LIGHT_GRID, pass_if(!light_grid_needless(&s->lights, j->request), PASS_LIGHT_GRID), s->lights.grid,
             light_grid_upload(g, &s->lights, &j->world, j->request));
    if (traced)
        RUN_STEP(j, STEP_SKY_DISTRIBUTION, PASS_ENVIRONMENT, s->sky_distribution,
                 sky_distribution_build(g, &s->environment, false));
    else if (environment_peak_level(&s->environment, SKY_DIFFUSE) > 0 ||
             environment_peak_level(&s->environment, SKY_SPECULAR) > 0)
        RUN_STEP(j, STEP_SKY_PEAKS, PASS_ENVIRONMENT, s->sky_distribution,
                 sky_distribution_build(g, &s->environment, true));
    RUN_STEP(j, STEP_EMITTERS, pass_if(emitters_any(&j->world), PASS_EMITTERS), s->emitters,
             emitters_upload(g, &j->world, 0));
}

/* Shadow maps and probes. No view changes them. */
static void prepare_bakes(job *j)
{
    gpu *g = j->gpu;
    const gpu_scene *s = &j->scene;
    const probe_settings *settings = &j->request->probe_settings;
    bool probes_on = settings->enabled || j->request->global.bake_from.given;
    probe_captures captures = {0};
    probe_set baked = {0};
    materials_set_macros(g, &j->world, true);
    RUN_STEP(j, STEP_SHADOWS, pass_if(s->lights.any_shadowed || s->lights.count == 0, PASS_SHADOWS), j->shadows,
             shadows_draw(g, s, 0));
    RUN_STEP(j, STEP_CAPTURES, pass_if(probes_on, PASS_CAPTURES), captures, capture_probes(j));
    RUN_STEP(j, STEP_PROBES, pass_if(probes_on, PASS_PROBES), baked,
             bake_probes(g, s, &j->shadows, &captures, settings->bounces));
    j->probes = probes_for_camera(g, bake_rejoin(&baked, &captures), s, settings, j->view.camera.position);
}

static void prepare_light_transport(job *j, bool traced)
{
    const gpu_scene *s = &j->scene;
    const glisk_request *request = j->request;
    prepare_lights(j, traced);
    bool shadow_rays = s->lights.any_shadowed && (j->quality.shadow_rays || j->record);
    if (traced || scene_has(&j->world, INSTANCE_REFRACTS) || j->quality.world_rays || shadow_rays ||
        request->probe_settings.enabled || request->global.bake_from.given || j->world.screen_count > 0 ||
        s->emitters.count > 0)
        prepare_bvh(j);
    if (!traced)
        prepare_bakes(j);
}

static void prepare(job *j, bool lit, bool traced)
{
    prepare_geometry(j);
    if (lit)
        prepare_light_transport(j, traced);
    materials_set_macros(j->gpu, &j->world, false);
    if (j->view.camera.panorama)
        program_add_common_macro(j->gpu, "PANORAMA");
}

/* What is known of a new picture only once the device has finished it. */
typedef struct {
    bool made;
    double began_at, ended_at;
    readback shares;
} picture_report;

/* A run that compiled shaders says little of what the picture costs, so a sweep times another. */
static void rasterise(job *j, step *s, picture_report *report)
{
    gpu *g = j->gpu;
    if (step_find(j, s) && !(j->options.in_sweep && j->picture.cost_in_doubt))
        return;
    if (!j->options.in_sweep)
        steps_make_room(j, s);
    /* A straight ray is no straight line in a panorama. */
    ssr_settings ssr = j->request->ssr;
    ssr.enabled &= !j->view.camera.panorama;
    light_transport t = {g, &j->scene, &j->shadows, &j->probes, &j->quality, .ssr = &ssr};
    for (int attempt = 0; attempt < (j->options.in_sweep ? 2 : 1) && (attempt == 0 || j->picture.cost_in_doubt);
         attempt++) {
        textures_release(g, s->mark);
        unsigned first_runs = g->first_runs;
        timer_resume_noting(&j->timer, PASS_SCENE, &report->began_at);
        j->picture = frame_render(&t, &j->view, &j->mirrors, &j->timer, j->recent_layers);
        timer_resume_noting(&j->timer, PASS_FILTER, &report->ended_at);
        j->picture.cost_in_doubt = g->first_runs != first_runs;
    }
    report->made = true;
    report->shares = picture_measure_begin(g, &j->picture);
    step_keep(j, s);
}

static void report_end(gpu *g, picture_report *report, picture *made, cache_entry *entry)
{
    picture_measure_end(g, &report->shares, made);
    gpu_settle(g);
    made->cost_ms = report->ended_at - report->began_at;
    if (entry)
        memcpy(entry->value, made, sizeof *made);
    if (entry && !gpu_ok(g))
        entry->key = (digest){0};
}

static void path_trace(job *j, step *s)
{
    gpu *g = j->gpu;
    j->picture = (picture){0};
    bool found = step_find(j, s);
    if (!found || j->picture.paused) {
        timer_start(&j->timer, PASS_REFERENCE);
        reference_trace(g, &j->scene, &j->view, &j->quality,
                        (time_limit){j->options.reference_seconds, j->options.in_turns}, &j->picture);
        if (!j->picture.paused && scene_has(&j->world, INSTANCE_HAIRLINE))
            frame_overlay_hairlines(g, &j->scene, &j->view, &j->picture);
        timer_resume(&j->timer, PASS_SCENE);
        if (found)
            memcpy(s->entry->value, &j->picture, sizeof j->picture);
        else
            step_keep(j, s);
        /* A turn that fails leaves some pixels with more samples than others, so the entry must not be found again. */
        if (found && !gpu_ok(g))
            s->entry->key = (digest){0};
    }
}

/* Fails at once if the picture alone cannot fit the memory of a software device. */
static void check_memory(gpu *g, const output_spec *output, bool panorama, const glisk_limits *limits)
{
    /* The picture is held whole. A G-buffer, the sums and the filter's buffers are held for a bucket. */
    enum { PICTURE_BYTES = 4 * 16, SHADING_BYTES = 18 * 16 };
    view whole = view_of((camera){.panorama = panorama}, output->width, output->height);
    bucket_grid buckets = buckets_plan(&whole, &(mirror_list){0}, 0);
    unsigned long long needed =
        1ULL * PICTURE_BYTES * output->width * output->height + 1ULL * SHADING_BYTES * buckets.width * buckets.height;
    if (g->device.software && needed > limits->memory_bytes)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/output/width",
                        "%d by %d pixels need more than %llu MiB, and the limit memory_bytes leaves this renderer %llu",
                        output->width, output->height, needed >> 20, (unsigned long long)limits->memory_bytes >> 20);
}

void pipeline_render(job *j, glisk_result *out)
{
    gpu *g = j->gpu;
    const output_spec *output = &j->request->output;
    bool shaded = images_need_picture(output, &j->options), traced = output->renderer == RENDERER_REFERENCE;
    if (shaded && !traced)
        check_memory(g, output, j->request->camera.projection == PROJECTION_EQUIRECTANGULAR, j->limits);
    job_begin(j, shaded);
    if (j->view.camera.panorama && j->options.sequence)
        glisk_error_set(&g->error, GLISK_ERROR_INVALID, "/scene/camera/projection",
                        "a panorama cannot be a frame of a temporal sweep; leave `temporal` out");
    if (!traced)
        raster_check_triangles(g, &j->scene, &j->view, (selection){.by_camera = true});
    prepare(j, shaded, traced);
    history_record(j, shaded && !traced);
    bool pooled = j->record && shaded && !traced;
    if (pooled)
        j->quality = quality_of(j->request, &j->world, j->options.frame, j->record->depth + 1);
    for (int i = 0; i < output->repeat && gpu_ok(g); i++) {
        texture_mark mark = textures_mark(g);
        step s = {traced ? STEP_REFERENCE : STEP_PICTURE, &j->picture, sizeof j->picture,
                  .cached = output->cache && output->repeat == 1 && !pooled};
        picture_report report = {0};
        if (shaded && traced)
            path_trace(j, &s);
        else if (shaded)
            rasterise(j, &s, &report);
        if (j->picture.paused)
            out->paused_at = j->picture.traced_samples;
        else
            images_make(j, out);
        if (report.made)
            report_end(g, &report, &j->picture, s.entry);
        if (shaded && traced)
            j->picture.noise = reference_noise(g, &j->picture, j->exposure, j->request->tonemap);
        textures_release(g, mark);
        timer_lap(&j->timer);
    }
    timer_resume(&j->timer, PASS_SCENE);
    out->cost_ms = j->picture.cost_ms + (j->timer.ms[PASS_TEMPORAL] + j->timer.ms[PASS_OUTPUT]) / output->repeat;
    if (gpu_ok(g))
        out->facts = stats_describe(j, shaded);
    job_end(j);
    timer_end(&j->timer, out);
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

void pipeline_bake(job *j, const char *name, uint8_t **file, size_t *size)
{
    if (!check_bakeable(j->request, name, &j->gpu->error))
        return;
    job_begin(j, true);
    prepare(j, true, false);
    j->gpu->common_macros[0] = '\0';
    for (size_t i = 0; i < j->world.probe_count && gpu_ok(j->gpu); i++)
        if (strcmp(j->world.probes[i].spec->name, name) == 0)
            probe_file_export(j->gpu, &j->scene, &j->probes.set, (int)i, file, size);
    job_end(j);
    timer_end(&j->timer, &(glisk_result){0});
}

char *pipeline_inspect(job *j)
{
    gpu *g = j->gpu;
    const probe_settings *settings = &j->request->probe_settings;
    vec3s automatic[MAX_AUTO_PROBES];
    int count = 0;
    if (scene_build(j->request, j->limits, j->decoded, &j->world, &g->error))
        for (size_t i = 0; i < j->world.probe_count; i++)
            probe_file_load(g, &j->world, j->assets, j->limits, &j->world.probes[i]);
    if (gpu_ok(g) && settings->enabled && settings->automatic)
        auto_probes_place(&j->world, automatic, &count, &g->error);
    char *text = gpu_ok(g) ? scene_describe(j->request, &j->world, automatic, count, &g->error) : NULL;
    job_end(j);
    return text;
}
