#include "pipeline/quality.h"

#include "gpu_scene/selection.h"

enum { FEW_SAMPLES = 4 };

const quality BAKE_QUALITY = {.samples = 1,
                              .pooled_frames = 1,
                              .pooled_samples = 1,
                              .faint_roughness = 0.55F,
                              .shadow_taps = 3,
                              .diffuse_period = 8,
                              .emitter_candidates = 4,
                              .world_rays = true,
                              .fresnel = true};

/* Diffuse light has no more detail in a larger picture, and few rays cannot resolve all that it has. */
static double diffuse_spacing(const output_spec *output, int samples)
{
    bool few = samples < FEW_SAMPLES;
    double points_across = few ? 80 : 200 * pow(fmax(samples / 6.0, 1), 0.2);
    return fmin(fmax(sqrt((double)output->width * output->height) / points_across, 1), few ? 8 : 4);
}

static bool wants_world_rays(const glisk_request *request)
{
    const probe_settings *probes = &request->probe_settings;
    if (request->rays.enabled.given)
        return request->rays.enabled.value;
    return request->probe_count == 0 && probes->enabled && probes->automatic && request->output.samples > 1;
}

/* Diffuse light has no more detail in a larger picture, and a small one needs as many rays to be as smooth. A catcher
 * shows nothing else, and its contact shadow is finer than a pixel. */
static void plan_world_rays(const output_spec *output, bool catchers, quality *q)
{
    double pixels = (double)output->width * output->height, effort = q->samples / 6.0;
    double most_points = 240000 * sqrt(fmin(q->pooled_samples / 6.0, 8)),
           points = fmin(pixels * fmin(fmax(effort / 2, catchers ? 2 : 1), 4), most_points);
    /* Of the rays of each point, over those at 640 by 360 by default. */
    double boost = effort * fmin(pow(230400 / points, points > 230400 ? 1 : 0.5), 8);
    q->diffuse_spacing = sqrt(pixels / points);
    q->diffuse_rays = (int)2 << (int)fmin(fmax(log2(boost), 0), 12);
    q->diffuse_extra = 44 * boost;
    q->diffuse_period = (int)32;
    q->diffuse_rounds = (int)fmax(round(5 + 0.35 * log2(points / 230400 / fmax(q->pooled_samples / 6.0, 1))), 2);
    q->diffuse_half_rate = points > 50000 && q->diffuse_rounds > 3;
    q->emitter_candidates = points < 10000 ? 16 : 4;
    q->diffuse_ssr = false;
    q->cache_paths = (int)fmin(fmax(24576 * effort * sqrt(fmin(pixels / 230400, 4)), 12288), 1 << 19);
    q->cache_cell =
        (catchers ? 0.04 : 0.05) / pow(fmin(fmax(effort, 1), 16), 0.25) * fmax(pow(230400 / pixels, 0.1), 1);
}

quality quality_of(const glisk_request *request, const scene *world, uint32_t frame, int pooled_frames)
{
    const ssr_settings *ssr = &request->ssr;
    int samples = request->output.samples, pooled = samples * pooled_frames;
    bool real_time = pooled == 1, blurred = ssr->enabled && ssr->rough == ROUGH_BLUR;
    int reflection_rays = ssr->enabled && !blurred ? ssr->rays : 1;
    bool full_size = !ssr->enabled || ssr->resolution_scale == 1;
    quality q = {
        .samples = samples,
        .seed = request->output.seed,
        .frame = frame,
        .pooled_frames = pooled_frames,
        .pooled_samples = pooled,
        .shadow_rays = !real_time || wants_world_rays(request),
        .shadow_taps = samples < FEW_SAMPLES ? 4 : 3,
        .faint_roughness = real_time ? 0.35F : 0.55F,
        .diffuse_spacing = diffuse_spacing(&request->output, pooled),
        .diffuse_rays = samples < FEW_SAMPLES ? 2 * samples : 10 * samples / 3,
        .diffuse_period = 32,
        .emitter_candidates = 4,
        .diffuse_rounds = pooled_frames < 4   ? 4
                          : pooled_frames < 8 ? 3
                                              : 2,
        .diffuse_ssr = ssr->enabled && ssr->diffuse && request->camera.projection != PROJECTION_EQUIRECTANGULAR,
        .reflection_rays = reflection_rays,
        .refraction_rays = (int)2,
        .backdrop = request->background.kind != BACKGROUND_ENVIRONMENT &&
                    (scene_has(world, INSTANCE_REFRACTS) || scene_has(world, INSTANCE_CATCHER)),
        .most_hits = real_time ? 2 : 4,
        .probe_segments = real_time ? 2 : 4,
        .world_rays = wants_world_rays(request),
        .mirror_rays = blurred,
        .fresnel = !ssr->enabled || ssr->fresnel,
        .variable_rate =
            real_time && !blurred && reflection_rays == 1 && full_size && !scene_has(world, INSTANCE_CATCHER),
        .sampled_emitters = !real_time && !blurred,
        .ssr_roughness = (float)ssr->max_roughness,
    };
    if (q.world_rays)
        plan_world_rays(&request->output, scene_has(world, INSTANCE_CATCHER), &q);
    return q;
}
