#include "pipeline/images.h"

#include <stdlib.h>

#include "pipeline/gather.h"
#include "tables/geometry.h"
#include "techniques/direct/area_lights.h"
#include "techniques/output/defocus.h"
#include "techniques/output/metering.h"
#include "techniques/output/output.h"

enum { SCREEN_RAYS_PER_SAMPLE = 4, METERED_ACROSS = 96, MOST_STAGED_PIXELS = 1 << 19 };

static bool wants_any(const output_spec *output, bool (*is_of_kind)(glisk_image_kind))
{
    for (size_t i = 0; i < output->image_count; i++)
        if (is_of_kind(output->images[i]))
            return true;
    return false;
}

bool images_include(const output_spec *output, glisk_image_kind kind)
{
    for (size_t i = 0; i < output->image_count; i++)
        if (output->images[i] == kind)
            return true;
    return false;
}

bool images_need_picture(const output_spec *output, const glisk_render_options *options)
{
    return options->displayed || wants_any(output, image_is_shaded);
}

/* The G-buffer at the pixels' centres, and what a sequence makes of it. */
static motion_field capture_centres(job *j, gbuffer *centres, readback *visibility)
{
    gpu *g = j->gpu;
    timer_start(&j->timer, PASS_GBUFFER);
    *centres = gbuffer_create(g, j->view.width, j->view.height, &j->world);
    gbuffer_options options = {.chosen.by_camera = true,
                               .wanted = LAYER_BASE,
                               .samples = 1,
                               .visibility = texture_create(g, GL_RG32UI, j->view.width, j->view.height)};
    gbuffer_capture(g, &j->scene, &j->view, &options, centres);
    if (j->request->output.annotations || wants_any(&j->request->output, glisk_image_holds_ids))
        *visibility = segmentation_begin(g, options.visibility);
    if (!j->record || !gpu_ok(g))
        return (motion_field){0};
    timer_start(&j->timer, PASS_TEMPORAL);
    const frame_record *before = j->before ? j->before : j->record;
    motion_field motion = motion_find(g, &j->scene, &j->record->pose, &before->pose, centres, options.visibility);
    if (j->record->light.surface.id)
        j->picture = temporal_accumulate(g, j->record, before, centres, &motion, j->picture, j->quality.samples);
    return motion;
}

static void sample_screens(gpu *g, const gpu_scene *s, bool specular, output_sources *from)
{
    const gbuffer *centres = from->centres;
    ray_batch rays = {centres,
                      centres->shown,
                      from->quality,
                      .sampled_light = texture_create_zeroed(g, GL_RGBA32F, centres->width, centres->height),
                      .seed = from->quality->seed,
                      .count = SCREEN_RAYS_PER_SAMPLE * from->quality->samples};
    irradiance_grid light = irradiance_grid_create(g, centres->width, centres->height, true);
    irradiance_grid_place(g, &light, centres);
    gather_screens(g, s, rays, (size_t)centres->width * centres->height, &light);
    for (; specular && rays.index < rays.count && gpu_ok(g); rays.index++)
        screens_sample_specular(g, s, &rays, true);
    from->screens_diffuse = light.screens;
    from->screens_specular = rays.sampled_light;
}

/* Metering looks through glass, unless there is nothing else. */
static double choose_exposure(gpu *g, const gpu_scene *s, const view *v, const exposure_spec *wanted,
                              const picture *shaded)
{
    if (wanted->kind == EXPOSURE_STOPS)
        return wanted->stops;
    if (!shaded->color.id || !(wanted->kind == EXPOSURE_AUTO || s->world->lit_by_model))
        return 0;
    texture_mark mark = textures_mark(g);
    view small = view_reduced(v, fmax(sqrt((double)v->width * v->height) / METERED_ACROSS, 1));
    gbuffer points = gbuffer_create(g, small.width, small.height, s->world);
    gbuffer_options options = {
        .chosen = {.with = scene_has(s->world, INSTANCE_OPAQUE) ? INSTANCE_OPAQUE : 0, .by_camera = true},
        .wanted = LAYER_BASE,
        .samples = 1};
    gbuffer_capture(g, s, &small, &options, &points);
    double stops = metering_exposure(g, s, &points, shaded);
    textures_release(g, mark);
    return stops;
}

/* The last image is read at once, and the others have arrived by then. A software device has no queue to keep full,
 * and would hold each large image twice. */
static void draw_images(gpu *g, const gpu_scene *s, const output_sources *from, const output_spec *output,
                        bool displayed, readback queued[GLISK_IMAGE_KINDS], glisk_result *out)
{
    displayed &= !(images_include(output, GLISK_IMAGE_COLOR) && output->formats[GLISK_IMAGE_COLOR] == GLISK_FORMAT_PNG);
    bool staged = !g->device.software || from->view.width * from->view.height <= MOST_STAGED_PIXELS;
    for (size_t i = 0; i < output->image_count; i++) {
        glisk_image_kind kind = output->images[i];
        bool later = staged && (displayed || i + 1 < output->image_count);
        free(out->images[i].pixels);
        if (!glisk_image_holds_ids(kind))
            out->images[i] = output_image(g, s, from, kind, output->formats[kind], later ? &queued[i] : NULL);
    }
    if (displayed) {
        free(out->displayed.pixels);
        out->displayed = output_image(g, s, from, GLISK_IMAGE_COLOR, GLISK_FORMAT_PNG, NULL);
    }
}

static void collect_images(gpu *g, const output_spec *output, const segmentation *seen, const scene_ids *ids,
                           readback queued[GLISK_IMAGE_KINDS], glisk_result *out)
{
    for (size_t i = 0; i < output->image_count; i++) {
        glisk_image_kind kind = output->images[i];
        if (glisk_image_holds_ids(kind))
            out->images[i] = segmentation_image(g, seen, ids, kind, output->formats[kind]);
        else if (queued[i].bytes > 0)
            out->images[i].pixels = readback_end(g, &queued[i]);
        out->images[i].quality = output->quality;
    }
    out->image_count = output->image_count;
}

void images_make(job *j, glisk_result *out)
{
    gpu *g = j->gpu;
    const glisk_request *request = j->request;
    const output_spec *output = &request->output;
    gbuffer centres = {0};
    motion_field motion = {0};
    readback visibility = {0};
    bool defocused = j->view.camera.aperture > 0 && j->picture.color.id && !j->picture.traced_samples;
    if (wants_any(output, image_is_data) || output->annotations || defocused ||
        (j->record && j->record->light.surface.id))
        motion = capture_centres(j, &centres, &visibility);
    if (images_include(output, GLISK_IMAGE_MOTION))
        j->motion_range = motion_range(g, &motion);

    timer_start(&j->timer, PASS_OUTPUT);
    j->exposure = choose_exposure(g, &j->scene, &j->view, &request->exposure, &j->picture);
    picture shown = j->picture;
    if (defocused) {
        timer_start(&j->timer, PASS_DEFOCUS);
        shown = defocus(g, &j->view, &centres, shown);
        timer_resume(&j->timer, PASS_OUTPUT);
    }
    output_sources from = {j->view,
                           &j->quality,
                           &shown,
                           &centres,
                           motion.shifts,
                           j->motion_range,
                           .depth_unit = output->depth_unit.value,
                           .background = request->background,
                           .exposure = j->exposure,
                           .tonemap = request->tonemap};
    bool specular = images_include(output, GLISK_IMAGE_SCREEN_SPECULAR);
    if (j->world.screen_count > 0 && (specular || images_include(output, GLISK_IMAGE_SCREEN_DIFFUSE)))
        sample_screens(g, &j->scene, specular, &from);
    readback queued[GLISK_IMAGE_KINDS] = {0};
    draw_images(g, &j->scene, &from, output, j->options.displayed, queued, out);
    if (visibility.bytes > 0) {
        free(j->segmentation.instances);
        j->segmentation = segmentation_read(g, &visibility, j->view.width, j->view.height);
    }
    collect_images(g, output, &j->segmentation, &j->ids, queued, out);
}
