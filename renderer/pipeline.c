#include "pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "bake.h"
#include "facts.h"
#include "passes/emitters.h"
#include "passes/environment.h"
#include "passes/gbuffer.h"
#include "passes/geometry.h"
#include "passes/lighting.h"
#include "passes/output.h"
#include "passes/probes.h"
#include "passes/shadows.h"
#include "shade.h"

enum {
    READS_BAKED = READS_STATIC_SHAPES | READS_STATIC_MATERIALS | READS_LIGHT_PLACES | READS_LIGHT_COLORS | READS_SKY |
                  READS_PROBES,
    READS_PICTURE = READS_BAKED | READS_DYNAMIC_SHAPES | READS_DYNAMIC_MATERIALS | READS_VIEW,
    /* Every warm request makes a new picture, and only the latest is likely to be tone-mapped again. */
    PICTURES_KEPT = 2,
};

/* A step whose result is cached. */
typedef struct {
    const char *name;
    pass_id pass;
    unsigned reads;                                 /* of the request */
    void (*reads_also)(const job *j, hasher *hash); /* assets, and the results of earlier steps */
    bool (*switched_off)(const job *j);             /* it then leaves an empty result, and is not reported */
    void (*run)(job *j);
    size_t offset, size;    /* of its result in the job */
    void (*follow)(job *j); /* cheap work that needs its result and is not cached */
} step;

#define RESULT(member) .offset = offsetof(job, member), .size = sizeof(((job *)0)->member)

typedef struct {
    job *job;
    cache *results;
    timer timer;
} pipeline;

static void hash_sky(const job *j, hasher *hash)
{
    hasher_add(hash, &j->sky_content, sizeof j->sky_content);
}

/* Shadow maps depend on where the suns stand and on what lets light through, and are drawn about the scene's origin. */
static void hash_casters(const job *j, hasher *hash)
{
    for (size_t i = 0; i < j->world.instance_count; i++) {
        const instance *placed = &j->world.instances[i];
        float alpha = placed->flags & INSTANCE_CLEAR ? 0 : j->world.materials[placed->material].base_color.w;
        hasher_add(hash, &alpha, sizeof alpha);
    }
    for (size_t i = j->world.light_count; i < j->lights.count; i++)
        hasher_add(hash, &j->lights.all[i].direction, sizeof(vec3s));
    hasher_add(hash, j->world.origin, sizeof j->world.origin);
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

static void prepare_for_rays(job *j)
{
    probes_find_homes(j);
    j->emitters = emitters_upload(j, 0);
}

static bool probes_off(const job *j)
{
    return !j->request->probe_settings.enabled && !j->request->global.bake_from.given;
}

static const step geometry_step = {
    "meshes", PASS_MESHES, .reads_also = meshes_hash, .run = meshes_upload, RESULT(meshes), .follow = instances_upload,
};

static const step light_steps[] = {
    {"environment", PASS_ENVIRONMENT, .reads_also = hash_sky, .run = environment_prepare, RESULT(sky),
     .follow = lights_upload},
    {"shadows", PASS_SHADOWS, READS_STATIC_SHAPES | READS_DYNAMIC_SHAPES | READS_LIGHT_PLACES, hash_casters,
     shadows_off, draw_all_shadows, RESULT(shadows), .follow = probe_volumes_upload},
    {"probes", PASS_PROBES, READS_BAKED, hash_sky, probes_off, bake_probes, RESULT(probes), .follow = prepare_for_rays},
};

/* It times its own passes. */
static const step picture_step = {"picture", .reads = READS_PICTURE, .reads_also = hash_sky, RESULT(picture)};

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
    if (s == &picture_step) {
        shade_picture(p->job, &p->timer);
        return;
    }
    if (!s->switched_off || !s->switched_off(p->job))
        timer_start(&p->timer, s->pass);
    s->run(p->job);
}

static void step_run(pipeline *p, const step *s, bool use_cache)
{
    job *j = p->job;
    if (!gpu_ok(j->gpu))
        return;
    void *result = (char *)j + s->offset;
    digest key = use_cache ? step_key(s, j) : (digest){0};
    cache_entry *entry = use_cache ? cache_find(p->results, &key) : NULL;
    if (entry) {
        memcpy(result, entry->value, s->size);
        p->timer.cached |= entry->passes;
    } else {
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

static void make_images(pipeline *p, glisk_result *out)
{
    job *j = p->job;
    const output_spec *output = &j->request->output;
    surface_buffer centres = {0};
    if (wants_image(output, image_is_data)) {
        timer_start(&p->timer, PASS_GBUFFER);
        centres = surface_buffer_create(j->gpu, output->width, output->height, true);
        view v = view_of(j->eye, output->width, output->height);
        gbuffer_capture(j, &v, &(gbuffer_options){0}, &centres);
    }
    timer_start(&p->timer, PASS_OUTPUT);
    for (size_t i = 0; i < output->image_count; i++) {
        free(out->images[i].pixels);
        out->images[i] = output_image(j, output->images[i], &centres);
    }
    out->image_count = output->image_count;
}

static void run_steps(pipeline *p, glisk_result *out)
{
    job *j = p->job;
    const output_spec *output = &j->request->output;
    bool shaded = wants_image(output, image_is_shaded);
    step_run(p, &geometry_step, output->cache);
    if (shaded)
        environment_identify(j);
    for (size_t i = 0; shaded && i < sizeof light_steps / sizeof *light_steps; i++)
        step_run(p, &light_steps[i], output->cache);
    for (int i = 0; i < output->repeat && gpu_ok(j->gpu); i++) {
        texture_mark mark = textures_mark(j->gpu);
        if (shaded)
            step_run(p, &picture_step, output->cache && output->repeat == 1);
        make_images(p, out);
        textures_release(j->gpu, mark);
        timer_lap(&p->timer);
    }
    timer_resume(&p->timer, PASS_SCENE);
    if (gpu_ok(j->gpu))
        out->facts = facts_describe(j, shaded);
}

void pipeline_run(job *j, cache *results, glisk_result *out)
{
    gpu *g = j->gpu;
    pipeline p = {.job = j, .results = results, .timer = timer_begin(g, j->request->output.repeat)};
    if (gpu_ok(g) && scene_build(j->request, j->limits, j->decoded, &j->world, &g->error)) {
        if (camera_place(j->request, &j->world, &j->eye, &g->error) &&
            mirrors_find(&j->world, &j->eye, &j->mirrors, &g->error))
            run_steps(&p, out);
        instances_release(&j->placed);
        free(j->lights.all);
        scene_release(&j->world);
    }
    cache_trim_kind(results, g, &picture_step, PICTURES_KEPT);
    cache_trim(results, g, g->error.code == GLISK_ERROR_MEMORY ? 0 : j->limits->cache_bytes);
    timer_end(&p.timer, out);
}
