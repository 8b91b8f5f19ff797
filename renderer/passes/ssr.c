#include "passes/ssr.h"

#include "passes/pyramid.h"

/* Diffuse rays want the screen for what is close by; probes serve them as well for the rest. */
enum { DIFFUSE_STEPS = 24 };

static void march_bind(const job *j, const surface_buffer *source, const view *v)
{
    gpu *g = j->gpu;
    const ssr_settings *ssr = &j->request->ssr;
    mat4s matrix = view_screen_matrix(v);
    double pixel = 2.0 * v->camera.half_height / v->height;
    pyramid_bind(g, source);
    uniform_floats(g, "screen_matrix", matrix.raw[0]);
    if (v->camera.orthographic)
        uniform_pair(g, "screen_fineness", 0, -pixel * view_depth(v).y);
    else
        uniform_pair(g, "screen_fineness", pixel, 0);
    uniform_number(g, "refine_steps", ssr->refine_steps);
    uniform_number(g, "step_size", ssr->step_size);
    uniform_number(g, "step_growth", ssr->step_growth);
}

void ssr_trace(const job *j, const ray_batch *rays, const surface_buffer *source, const view *seen_from,
               screen_answers *out)
{
    gpu *g = j->gpu;
    const ssr_settings *ssr = &j->request->ssr;
    bool reduced = out->light.width < rays->senders->width || out->light.height < rays->senders->height;
    block_list blocks = reduced ? blocks_all(g, out->light.width, out->light.height) : rays->blocks;
    program_use(g, "ssr", rays->diffuse ? "DIFFUSE" : ssr->trace == TRACE_LINEAR ? "LINEAR" : "", NULL);
    rays_bind(j, rays);
    march_bind(j, source, seen_from);
    uniform_number(g, "max_steps", rays->diffuse ? DIFFUSE_STEPS : ssr->max_steps);
    uniform_texture(g, "source_direct", rays->diffuse ? source->direct : source->reflected);
    uniform_texture(g, "source_ambient", source->ambient);
    uniform_texture(g, "source_shape", source->shape);
    uniform_texture(g, "source_paint", source->paint);
    uniform_pair(g, "pixels_per_ray", (double)rays->senders->width / out->light.width,
                 (double)rays->senders->height / out->light.height);
    uniform_number(g, "max_distance",
                   ssr->max_distance.given ? ssr->max_distance.value : 2.0 * bounds_radius(j->world.box));
    uniform_number(g, "edge_fade", rays->diffuse ? 0 : ssr->edge_fade);
    uniform_number(g, "max_roughness", ssr->max_roughness);
    uniform_number(g, "distance_attenuation", !rays->diffuse && ssr->distance_attenuation);
    uniform_number(g, "trust_thickness", ssr->thickness.kind != THICKNESS_AUTO);
    uniform_texture(g, "out_light", out->light);
    uniform_texture(g, "out_rest", out->rest);
    blocks_dispatch(g, &blocks);
    out->traced = true;
}
