#include "pipeline/gather.h"

#include "gpu_scene/emitters.h"
#include "techniques/direct/area_lights.h"
#include "techniques/direct/lighting.h"
#include "techniques/reflections/hiz.h"
#include "techniques/reflections/world_rays.h"
#include "techniques/temporal/temporal.h"

enum { RAYS_PER_SAMPLE = 2, FEW_SAMPLES = 4, FILTER_ROUNDS = 4 };

/* In pixels. Diffuse light has no more detail in a larger picture, and few rays cannot resolve all that it has. */
static double point_spacing(const view *v, int samples)
{
    bool few = samples < FEW_SAMPLES;
    double points_across = few ? 80 : 190 * pow(fmax(samples / 6.0, 1), 0.2);
    return fmin(fmax(sqrt((double)v->width * v->height) / points_across, 1), few ? 8 : 4);
}

static void add_rays(const job *j, ray_batch *rays, const screen_source *source, const gathered_light *light)
{
    texture_mark mark = textures_mark(j->gpu);
    screen_answers screen = screen_answers_create(j->gpu, rays->senders->width, rays->senders->height);
    for (rays->index = 0; rays->index < rays->count && gpu_ok(j->gpu); rays->index++) {
        /* Aimed rays are the less noisy kind, so one serves two rounds. */
        if (rays->aimed && rays->index % 2 == 0) {
            ray_batch twins = *rays;
            twins.index /= 2;
            twins.count = (rays->count + 1) / 2;
            emitters_shine(j, &twins);
        }
        if (source)
            ssr_trace(j, rays, source, &screen);
        texture_mark traced = textures_mark(j->gpu);
        screen_answers answers = j->request->rays.enabled ? world_rays_trace(j, rays, &screen) : screen;
        diffuse_add(j, rays, &answers, light);
        textures_release(j->gpu, traced);
        gpu_wait(j->gpu);
    }
    textures_release(j->gpu, mark);
}

static void gather_at(const job *j, const screen_source *points, const screen_source *behind,
                      const gathered_light *light)
{
    gpu *g = j->gpu;
    const glisk_request *request = j->request;
    const surface_buffer *surfaces = &points->surfaces;
    bool on_screen = request->ssr.enabled && request->ssr.diffuse;
    texture_mark mark = textures_mark(g);
    ray_batch rays = {.senders = surfaces,
                      .blocks = surfaces->shown,
                      .diffuse = true,
                      .aimed = rays_can_aim(j),
                      .aimed_light = texture_create(g, GL_RGBA32F, surfaces->width, surfaces->height),
                      .seed = ~request->output.seed,
                      .frame = j->options.frame,
                      .count = 1};
    if (j->world.screen_count > 0) {
        ray_batch shadow_rays = rays;
        shadow_rays.count = RAYS_PER_SAMPLE * request->output.samples;
        screens_gather(j, &shadow_rays, light);
    }
    if (on_screen && !behind) {
        /* The surfaces that rays hit on the screen need some ambient light of their own to begin with. */
        lighting_run(j, surfaces, false, 0);
        pyramid_build(g, surfaces);
        add_rays(j, &rays, NULL, light);
    }
    rays.seed = request->output.seed;
    rays.count = RAYS_PER_SAMPLE * request->output.samples;
    add_rays(j, &rays, !on_screen ? NULL : behind ? behind : points, light);
    diffuse_filter(g, light, &surfaces->shown, RAYS_PER_SAMPLE * temporal_samples(j), FILTER_ROUNDS);
    textures_release(g, mark);
}

gathered_light gather_diffuse(const job *j, const view *v, gbuffer_options options, const screen_source *behind,
                              screen_source *own)
{
    gpu *g = j->gpu;
    screen_source points = {.view = view_reduced(v, point_spacing(v, temporal_samples(j)))};
    points.wall_edge_on = view_misses_wall(&points.view, &j->world);
    gathered_light light = gathered_light_create(j, points.view.width, points.view.height);
    texture_mark mark = textures_mark(g);
    points.surfaces = surface_buffer_create(g, points.view.width, points.view.height, true);
    options.traced = j->request->ssr.enabled && j->request->ssr.diffuse && !behind;
    options.all_solid = true;
    options.wanted = WITHOUT_RELIEF;
    options.samples = 1;
    gbuffer_capture(j, &points.view, &options, &points.surfaces);
    gathered_light_place(g, &light, &points.surfaces);
    gather_at(j, &points, behind, &light);
    if (own)
        *own = points;
    else
        textures_release(g, mark);
    return light;
}
