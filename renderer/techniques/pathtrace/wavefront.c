#include "techniques/pathtrace/wavefront.h"

#include <stdlib.h>

#include "gpu_scene/selection.h"
#include "tables/paths.h"
#include "techniques/pathtrace/sky_pool.h"

/* A processor wants a batch that stays in its caches, and a GPU one that fills it for many bounces. */
enum { SOFTWARE_PATHS = 1 << 17, HARDWARE_PATHS = 1 << 19, SLOT_ROW = 1 << SLOT_ROW_BITS };

static traced_features features_of(const scene *world)
{
    const unsigned usual = INSTANCE_CASTS_SHADOW | INSTANCE_IN_REFLECTIONS;
    traced_features has = {.unlit = scene_has(world, INSTANCE_UNLIT)};
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        const material *m = &world->materials[placed->material];
        if (placed->flags & INSTANCE_HAIRLINE)
            continue;
        has.maps |= instance_is_mapped(world, placed);
        has.translucent |= m->one_sided || placed->flags & (INSTANCE_BLENDED | INSTANCE_ALPHA_VARIES);
        has.coats |= m->clearcoat > 0;
        has.catchers |= (placed->flags & INSTANCE_CATCHER) != 0;
        has.flagged |= has.catchers || (placed->flags & usual) != usual;
    }
    for (size_t i = 0; i < world->light_count; i++)
        has.lamps |= world->lights[i].type == LIGHT_POINT || world->lights[i].type == LIGHT_SPOT;
    return has;
}

static texture reflected_instances(gpu *g, const gpu_scene *s)
{
    uint32_t *rows = gpu_host_memory(g, s->world->instance_count, sizeof *rows);
    for (size_t i = 0; rows && i < s->world->instance_count; i++)
        rows[i] = s->world->instances[i].flags & INSTANCE_IN_REFLECTIONS;
    texture table = texture_create_table(g, GL_R32UI, s->world->instance_count, rows);
    free(rows);
    return table;
}

wavefront wavefront_create(gpu *g, const gpu_scene *s, const view *v, const quality *q, path_guide guide)
{
    double most = fmin(g->device.software ? SOFTWARE_PATHS : HARDWARE_PATHS,
                       floor((double)g->max_texture_size / SLOT_TEXELS) * SLOT_ROW);
    int rows = (int)ceil(fmin((double)v->width * v->height * fmin(q->samples, SAMPLE_SPAN), most) / SLOT_ROW);
    return (wavefront){s,
                       v,
                       q,
                       features_of(s->world),
                       .capacity = rows * SLOT_ROW,
                       .slots = texture_create(g, GL_RGBA32UI, SLOT_ROW, rows * SLOT_TEXELS),
                       .queues = texture_create(g, GL_R32UI, SLOT_ROW, rows * QUEUES),
                       .queue_lengths = texture_create_zeroed(g, GL_R32UI, QUEUES, 1),
                       .lengths_read = texture_create(g, GL_RGBA32F, QUEUES, 1),
                       .instance_reflected = reflected_instances(g, s),
                       .sky_pool =
                           texture_create_table(g, GL_RGBA32F, (size_t)SKY_POOL_POINTS * SKY_POINT_TEXELS, NULL),
                       .guide = guide};
}

static uint32_t seed_of(const wavefront *w, const path_batch *batch)
{
    return batch->learning ? ~w->quality->seed : w->quality->seed;
}

void wavefront_run(gpu *g, const wavefront *w, const path_batch *batch, int jobs)
{
    uniform_texture(g, "slots", w->slots);
    uniform_texture(g, "queues", w->queues);
    uniform_texture(g, "queue_lengths", w->queue_lengths);
    uniform_pair(g, "picture_size", w->view->width, w->view->height);
    uniform_number(g, "first_pixel", batch->first_pixel);
    uniform_number(g, "pixel_stride", batch->pixel_stride);
    uniform_number(g, "first_sample", batch->first_sample);
    uniform_number(g, "run_length", batch->run_length);
    uniform_number(g, "learning", batch->learning);
    uniform_number(g, "seed", seed_of(w, batch));
    uniform_number(g, "run_bits", ceil(log2(ceil(w->quality->samples / 2.0))));
    uniform_number(g, "job_count", jobs);
    program_run(g, (int)fmax(jobs, 1), 1);
}

static void run_in_scene(gpu *g, const wavefront *w, const path_batch *batch, int jobs)
{
    gpu_scene_bind(g, w->scene);
    view_bind(g, w->view);
    uniform_number(g, "faint_roughness", w->quality->faint_roughness);
    uniform_number(g, "backdrop", w->quality->backdrop);
    wavefront_run(g, w, batch, jobs);
}

static void start_paths(gpu *g, const wavefront *w, const path_batch *batch, int count)
{
    program_use(g, "reference_camera", w->view->camera.aperture > 0 ? "DEFOCUSED" : "", NULL);
    uniform_number(g, "near", w->view->camera.near);
    uniform_number(g, "rare_sums", w->has.catchers || w->has.unlit);
    run_in_scene(g, w, batch, count);
}

static const char *sky_macros(const gpu_scene *s)
{
    return s->sky_distribution.rows == 0           ? ""
           : environment_is_split(&s->environment) ? "SKY_MAP,SKIES_APART"
                                                   : "SKY_MAP";
}

static void intersect(gpu *g, const wavefront *w, const path_batch *batch, int count)
{
    const gpu_scene *s = w->scene;
    program_use(g, "reference_intersect", bvh_macro(&s->tlas), maps_macro(&s->maps), screens_macro(s->world),
                sky_macros(s), w->has.flagged ? "FLAGGED" : "", NULL);
    run_in_scene(g, w, batch, count);
}

static void shade(gpu *g, const wavefront *w, const path_batch *batch, int count, int depth)
{
    const gpu_scene *s = w->scene;
    traced_features has = w->has;
    bool culled = s->lights.grid.level_count > 0;
    program_use(g, "reference_shade", maps_macro(&s->maps), screens_macro(s->world), sky_macros(s),
                has.maps ? "MAPS" : "", culled || s->world->light_count > 0 ? "LIGHTS" : "", culled ? "CULLED" : "",
                has.lamps ? "LAMPS" : "", s->lights.any_box ? "BOXES" : "", s->emitters.count > 0 ? "EMITTERS" : "",
                has.translucent ? "TRANSLUCENT" : "", has.coats ? "COATS" : "", has.flagged ? "FLAGGED" : "",
                has.catchers ? "CATCHERS" : "", has.unlit ? "UNLIT" : "", NULL);
    uniform_texture(g, "instance_reflected", w->instance_reflected);
    uniform_texture(g, "sky_pool", w->sky_pool);
    uniform_texture(g, "guide", w->guide.trees);
    uniform_floats(g, "guide_eye", w->view->camera.position.raw);
    uniform_number(g, "guide_pixels", w->guide.cell_pixels);
    /* Noise shows most at the first surfaces. */
    uniform_number(g, "sky_draws", depth == 0 ? 4 : depth == 1 ? 2 : 1);
    uniform_number(g, "glint_draws", depth == 0 ? 8 : depth == 1 ? 2 : 1);
    run_in_scene(g, w, batch, count);
}

static void trace_shadows(gpu *g, const wavefront *w, const path_batch *batch, int queue, int count)
{
    const gpu_scene *s = w->scene;
    program_use(g, "reference_shadow", bvh_macro(&s->tlas), maps_macro(&s->maps), w->has.maps ? "MAPS" : "", NULL);
    uniform_number(g, "queue", queue);
    run_in_scene(g, w, batch, count);
}

/* How many slots the last pass put in each queue. */
static void lengths_read(gpu *g, const wavefront *w, const path_batch *batch, int lengths[QUEUES])
{
    program_use(g, "reference_lengths", NULL);
    uniform_texture(g, "out_lengths", w->lengths_read);
    wavefront_run(g, w, batch, QUEUES);
    gpu_wait(g);
    float *texels = texture_read(g, w->lengths_read, GL_FLOAT);
    for (size_t queue = 0; queue < QUEUES; queue++)
        lengths[queue] = texels ? (int)texels[4 * queue] : 0;
    free(texels);
}

/* Every pass runs at least once, so an empty batch compiles them all. */
void wavefront_trace(gpu *g, const wavefront *w, const path_batch *batch)
{
    int lengths[QUEUES] = {[QUEUE_RAYS] = batch->pixel_count * batch->run_length};
    if (w->scene->sky_distribution.rows > 0)
        sky_pool_fill(g, w->scene, seed_of(w, batch), batch->first_sample / SAMPLE_SPAN, w->sky_pool);
    start_paths(g, w, batch, lengths[QUEUE_RAYS]);
    for (int depth = 0; depth == 0 || lengths[QUEUE_RAYS] > 0; depth++) {
        intersect(g, w, batch, lengths[QUEUE_RAYS]);
        lengths_read(g, w, batch, lengths);
        shade(g, w, batch, lengths[QUEUE_HITS], depth);
        lengths_read(g, w, batch, lengths);
        trace_shadows(g, w, batch, QUEUE_SHADOWS, lengths[QUEUE_SHADOWS]);
        if (lengths[QUEUE_WINDOWS] > 0)
            trace_shadows(g, w, batch, QUEUE_WINDOWS, lengths[QUEUE_WINDOWS]);
    }
}
