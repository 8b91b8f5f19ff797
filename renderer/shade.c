#include "shade.h"

#include "passes/ambient.h"
#include "passes/filter.h"
#include "passes/gbuffer.h"
#include "passes/lighting.h"
#include "passes/pyramid.h"
#include "passes/reflections.h"
#include "passes/resolve.h"
#include "passes/ssr.h"

/* Diffuse light is gathered at every other pixel each way. */
enum { DIFFUSE_RAYS_PER_SAMPLE = 2 };

/* A lattice over the pixel whose mean is the pixel's centre. */
static vec2s jitter_of(int index, int count)
{
    double from_middle = index - 0.5 * (count - 1);
    return (vec2s){{(float)(from_middle / count), (float)remainder(from_middle * 0.6180339887498949, 1)}};
}

static void gather_diffuse(const job *j, const view *v, surface_buffer *points, const gathered_light *light)
{
    gpu *g = j->gpu;
    const glisk_request *request = j->request;
    texture_mark mark = textures_mark(g);
    bool on_screen = request->ssr.enabled;
    view sparse = {.camera = v->camera, .width = points->width, .height = points->height};
    gbuffer_capture(j, &sparse, &(gbuffer_options){.traced = on_screen, .always_flags = INSTANCE_IN_REFLECTIONS},
                    points);
    screen_answers screen = screen_answers_create(g, points->width, points->height);
    ray_batch rays = {
        .senders = points, .blocks = points->shown, .diffuse = true, .seed = ~request->output.seed, .count = 1};
    if (on_screen) {
        /* The surfaces that rays hit on the screen need some ambient light of their own to begin with. */
        lighting_run(j, points, false);
        pyramid_build(g, points);
        diffuse_add(j, &rays, &screen, light);
    }
    rays.seed = request->output.seed;
    rays.count = DIFFUSE_RAYS_PER_SAMPLE * request->output.samples;
    for (; rays.index < rays.count && gpu_ok(g); rays.index++) {
        if (on_screen)
            ssr_trace(j, &rays, points, &sparse, &screen);
        diffuse_add(j, &rays, &screen, light);
        gpu_wait(g);
    }
    diffuse_filter(g, light, rays.count);
    textures_release(g, mark);
}

static int rays_per_frame(const glisk_request *request)
{
    return request->ssr.enabled && request->ssr.rough == ROUGH_STOCHASTIC ? request->ssr.rays : 1;
}

static void add_reflections(const job *j, timer *t, const view *v, const surface_buffer *frame, int index,
                            const frame_sums *sums)
{
    gpu *g = j->gpu;
    const glisk_request *request = j->request;
    double scale = request->ssr.enabled ? request->ssr.resolution_scale : 1;
    texture_mark mark = textures_mark(g);
    screen_answers screen = screen_answers_create(g, (int)ceil(v->width * scale), (int)ceil(v->height * scale));
    int per_frame = rays_per_frame(request);
    ray_batch rays = {.senders = frame,
                      .blocks = blocks_with_flags(g, frame->shape, SURFACE_TRACED, SURFACE_TRACED),
                      .seed = request->output.seed,
                      .count = per_frame * request->output.samples,
                      .jitter = v->jitter};
    for (int i = 0; i < per_frame && gpu_ok(g); i++) {
        void (*enter)(timer *, pass_id) = i == 0 ? timer_start : timer_resume;
        rays.index = index * per_frame + i;
        if (request->ssr.enabled) {
            enter(t, PASS_SSR);
            if (i == 0 && request->ssr.trace == TRACE_HIZ)
                pyramid_build(g, frame);
            ssr_trace(j, &rays, frame, v, &screen);
        }
        enter(t, PASS_REFLECTIONS);
        reflections_add(j, &rays, &screen, sums);
    }
    textures_release(g, mark);
}

void shade_picture(job *j, timer *t)
{
    gpu *g = j->gpu;
    const output_spec *output = &j->request->output;
    view v = {.camera = j->eye, .width = output->width, .height = output->height};
    timer_start(t, PASS_DIFFUSE);
    j->picture = picture_create(g, v.width, v.height);
    texture_mark mark = textures_mark(g);
    surface_buffer points = surface_buffer_create(g, (v.width + 1) / 2, (v.height + 1) / 2, true);
    gathered_light light = gathered_light_create(g, &points);
    gather_diffuse(j, &v, &points, &light);

    timer_resume(t, PASS_GBUFFER);
    surface_buffer frame = surface_buffer_create(g, v.width, v.height, true);
    frame_sums sums = frame_sums_create(g, v.width, v.height);
    for (int i = 0; i < output->samples && gpu_ok(g); i++) {
        texture_mark frame_mark = textures_mark(g);
        v.jitter = jitter_of(i, output->samples);
        timer_start(t, PASS_GBUFFER);
        gbuffer_capture(j, &v, &(gbuffer_options){.traced = j->request->ssr.enabled}, &frame);
        timer_start(t, PASS_LIGHTING);
        lighting_run(j, &frame, true);
        ambient_spread(j, &light, &frame, v.jitter, &sums);
        add_reflections(j, t, &v, &frame, i, &sums);
        textures_release(g, frame_mark);
    }

    timer_start(t, PASS_FILTER);
    texture filtered = filter_reflections(j, &frame, &sums, rays_per_frame(j->request) * output->samples);
    resolve_picture(j, &sums, filtered, &j->picture);
    resolve_shares(g, &j->picture);
    textures_release(g, mark);
}
