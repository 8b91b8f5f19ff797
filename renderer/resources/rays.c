#include "resources/rays.h"

#include "tables/geometry.h"

ray_results ray_results_create(gpu *g, int width, int height)
{
    return (ray_results){.light = texture_create(g, GL_RGBA32F, width, height),
                         .rest = texture_create(g, GL_RGBA32UI, width, height)};
}

void ray_results_bind(gpu *g, const ray_results *found, const gbuffer *senders)
{
    uniform_pair(g, "pixels_per_ray", (double)senders->width / found->light.width,
                 (double)senders->height / found->light.height);
    uniform_texture(g, "result_light", found->light);
    uniform_texture(g, "result_rest", found->rest);
    uniform_number(g, "result_trust", found->trust);
    uniform_number(g, "results_valid", found->valid);
}

void rays_bind(gpu *g, const gpu_scene *s, const ray_batch *rays)
{
    const quality *q = rays->quality;
    gpu_scene_bind(g, s);
    gbuffer_bind(g, rays->senders);
    uniform_number(g, "faint_roughness", q->faint_roughness);
    uniform_number(g, "emitter_power", rays->sampled_emitters ? s->emitters.power : 0);
    uniform_texture(g, "sampled_light", rays->sampled_light);
    uniform_texture(g, "refracted_origin", rays->refracted[0]);
    uniform_texture(g, "refracted_course", rays->refracted[1]);
    uniform_number(g, "any_sampled",
                   rays->sampled_emitters ||
                       (!rays->diffuse && !rays->refracted[0].id && (rays->sampled_sky || s->world->screen_count > 0)));
    sky_role role = rays->diffuse ? SKY_DIFFUSE : SKY_SPECULAR;
    environment_bind(g, &s->environment, role);
    uniform_number(g, "sky_peak_level", rays->sampled_sky ? environment_peak_level(&s->environment, role) : 1e30);
    uniform_number(g, "baking", rays->baking);
    uniform_number(g, "ray_half_rate", rays->tiles.half_rate);
    uniform_number(g, "most_hits", q->most_hits);
    uniform_number(g, "probe_segments", q->probe_segments);
    uniform_number(g, "ray_mirror", rays->mirror);
    uniform_number(g, "ray_seed", rays->seed + q->frame * 0x9e3779b9U);
    uniform_number(g, "lobe_seed", rays->seed);
    uniform_pair(g, "lobe_shift", fmod(q->frame * 0.6180339887498949, 1), fmod(q->frame * M_SQRT2, 1));
    uniform_number(g, "ray_frames", q->pooled_frames);
    uniform_number(g, "ray_period", rays->diffuse ? q->diffuse_period >> rays->tiles.half_rate : 64);
    uniform_number(g, "ray_index", rays->index);
    uniform_number(g, "ray_count", rays->count);
    uniform_number(g, "mirror_rays", !rays->diffuse && q->mirror_rays);
    uniform_number(g, "ray_fresnel", q->fresnel);
}

const char *hierarchy_macro(const probe_tier *probes, const ray_batch *rays)
{
    bool lookups = probes->own_lookups || (probes->set.global >= 0 && !probes->everywhere);
    if (probes->set.count == 0)
        return rays->quality->world_rays ? "RAYS,NO_PROBES" : "NO_PROBES";
    if (!rays->quality->world_rays)
        return lookups ? "LOOKUPS" : "";
    return lookups ? "RAYS,LOOKUPS" : probes->any_loaded ? "RAYS" : "RAYS,TRACED_ALL";
}

const char *dynamic_macro(const scene *world, const probe_tier *probes, const ray_results *found)
{
    return found->marched && probes->set.count > 0 && scene_has(world, INSTANCE_DYNAMIC) ? "DYNAMIC" : "";
}

void hierarchy_bind(gpu *g, const probe_tier *probes, const ray_batch *rays, const ray_results *found)
{
    probe_tier_bind(g, probes);
    uniform_pair(g, "probe_jitter", rays->jitter.x, rays->jitter.y);
    ray_results_bind(g, found, rays->senders);
    if (found->marched) {
        gbuffer_bind_as(g, &found->marched->surfaces, "shown_");
        uniform_floats(g, "shown_matrix", view_screen_matrix(&found->marched->view).raw[0]);
    }
}
