#include "pipeline/frame.h"

#include "pipeline/gather.h"
#include "pipeline/layer.h"
#include "tables/geometry.h"
#include "techniques/accumulation/hairlines.h"
#include "techniques/cache/cache.h"
#include "techniques/reflections/filter.h"

enum { MAX_LAYERS = 64, SPARE_PEELS = 3, OVERLAY_FRAMES = 16, MOST_MARCHED_PIXELS = 2048 * 1152 };

static bool is_coated(const material *m)
{
    return m->clearcoat > 0;
}

static bool is_translucent(const material *m)
{
    return m->diffuse_transmission > 0;
}

static bool any_chosen(const scene *world, selection chosen, bool (*has)(const material *))
{
    for (size_t i = 0; i < world->instance_count; i++)
        if (has(&world->materials[world->instances[i].material]) && selection_has(chosen, world, &world->instances[i]))
            return true;
    return false;
}

/* What a layer's surfaces show beside their front: refracted light, light from their backs, and a clearcoat. */
static void shade_other_sides(const frame *f, gbuffer_options front, const irradiance_grid *light)
{
    const light_transport *t = &f->transport;
    gpu *g = t->gpu;
    const scene *world = t->scene->world;
    bool refracts = front.chosen.with & INSTANCE_REFRACTS,
         translucent = any_chosen(world, front.chosen, is_translucent),
         coated = (front.layer == 0 || refracts) && any_chosen(world, front.chosen, is_coated);
    if (!refracts && !translucent && !coated)
        return;
    texture_mark mark = textures_mark(g);
    screen_source source = {.surfaces = gbuffer_create(g, f->buckets.width, f->buckets.height, world)};
    gbuffer_options options = front;
    options.ssr = NULL;
    options.opaque_depth = f->opaque_points_depth;
    if (refracts) {
        frame bent = *f;
        quality more_rays = *t->quality;
        more_rays.reflection_rays *= more_rays.refraction_rays;
        bent.transport.quality = &more_rays;
        options.side = SIDE_REFRACTED;
        shade_layer(&bent, options, &source, light);
    }
    if (translucent) {
        options.side = SIDE_BACK;
        timer_start(f->timer, PASS_DIFFUSE);
        irradiance_grid behind = gather_diffuse(t, &f->view, options, &f->opaque_points, NULL);
        shade_layer(f, options, &source, &behind);
    }
    if (coated) {
        options.side = SIDE_FRONT;
        options.wanted = LAYER_CLEARCOAT;
        shade_layer(f, options, &source, light);
    }
    textures_release(g, mark);
}

static void shade_over(const frame *f, gbuffer_options options, screen_source *source)
{
    const light_transport *t = &f->transport;
    texture_mark mark = textures_mark(t->gpu);
    timer_start(f->timer, PASS_DIFFUSE);
    options.opaque_depth = f->opaque_points_depth;
    irradiance_grid light = gather_diffuse(t, &f->view, options, &f->opaque_points, NULL);
    shade_layer(f, options, source, &light);
    shade_other_sides(f, options, &light);
    textures_release(t->gpu, mark);
}

static texture depth_create(gpu *g, const view *v)
{
    return texture_create(g, GL_DEPTH_COMPONENT32F, v->width, v->height);
}

/* Peels layers until one is empty. The host runs ahead of the device by about as many as it `expected`, so that it
 * seldom waits more than once. */
static int count_layers_in(const frame *f, const view *v, int expected)
{
    const light_transport *t = &f->transport;
    gpu *g = t->gpu;
    timer_resume(f->timer, PASS_GBUFFER);
    texture_mark mark = textures_mark(g);
    gbuffer_options options = layer_options(t, 0);
    texture opaque_depth = options.opaque_depth = depth_create(g, v);
    texture_mark before_list = textures_mark(g);
    gbuffer_rasterise(g, t->scene, v, &options);
    textures_release(g, before_list);
    tile_list shown[MAX_LAYERS + 1];
    int count = 0;
    for (int peeled = 0; count == peeled && count <= MAX_LAYERS;) {
        int end = (int)fmin(fmax(expected + SPARE_PEELS, 2 * peeled), MAX_LAYERS + 1);
        do {
            options = layer_options(t, peeled + 1);
            options.opaque_depth = opaque_depth;
            shown[peeled++] = tiles_with_triangles(g, gbuffer_rasterise(g, t->scene, v, &options).color);
            textures_release(g, before_list);
        } while (peeled < end && !tiles_known_empty(g, &shown[peeled - 1]) && gpu_ok(g));
        while (count < peeled && !tiles_empty(g, &shown[count]))
            count++;
    }
    textures_release(g, mark);
    if (count > MAX_LAYERS)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
                        "more than %d blended surfaces lie behind one another; use `alpha_mode` \"mask\" for some",
                        MAX_LAYERS);
    return count;
}

static int count_layers(const frame *f, int expected)
{
    int most = 0;
    for (int i = 0; i < f->buckets.columns * f->buckets.rows; i++) {
        view part = view_part(&f->view, buckets_at(&f->buckets, &f->view, i).shaded);
        most = (int)fmax(most, count_layers_in(f, &part, expected));
    }
    return most;
}

/* From the back to the front. The nearest glass that refracts hides all others behind it, which its rays find. */
static void shade_blended_layers(const frame *f, int count)
{
    const light_transport *t = &f->transport;
    gpu *g = t->gpu;
    timer_resume(f->timer, PASS_GBUFFER);
    screen_source source = {.surfaces = gbuffer_create(g, f->buckets.width, f->buckets.height, t->scene->world)};
    if (scene_has(t->scene->world, INSTANCE_REFRACTS)) {
        gbuffer_options options = layer_options(t, 1);
        options.chosen = (selection){.with = INSTANCE_BLENDED | INSTANCE_REFRACTS, .by_camera = true};
        shade_over(f, options, &source);
    }
    for (int layer = count; layer > 0 && gpu_ok(g); layer--)
        shade_over(f, layer_options(t, layer), &source);
}

static bool in_buckets(const frame *f)
{
    return f->buckets.columns * f->buckets.rows > 1;
}

static void keep_opaque_depths(frame *f)
{
    const light_transport *t = &f->transport;
    view points = view_reduced(&f->view, t->quality->diffuse_spacing);
    f->opaque_points_depth = depth_create(t->gpu, &points);
    for (int i = 0; i < t->quality->samples && i < MOST_KEPT_DEPTHS && !in_buckets(f); i++)
        f->opaque_depths[i] = depth_create(t->gpu, &f->view);
}

/* No bucket shows all that its rays may hit, so they march a smaller copy of the whole view. World-space rays do better
 * without. */
static void shade_opaque_layer(frame *f, const irradiance_grid *light)
{
    const light_transport *t = &f->transport;
    gpu *g = t->gpu;
    const scene *world = t->scene->world;
    screen_source *marched = &f->opaque_frame;
    gbuffer_options options = layer_options(t, 0);
    if (!in_buckets(f)) {
        marched->wall_edge_on = view_misses_wall(&f->view, world);
        marched->surfaces = gbuffer_create(g, f->view.width, f->view.height, world);
        shade_layer(f, options, marched, light);
        return;
    }
    if (t->ssr->enabled && !t->quality->world_rays) {
        timer_resume(f->timer, PASS_SSR);
        marched->view = view_reduced(&f->view, sqrt((double)f->view.width * f->view.height / MOST_MARCHED_PIXELS));
        marched->wall_edge_on = view_misses_wall(&marched->view, world);
        marched->surfaces = gbuffer_create(g, marched->view.width, marched->view.height, world);
        shade_source(t, &options, light, 0, marched);
    }
    texture_mark mark = textures_mark(g);
    shade_layer(f, options, &(screen_source){.surfaces = gbuffer_create(g, f->buckets.width, f->buckets.height, world)},
                light);
    textures_release(g, mark);
}

picture frame_render(const light_transport *t, const view *v, const mirror_list *mirrors, timer *clock,
                     int *recent_layers)
{
    gpu *g = t->gpu;
    const scene *world = t->scene->world;
    bool blended = scene_has(world, INSTANCE_BLENDED);
    timer_start(clock, t->quality->world_rays ? PASS_CACHE : PASS_DIFFUSE);
    frame f = {*t,
               clock,
               *v,
               mirrors,
               .buckets = buckets_plan(v, mirrors, filter_reach(t->quality, t->ssr->blur_levels)),
               .picture = picture_create(g, v->width, v->height, scene_has(world, INSTANCE_UNLIT))};
    texture_mark mark = textures_mark(g);

    t = &f.transport;
    /* The host needs the count of layers, and for emitters the cache's typical light. The two share one wait. */
    readback typical = {0};
    if (t->quality->world_rays) {
        f.transport.cache = cache_for_view(g, t->scene, t->shadows, t->quality, v);
        if (t->scene->emitters.count > 0)
            typical = readback_begin(g, t->cache.eyes, GL_FLOAT);
    }
    int layers = blended ? count_layers(&f, *recent_layers) : 0;
    if (blended)
        *recent_layers = (int)fmax(layers, *recent_layers - 1);
    cache_receive_typical(g, &typical, &f.transport.cache);
    (t->quality->world_rays ? timer_start : timer_resume)(clock, PASS_DIFFUSE);
    if (blended)
        keep_opaque_depths(&f);
    gbuffer_options points = layer_options(t, 0);
    points.opaque_depth = f.opaque_points_depth;
    irradiance_grid light = gather_diffuse(
        t, v, points, NULL, blended || any_chosen(world, (selection){0}, is_translucent) ? &f.opaque_points : NULL);
    for (int i = 0; i < mirrors->count; i++) {
        timer_resume(clock, PASS_PLANAR);
        view mirrored = view_mirrored(v, &mirrors->all[i], world->box);
        f.mirrored_light[i] = gather_diffuse(t, &mirrored, mirror_options(t, 0.5F), NULL, NULL);
    }

    shade_opaque_layer(&f, &light);
    shade_other_sides(&f, layer_options(t, 0), &light);
    if (blended)
        shade_blended_layers(&f, layers);

    textures_release(g, mark);
    return f.picture;
}

void frame_overlay_hairlines(gpu *g, const gpu_scene *s, const view *v, const picture *traced)
{
    texture_mark mark = textures_mark(g);
    texture mean = texture_create_zeroed(g, GL_RGBA32F, v->width, v->height);
    gbuffer surfaces = gbuffer_create(g, v->width, v->height, s->world);
    gbuffer_options options = {.chosen = {.least_opacity = VEILS.least_opacity, .by_camera = true},
                               .wanted = LAYER_BASE,
                               .samples = OVERLAY_FRAMES,
                               .visibility = texture_create(g, GL_RG32UI, v->width, v->height)};
    view jittered = *v;
    for (int i = 0; i < OVERLAY_FRAMES && gpu_ok(g); i++) {
        jittered.jitter = jitter_of(i, OVERLAY_FRAMES);
        gbuffer_capture(g, s, &jittered, &options, &surfaces);
        hairlines_add(g, s, &surfaces, options.visibility, OVERLAY_FRAMES, mean);
    }
    hairlines_lay(g, mean, traced);
    textures_release(g, mark);
}
