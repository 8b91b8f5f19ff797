#include "resources/rays.h"

#include "gpu_scene/environment.h"
#include "gpu_scene/geometry.h"
#include "gpu_scene/screens.h"
#include "techniques/gbuffer/gbuffer.h"
#include "techniques/temporal/temporal.h"

screen_answers screen_answers_create(gpu *g, int width, int height)
{
    return (screen_answers){.light = texture_create(g, GL_RGBA32F, width, height),
                            .rest = texture_create(g, GL_RGBA32UI, width, height)};
}

static bool probes_everywhere(const job *j)
{
    return j->request->probe_settings.enabled && j->request->probe_settings.automatic;
}

static bool own_probes_looked_up(const job *j)
{
    return j->probes.any_plain || (j->world.probe_count > 0 && j->request->probe_settings.parallax != PARALLAX_DEPTH);
}

/* A loaded probe may hold things that the scene does not. */
static bool any_probe_loaded(const job *j)
{
    for (size_t i = 0; i < j->world.probe_count; i++)
        if (j->world.probes[i].spec->map.reference)
            return true;
    return false;
}

bool rays_can_aim(const job *j)
{
    /* What glows little brighter than its surroundings makes no noise. */
    return j->emitters.count > 0 && j->emitters.brightest > 3 * j->probes.dimmest &&
           (j->request->rays.enabled || (probes_everywhere(j) && !own_probes_looked_up(j)));
}

void rays_bind(const job *j, const ray_batch *rays)
{
    gpu *g = j->gpu;
    const ssr_settings *ssr = &j->request->ssr;
    surface_buffer_bind(j, rays->senders);
    geometry_bind(j, 1);
    frames_bind(j);
    uniform_texture(g, "emitter_table", j->emitters.table);
    uniform_number(g, "emitter_candidates", rays->diffuse && rays->count > 2 ? 4 : 1);
    uniform_number(g, "emitter_count", j->emitters.count);
    uniform_number(g, "emitter_power", rays->aimed ? j->emitters.power : 0);
    uniform_texture(g, "aimed_light", rays->aimed_light);
    uniform_number(g, "any_aimed", rays->aimed || (!rays->diffuse && j->world.screen_count > 0));
    uniform_number(g, "baking", rays->baking);
    uniform_number(g, "ray_thinning", rays->blocks.thinned);
    uniform_number(g, "hurried", !rays->baking && temporal_samples(j) == 1);
    uniform_number(g, "ray_mirror", rays->mirror);
    uniform_number(g, "ray_seed", rays->seed + rays->frame * 0x9e3779b9U);
    uniform_number(g, "lobe_seed", rays->seed);
    uniform_pair(g, "lobe_shift", fmod(rays->frame * 0.6180339887498949, 1), fmod(rays->frame * M_SQRT2, 1));
    uniform_number(g, "ray_frames", rays->frame ? temporal_frames(j) : 1);
    uniform_number(g, "ray_index", rays->index);

    uniform_number(g, "ray_count", rays->count);
    uniform_number(g, "mirror_rays", !rays->diffuse && ssr->enabled && ssr->rough == ROUGH_BLUR);
    uniform_number(g, "ray_fresnel", !ssr->enabled || ssr->fresnel);
}

const char *hierarchy_macro(const job *j, const ray_batch *rays)
{
    bool global = j->probes.global >= 0 && !probes_everywhere(j);
    bool lookups = !rays->baking && (own_probes_looked_up(j) || global);
    if (rays->baking || !j->request->rays.enabled)
        return lookups ? "LOOKUPS" : "";
    return lookups ? "RAYS,LOOKUPS" : any_probe_loaded(j) ? "RAYS" : "RAYS,TRACED_ALL";
}

static void probes_bind(const job *j, const ray_batch *rays)
{
    gpu *g = j->gpu;
    const probe_set *probes = &j->probes;
    uniform_texture(g, "probe_planes", probes->atlas.planes);
    uniform_texture(g, "probe_shape", probes->atlas.shape);
    uniform_texture(g, "probe_paint", probes->atlas.paint);
    uniform_texture(g, "probe_finish", probes->atlas.finish);
    uniform_texture(g, "probe_direct", probes->atlas.arriving);
    uniform_texture(g, "probe_ambient", probes->atlas.ambient);
    uniform_texture(g, "probe_centres", probes->centres);
    uniform_pair(g, "sender_squares", rays->baking ? (double)rays->senders->width / probes->columns : 0,
                 probes->columns);
    uniform_number(g, "probe_side", probes->side);
    uniform_pair(g, "probe_jitter", rays->jitter.x, rays->jitter.y);
    uniform_number(g, "probe_pool", rays->baking ? probes->count : probes->pool);
    uniform_number(g, "global_probe", probes->global);

    /* A room's walls lie on its bounds. */
    bounds box = bounds_is_empty(probes->box) ? (bounds){0} : probes->box;
    float pad = 0.01F * bounds_radius(box);
    box = (bounds){glms_vec3_subs(box.min, pad), glms_vec3_adds(box.max, pad)};
    uniform_floats(g, "static_min", box.min.raw);
    uniform_floats(g, "static_max", box.max.raw);
}

void hierarchy_bind(const job *j, const ray_batch *rays, const screen_answers *screen)
{
    gpu *g = j->gpu;
    rays_bind(j, rays);
    environment_bind(j, rays->diffuse ? SKY_DIFFUSE : SKY_SPECULAR);
    probes_bind(j, rays);
    uniform_texture(g, "probe_volumes", j->probe_volumes);
    uniform_number(g, "probe_volume_count", rays->baking ? 0 : (double)j->world.probe_count);
    uniform_number(g, "probes_everywhere", rays->baking || probes_everywhere(j));
    uniform_pair(g, "pixels_per_ray", (double)rays->senders->width / screen->light.width,
                 (double)rays->senders->height / screen->light.height);
    uniform_texture(g, "screen_light", screen->light);
    uniform_texture(g, "screen_rest", screen->rest);
    uniform_number(g, "screen_trust", screen->trust);
    uniform_number(g, "screen_traced", screen->traced);
}
