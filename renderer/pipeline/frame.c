#include "pipeline/frame.h"

#include "gpu_scene/emitters.h"
#include "pipeline/gather.h"
#include "techniques/accumulation/adaptive.h"
#include "techniques/accumulation/resolve.h"
#include "techniques/diffuse/ambient.h"
#include "techniques/direct/area_lights.h"
#include "techniques/direct/lighting.h"
#include "techniques/reflections/filter.h"
#include "techniques/reflections/hiz.h"
#include "techniques/reflections/reflections.h"
#include "techniques/reflections/world_rays.h"
#include "techniques/temporal/temporal.h"

enum { MAX_LAYERS = 64 };

/* What the layers of one picture share. */
typedef struct {
    const job *job;
    timer *timer;
    view view;
    screen_source opaque_points, opaque_frame; /* what the rays of blended layers march */
    gathered_light mirrored_light[MAX_MIRRORS];
} shading;

/* One jittered frame of one layer. */
typedef struct {
    screen_source *source;
    int index;
    const frame_sums *sums;
    pace *pace;
    ray_blocks *thinned; /* if given, it receives the blocks of the one frame, some of which are thinned */
} frame;

/* A lattice over the pixel whose mean is the pixel's centre. It is visited in pairs of opposite points, so that the
 * first few frames are balanced too. */
static vec2s jitter_of(int index, int count)
{
    int pair = index == count - 1 && count % 2 ? count / 2 : (index / 2 + count / 4) % (count / 2);
    double from_middle = (0.5 * (count - 1) - pair) * (index % 2 ? 1 : -1);
    return (vec2s){{(float)(from_middle / count), (float)remainder(from_middle * 0.6180339887498949, 1)}};
}

/* Each frame of a sequence moves the lattice along an additive series that fills the pixel evenly (Roberts 2018). */
static vec2s jitter_shifted(vec2s jitter, uint32_t steps)
{
    return (vec2s){{(float)remainder(jitter.x + steps * 0.7548776662466927, 1),
                    (float)remainder(jitter.y + steps * 0.5698402909980532, 1)}};
}

static int rays_per_frame(const glisk_request *request)
{
    return request->ssr.enabled && request->ssr.rough == ROUGH_STOCHASTIC ? request->ssr.rays : 1;
}

static bool may_thin(const job *j)
{
    const ssr_settings *ssr = &j->request->ssr;
    bool plain_rays = !ssr->enabled || (ssr->rough == ROUGH_STOCHASTIC && ssr->rays == 1 && ssr->resolution_scale == 1);
    return plain_rays && temporal_samples(j) == 1 && !selection_any((selection){.with = INSTANCE_CATCHER}, &j->world);
}

/* Layer 0 is opaque; 1 is the nearest blended surface, 2 the next. */
static gbuffer_options layer_options(const job *j, int layer)
{
    return (gbuffer_options){.layer = layer,
                             .chosen = {.with = layer ? INSTANCE_BLENDED : INSTANCE_OPAQUE, .by_camera = true},
                             .wanted = WITH_RELIEF,
                             .samples = temporal_samples(j),
                             .traced = layer == 0 && j->request->ssr.enabled};
}

/* A mirror shows a blended surface as solid in the share of its frames that matches the surface's alpha. */
static gbuffer_options mirror_options(const job *j, float progress)
{
    return (gbuffer_options){.chosen = {.with = INSTANCE_IN_REFLECTIONS, .least_opacity = progress, .by_camera = true},
                             .wanted = WITH_RELIEF,
                             .samples = temporal_samples(j),
                             .traced = true,
                             .all_solid = true};
}

/* Takes one ray a pixel through the tiers. */
static void follow_rays(const shading *s, const ray_batch *rays, const screen_source *marched, screen_answers screen,
                        const frame_sums *sums)
{
    const job *j = s->job;
    texture_mark mark = textures_mark(j->gpu);
    if (marched) {
        timer_resume(s->timer, rays->mirror ? PASS_PLANAR : PASS_SSR);
        ssr_trace(j, rays, marched, &screen);
    }
    if (j->request->rays.enabled) {
        timer_start(s->timer, PASS_RAYS);
        screen = world_rays_trace(j, rays, &screen);
    }
    timer_resume(s->timer, PASS_REFLECTIONS);
    reflections_add(j, rays, &screen, sums);
    textures_release(j->gpu, mark);
}

/* Sends the reflection rays of the pixels on one mirror, or with 0 on none. They march `marched` first, if given. */
static void add_reflections(const shading *s, const frame *f, int mirror, block_list blocks,
                            const screen_source *marched)
{
    const job *j = s->job;
    const glisk_request *request = j->request;
    const view *v = &f->source->view;
    double scale = marched && !mirror ? request->ssr.resolution_scale : 1;
    screen_answers screen = screen_answers_create(j->gpu, (int)ceil(v->width * scale), (int)ceil(v->height * scale));
    int per_frame = rays_per_frame(request);
    ray_batch rays = {.senders = &f->source->surfaces,
                      .blocks = blocks,
                      .mirror = mirror,
                      .aimed = rays_can_aim(j) && scale == 1 && temporal_samples(j) > 1 &&
                               !(request->ssr.enabled && request->ssr.rough == ROUGH_BLUR),
                      .aimed_light = texture_create(j->gpu, GL_RGBA32F, v->width, v->height),
                      .seed = request->output.seed,
                      .frame = j->options.frame,
                      .count = per_frame * request->output.samples,
                      .jitter = v->jitter};
    for (int i = 0; i < per_frame && gpu_ok(j->gpu); i++) {
        rays.index = f->index * per_frame + i;
        if (rays.aimed) {
            timer_resume(s->timer, PASS_REFLECTIONS);
            emitters_shine(j, &rays);
        }
        if (j->world.screen_count > 0) {
            timer_start(s->timer, PASS_SCREENS);
            screens_reflect(j, &rays);
        }
        follow_rays(s, &rays, marched, screen, f->sums);
    }
}

static void add_mirror(const shading *s, const frame *f, int index)
{
    const job *j = s->job;
    gpu *g = j->gpu;
    timer_start(s->timer, PASS_PLANAR);
    block_list blocks = surface_blocks_traced(g, &f->source->surfaces, index + 1, &f->sums->states);
    if (blocks.count == 0)
        return;
    screen_source seen = {.view = view_mirrored(&f->source->view, &j->mirrors.all[index], j->world.box),
                          .surfaces = surface_buffer_create(g, s->view.width, s->view.height, true)};
    float within = (float)fmod(0.5 + j->options.frame * 0.6180339887498949, 1);
    gbuffer_options options = mirror_options(j, ((float)f->index + within) / (float)j->request->output.samples);
    gbuffer_capture(j, &seen.view, &options, &seen.surfaces);
    lighting_run(j, &seen.surfaces, true, f->index);
    ambient_spread(j, &s->mirrored_light[index], &seen.surfaces, seen.view.jitter, NULL);
    pyramid_build(g, &seen.surfaces);
    add_reflections(s, f, index + 1, blocks, &seen);
}

static void add_frame(const shading *s, const frame *f, const gbuffer_options *options, const gathered_light *light)
{
    const job *j = s->job;
    gpu *g = j->gpu;
    const ssr_settings *ssr = &j->request->ssr;
    const screen_source *marched = ssr->enabled ? &s->opaque_frame : NULL;
    surface_buffer *surfaces = &f->source->surfaces;
    texture_mark mark = textures_mark(g);
    timer_start(s->timer, PASS_GBUFFER);
    raster_target drawn = gbuffer_rasterise(j, &f->source->view, options);
    surfaces->shown = pace_frame(g, f->pace, f->index, &f->source->view, &drawn, surfaces);
    gbuffer_fill(j, &f->source->view, options, &drawn, &surfaces->shown, surfaces);
    timer_start(s->timer, PASS_LIGHTING);
    lighting_run(j, surfaces, true, f->index);
    ambient_spread(j, light, surfaces, f->source->view.jitter, f->sums);
    if (ssr->enabled)
        timer_start(s->timer, PASS_SSR);
    if (options->traced && ssr->trace == TRACE_HIZ)
        pyramid_build(g, surfaces);
    timer_start(s->timer, PASS_REFLECTIONS);
    if (f->thinned) {
        *f->thinned = thinning_divide(g, surfaces, f->sums->albedo);
        mark = textures_mark(g);
        add_reflections(s, f, 0, f->thinned->thin, marched);
    }
    add_reflections(s, f, 0, f->thinned ? f->thinned->dense : surface_blocks_traced(g, surfaces, 0, &f->sums->states),
                    marched);
    for (int i = 0; i < j->mirrors.count; i++) {
        textures_release(g, mark);
        add_mirror(s, f, i);
    }
    textures_release(g, mark);
}

/* Shades a layer in `source`, and lays it over the picture so far. */
static void shade_layer(const shading *s, gbuffer_options options, screen_source *source, const gathered_light *light)
{
    const job *j = s->job;
    int samples = j->request->output.samples;
    texture_mark mark = textures_mark(j->gpu);
    timer_resume(s->timer, PASS_GBUFFER);
    bool over = source != &s->opaque_frame;
    /* The sums of a sheer layer also have room for the share of world-space rays. */
    bool sheer = over || j->request->rays.enabled || selection_any((selection){.with = INSTANCE_CATCHER}, &j->world);
    frame_sums sums = frame_sums_create(j->gpu, s->view.width, s->view.height, sheer);
    pace paced = pace_begin(j->gpu, &sums, samples, rays_per_frame(j->request));
    gbuffer_clear(j->gpu, &source->surfaces);
    bool thins = !over && may_thin(j);
    ray_blocks blocks = {0};
    for (int i = 0; i < samples && gpu_ok(j->gpu); i++) {

        source->view = s->view;
        source->view.jitter = jitter_shifted(jitter_of(i, samples), j->options.frame);
        add_frame(s, &(frame){source, i, &sums, &paced, thins ? &blocks : NULL}, &options, light);
    }
    pace_end(&paced);
    timer_start(s->timer, PASS_FILTER);
    if (!thins)
        blocks.dense = blocks_with_light(j->gpu, sums.albedo);
    filtered_light filtered =
        filter_reflections(j, &source->surfaces, &sums, &blocks,
                           (int)fmin((double)rays_per_frame(j->request) * temporal_samples(j), INT32_MAX));
    resolve_picture(j, &sums, filtered, over, &j->picture);
    textures_release(j->gpu, mark);
}

static bool has_clearcoat(const scene *world)
{
    for (size_t i = 0; i < world->instance_count; i++)
        if (world->materials[world->instances[i].material].clearcoat > 0)
            return true;
    return false;
}

static void shade_clearcoat(const shading *s, const gathered_light *light)
{
    gpu *g = s->job->gpu;
    texture_mark mark = textures_mark(g);
    gbuffer_options options = layer_options(s->job, 0);
    options.wanted = CLEARCOAT;
    options.traced = false;
    screen_source source = {.surfaces = surface_buffer_create(g, s->view.width, s->view.height, true)};
    shade_layer(s, options, &source, light);
    textures_release(g, mark);
}

static int count_layers(const shading *s, surface_buffer *scratch)
{
    texture_mark mark = textures_mark(s->job->gpu);
    int count = 0;
    for (; count <= MAX_LAYERS; count++) {
        gbuffer_options options = layer_options(s->job, count + 1);
        gbuffer_capture(s->job, &s->view, &options, scratch);
        if (scratch->shown.count == 0)
            break;
    }
    textures_release(s->job->gpu, mark);
    return count;
}

/* From the back to the front. */
static void shade_blended_layers(const shading *s)
{
    const job *j = s->job;
    timer_resume(s->timer, PASS_GBUFFER);
    screen_source source = {.surfaces = surface_buffer_create(j->gpu, s->view.width, s->view.height, true)};
    int count = count_layers(s, &source.surfaces);
    if (count > MAX_LAYERS)
        glisk_error_set(&j->gpu->error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
                        "more than %d blended surfaces lie behind one another; use `alpha_mode` \"mask\" for some",
                        MAX_LAYERS);
    for (int layer = count; layer > 0 && gpu_ok(j->gpu); layer--) {
        texture_mark mark = textures_mark(j->gpu);
        timer_start(s->timer, PASS_DIFFUSE);
        gathered_light light = gather_diffuse(j, &s->view, layer_options(j, layer), &s->opaque_points, NULL);
        shade_layer(s, layer_options(j, layer), &source, &light);
        textures_release(j->gpu, mark);
    }
}

void shade_check_memory(const job *j)
{
    /* The picture, a G-buffer, the sums and the filter's buffers are all held at once. */
    enum { LEAST_BYTES_PER_PIXEL = 22 * 16 };
    const output_spec *output = &j->request->output;
    unsigned long long needed = 1ULL * LEAST_BYTES_PER_PIXEL * output->width * output->height;
    if (j->gpu->device.software && needed > j->limits->memory_bytes)
        glisk_error_set(&j->gpu->error, GLISK_ERROR_TOO_LARGE, "/output/width",
                        "%d by %d pixels need more than %llu MiB, and the limit memory_bytes leaves this renderer %llu",
                        output->width, output->height, needed >> 20, (unsigned long long)j->limits->memory_bytes >> 20);
}

void shade_picture(job *j, timer *t)
{
    gpu *g = j->gpu;
    shading s = {.job = j, .timer = t, .view = view_of(j->eye, j->request->output.width, j->request->output.height)};
    bool blended = selection_any((selection){.with = INSTANCE_BLENDED}, &j->world);
    timer_start(t, PASS_DIFFUSE);
    j->picture = picture_create(g, s.view.width, s.view.height);
    texture_mark mark = textures_mark(g);
    gathered_light light = gather_diffuse(j, &s.view, layer_options(j, 0), NULL, blended ? &s.opaque_points : NULL);
    s.opaque_frame.wall_edge_on = view_misses_wall(&s.view, &j->world);
    s.opaque_frame.surfaces = surface_buffer_create(g, s.view.width, s.view.height, true);
    for (int i = 0; i < j->mirrors.count; i++) {
        timer_resume(t, PASS_PLANAR);
        view mirrored = view_mirrored(&s.view, &j->mirrors.all[i], j->world.box);
        s.mirrored_light[i] = gather_diffuse(j, &mirrored, mirror_options(j, 0.5F), NULL, NULL);
    }
    shade_layer(&s, layer_options(j, 0), &s.opaque_frame, &light);
    if (has_clearcoat(&j->world))
        shade_clearcoat(&s, &light);
    if (blended)
        shade_blended_layers(&s);
    timer_resume(t, PASS_FILTER);
    resolve_figures(g, &j->picture);
    textures_release(g, mark);
}
