#include "pipeline/layer.h"

#include "resources/hiz.h"
#include "tables/geometry.h"
#include "techniques/accumulation/adaptive.h"
#include "techniques/accumulation/resolve.h"
#include "techniques/accumulation/sums.h"
#include "techniques/diffuse/diffuse.h"
#include "techniques/direct/area_lights.h"
#include "techniques/direct/lighting.h"
#include "techniques/reflections/filter.h"
#include "techniques/reflections/ray_rate.h"
#include "techniques/reflections/reflections.h"
#include "techniques/reflections/refraction.h"

/* One jittered sample of one layer. */
typedef struct {
    screen_source *source;
    int index;
    bool refracted;
    const accumulation *sums;
    adaptive_sampler *sampler;
    ray_tiles *rates; /* if given, the only sample sends rays at a variable rate, and this receives its tiles */
} sample;

/* A lattice over the pixel whose mean is the pixel's centre. It is visited in pairs of opposite points, so that the
 * first few frames are balanced too. */
vec2s jitter_of(int index, int count)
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

/* World-space rays take over where one goes behind something, so the backs of objects need not be drawn. */
static bool rays_know_thickness(const light_transport *t)
{
    return t->quality->world_rays && t->ssr->thickness.kind == THICKNESS_AUTO;
}

gbuffer_options layer_options(const light_transport *t, int layer)
{
    return (gbuffer_options){
        .chosen = {.with = layer ? INSTANCE_BLENDED : INSTANCE_OPAQUE, .without = INSTANCE_REFRACTS, .by_camera = true},
        .wanted = LAYER_BASE,
        .samples = t->quality->pooled_samples,
        .faint_roughness = t->quality->faint_roughness,
        .layer = layer,
        .ssr = layer == 0 && t->ssr->enabled && !rays_know_thickness(t) ? &t->ssr->thickness : NULL};
}

gbuffer_options mirror_options(const light_transport *t, float progress)
{
    gbuffer_options options = layer_options(t, 0);
    options.chosen = (selection){.with = INSTANCE_IN_REFLECTIONS, .least_opacity = progress, .by_camera = true};
    options.ssr = &t->ssr->thickness;
    options.all_solid = true;
    return options;
}

/* Sends the reflection rays of the pixels on one mirror, or with 0 on none. They march `marched` first, if given. */
static void add_reflections(const frame *f, const sample *s, int number, tile_list tiles, const screen_source *marched)
{
    const light_transport *t = &f->transport;
    const quality *q = t->quality;
    gpu *g = t->gpu;
    const view *v = &s->source->view;
    double scale = marched && !number && !s->refracted ? t->ssr->resolution_scale : 1;
    bool sampled = scale == 1 && !s->refracted;
    ray_results on_screen = ray_results_create(g, (int)ceil(v->width * scale), (int)ceil(v->height * scale));
    ray_batch rays = {&s->source->surfaces,
                      tiles,
                      q,
                      .mirror = number,
                      .sampled_emitters = tiers_sample_emitters(t) && q->sampled_emitters && sampled,
                      .sampled_sky = tiers_sample_sky(t, SKY_SPECULAR) && sampled,
                      .sampled_light = texture_create(g, GL_RGBA32F, v->width, v->height),
                      .screened = marched && q->world_rays && !number && scale == 1 && !s->rates ? s->sums->screened
                                                                                                 : (texture){0},
                      .seed = q->seed,
                      .count = q->reflection_rays * q->samples,
                      .jitter = v->jitter};
    for (int i = 0; i < q->reflection_rays && gpu_ok(g); i++) {
        texture_mark mark = textures_mark(g);
        rays.index = s->index * q->reflection_rays + i;
        if (s->refracted) {
            timer_start(f->timer, PASS_REFRACTION);
            refraction_trace(g, t->scene, &rays, s->sums);
        }
        timer_resume(f->timer, PASS_REFLECTIONS);
        if (rays.sampled_emitters)
            emitters_sample(g, t->scene, &rays, 1);
        if (rays.sampled_sky)
            sky_sample_peaks(g, t->scene, &rays);
        if (t->scene->world->screen_count > 0 && !s->refracted) {
            timer_start(f->timer, PASS_SCREENS);
            screens_sample_specular(g, t->scene, &rays, false);
        }
        ray_results found =
            tiers_trace(t, &rays, marched, number ? &f->mirrors->all[number - 1] : NULL, on_screen, f->timer);
        timer_resume(f->timer, PASS_REFLECTIONS);
        reflections_add(g, t->scene, t->probes, &rays, &found, s->sums);
        textures_release(g, mark);
    }
}

void shade_source(const light_transport *t, const gbuffer_options *options, const irradiance_grid *light, int sample,
                  screen_source *seen)
{
    gpu *g = t->gpu;
    gbuffer_capture(g, t->scene, &seen->view, options, &seen->surfaces);
    lighting_run(g, t->scene, t->shadows, &seen->surfaces, t->quality, sample);
    diffuse_upsample(g, t->scene, t->quality, light, &seen->surfaces, seen->view.jitter, NULL);
    hiz_build(g, &seen->surfaces);
}

static void add_mirror(const frame *f, const sample *s, int index)
{
    const light_transport *t = &f->transport;
    gpu *g = t->gpu;
    timer_start(f->timer, PASS_PLANAR);
    tile_list tiles = gbuffer_tiles_traced(g, &s->source->surfaces, index + 1, &s->sums->states);
    if (tiles_known_empty(g, &tiles))
        return;
    screen_source seen = {.view = view_mirrored(&s->source->view, &f->mirrors->all[index], t->scene->world->box),
                          .surfaces = gbuffer_create(g, f->buckets.width, f->buckets.height, t->scene->world)};
    float within = (float)fmod(0.5 + t->quality->frame * 0.6180339887498949, 1);
    gbuffer_options options = mirror_options(t, ((float)s->index + within) / (float)t->quality->samples);
    shade_source(t, &options, &f->mirrored_light[index], s->index, &seen);
    add_reflections(f, s, index + 1, tiles, &seen);
}

static void add_sample(const frame *f, const sample *s, const gbuffer_options *options, const irradiance_grid *light)
{
    const light_transport *t = &f->transport;
    gpu *g = t->gpu;
    /* The screen shows no glass, so world-space rays trust it only with refracted light. */
    bool trusted = !t->quality->world_rays || !materials_have_glass(t->scene->world) || s->refracted;
    const screen_source *marched =
        t->ssr->enabled && trusted && f->opaque_frame.surfaces.width > 0 ? &f->opaque_frame : NULL;
    const view *v = &s->source->view;
    gbuffer *surfaces = &s->source->surfaces;
    texture_mark mark = textures_mark(g);

    timer_start(f->timer, PASS_GBUFFER);
    raster_target drawn = gbuffer_rasterise(g, t->scene, v, options);
    surfaces->shown = adaptive_frame(g, s->sampler, s->index, v, &drawn, surfaces);
    gbuffer_fill(g, t->scene, v, options, &drawn, &surfaces->shown, surfaces);
    if (options->weighted)
        sums_add_weights(g, s->sums, drawn.front_transmittance, s->index);
    if (s->sums->unlit.id)
        sums_add_unlit(g, s->sums, surfaces);

    timer_start(f->timer, PASS_LIGHTING);
    lighting_run(g, t->scene, t->shadows, surfaces, t->quality, s->index);
    diffuse_upsample(g, t->scene, t->quality, light, surfaces, v->jitter, s->sums);

    if (t->ssr->enabled)
        timer_start(f->timer, PASS_SSR);
    if (t->ssr->enabled && s->source == &f->opaque_frame && t->ssr->trace == TRACE_HIZ)
        hiz_build(g, surfaces);

    timer_start(f->timer, PASS_REFLECTIONS);
    if (s->rates) {
        *s->rates = ray_rate_choose(g, surfaces, s->sums->albedo);
        mark = textures_mark(g);
        add_reflections(f, s, 0, s->rates->sparse, marched);
    }
    add_reflections(f, s, 0, s->rates ? s->rates->dense : gbuffer_tiles_traced(g, surfaces, 0, &s->sums->states),
                    marched);
    for (int i = 0; i < f->mirrors->count && options->side == SIDE_FRONT; i++) {
        textures_release(g, mark);
        add_mirror(f, s, i);
    }
    textures_release(g, mark);
}

static void shade_bucket(const frame *f, bucket place, gbuffer_options options, screen_source *source,
                         const irradiance_grid *light)
{
    const light_transport *t = &f->transport;
    const quality *q = t->quality;
    gpu *g = t->gpu;
    texture_mark mark = textures_mark(g);
    timer_resume(f->timer, PASS_GBUFFER);
    int width = place.shaded.width, height = place.shaded.height;
    bool over = options.layer > 0 || options.side != SIDE_FRONT || options.wanted == LAYER_CLEARCOAT,
         catchers = scene_has(t->scene->world, INSTANCE_CATCHER);
    /* The sums of a translucent layer also have room for the share of world-space rays. */
    accumulation sums = accumulation_create(g, width, height, over || q->world_rays || catchers);
    options.weighted = q->samples > 1 && options.layer != 1 && selection_any(VEILS, t->scene->world);
    if (options.weighted)
        sums.weights = texture_create_zeroed(g, GL_R32F, width, height);
    if (f->picture.unlit.id)
        sums.unlit = texture_create_zeroed(g, GL_RGBA32F, width, height);
    if (options.side == SIDE_REFRACTED && q->backdrop) {
        sums.uncovered = texture_create_zeroed(g, GL_RGBA32F, width, height);
        sums.uncovered_moments = texture_create_zeroed(g, GL_RGBA32F, width, height);
    }
    adaptive_sampler sampler = adaptive_begin(g, &sums, q->samples, q->reflection_rays);
    gbuffer_clear(g, &source->surfaces);
    bool variable_rate = q->variable_rate && !over;
    ray_tiles tiles = {0};
    for (int i = 0; i < q->samples && gpu_ok(g); i++) {
        source->view = view_part(&f->view, place.shaded);
        options.opaque_depth = i < MOST_KEPT_DEPTHS ? f->opaque_depths[i] : (texture){0};
        source->view.jitter = jitter_shifted(jitter_of(i, q->samples), q->frame);
        add_sample(f,
                   &(sample){source, i, options.side == SIDE_REFRACTED, &sums, &sampler, variable_rate ? &tiles : NULL},
                   &options, light);
    }

    timer_start(f->timer, PASS_FILTER);
    if (!variable_rate)
        tiles.dense = tiles_with_light(g, sums.albedo);
    filter_settings settings = {q, t->ssr->blur_levels, catchers};
    filtered_light filtered = filter_reflections(g, &source->surfaces, &sums, &tiles, settings);
    if (sums.uncovered.id) {
        accumulation shown = sums;
        shown.light = sums.uncovered;
        shown.moments = sums.uncovered_moments;
        filtered.uncovered = filter_reflections(g, &source->surfaces, &shown, &tiles, settings).light;
    }
    resolve_picture(g, &sums, filtered,
                    options.side != SIDE_FRONT ? BLEND_ADDED
                    : over                     ? BLEND_OVER
                                               : BLEND_FIRST,
                    place.shaded, place.kept, &f->picture);
    textures_release(g, mark);
}

void shade_layer(const frame *f, gbuffer_options options, screen_source *source, const irradiance_grid *light)
{
    /* Rays march only the opaque layer of a whole picture. */
    options.ssr = source == &f->opaque_frame ? options.ssr : NULL;
    for (int i = 0; i < f->buckets.columns * f->buckets.rows && gpu_ok(f->transport.gpu); i++)
        shade_bucket(f, buckets_at(&f->buckets, &f->view, i), options, source, light);
}
