#include "techniques/reflections/ssr.h"

#include "resources/hiz.h"

/* Diffuse rays want the screen for what is close by; probes serve them as well for the rest. */
enum { DIFFUSE_STEPS = 24, MIRROR_STEPS = 96 };
static const float SMOOTH_MIRROR = 0.1F;

static void march_bind(gpu *g, const gbuffer *source, const view *v)
{
    mat4s matrix = view_screen_matrix(v);
    double pixel = 2.0 * v->camera.half_height / v->height;
    hiz_bind(g, source);
    uniform_floats(g, "screen_matrix", matrix.raw[0]);
    if (v->camera.orthographic)
        uniform_pair(g, "screen_fineness", 0, -pixel * view_depth(v).y);
    else
        uniform_pair(g, "screen_fineness", pixel, 0);
    region crop = v->crop;
    vec4s edges = {{(float)crop.x, (float)crop.y, (float)(crop.x + crop.width), (float)(crop.y + crop.height)}};
    uniform_floats(g, "screen_crop", edges.raw);
    uniform_floats(g, "source_clip", v->clip.raw);
}

/* The request's settings are for reflections on the screen. Diffuse rays and mirrors keep only what applies to them. */
static ssr_settings settings_for(const ray_batch *rays, ssr_settings ssr)
{
    if (!rays->diffuse && !rays->mirror)
        return ssr;
    ssr.trace = TRACE_HIZ;
    ssr.max_steps = rays->diffuse ? DIFFUSE_STEPS : MIRROR_STEPS;
    ssr.edge_fade = 0;
    ssr.distance_attenuation = false;
    ssr.max_distance.given &= rays->diffuse;
    return ssr;
}

static void settings_bind(gpu *g, const gpu_scene *s, const ssr_settings *ssr)
{
    uniform_number(g, "max_steps", ssr->max_steps);
    uniform_number(g, "refine_steps", ssr->refine_steps);
    uniform_number(g, "step_size", ssr->step_size);
    uniform_number(g, "step_growth", ssr->step_growth);
    uniform_number(g, "max_distance",
                   ssr->max_distance.given ? ssr->max_distance.value : 2.0 * bounds_radius(s->world->box));
    uniform_number(g, "edge_fade", ssr->edge_fade);
    uniform_number(g, "max_roughness", ssr->max_roughness);
    uniform_number(g, "distance_attenuation", ssr->distance_attenuation);
    uniform_number(g, "trust_thickness", ssr->thickness.kind != THICKNESS_AUTO);
}

void ssr_trace(gpu *g, const gpu_scene *s, const ray_batch *rays, const screen_source *source, const mirror *mirrored,
               ssr_settings ssr, ray_results *out)
{
    const gbuffer *surfaces = &source->surfaces;
    ssr = settings_for(rays, ssr);
    bool reduced = out->light.width < rays->senders->width || out->light.height < rays->senders->height;
    tile_list tiles = reduced ? tiles_all(g, out->light.width, out->light.height) : rays->tiles;
    program_use(g, "ssr", rays->diffuse ? "DIFFUSE" : "", ssr.trace == TRACE_LINEAR ? "LINEAR" : "", NULL);
    rays_bind(g, s, rays);
    march_bind(g, surfaces, &source->view);
    settings_bind(g, s, &ssr);
    uniform_number(g, "rays_follow", rays->quality->world_rays);
    uniform_number(g, "rays_resume", rays->quality->world_rays && !mirrored && ssr.thickness.kind == THICKNESS_AUTO);
    gbuffer_bind_as(g, surfaces, "source_");
    /* The rays of a smooth mirror come from the mirrored camera itself, so its exact highlights are theirs. */
    if (!mirrored || mirrored->roughness >= SMOOTH_MIRROR)
        uniform_texture(g, "source_direct", surfaces->irradiance);
    uniform_pair(g, "pixels_per_ray", (double)rays->senders->width / out->light.width,
                 (double)rays->senders->height / out->light.height);
    uniform_texture(g, "out_light", out->light);
    uniform_texture(g, "out_rest", out->rest);
    tiles_dispatch(g, &tiles);
    out->valid = true;
    out->marched = source;
    out->trust = source->wall_edge_on ? 0 : 0.9F;
}
