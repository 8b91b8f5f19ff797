#include "techniques/reflections/world_rays.h"

#include "gpu_scene/acceleration.h"
#include "gpu_scene/maps.h"
#include "gpu_scene/materials.h"
#include "gpu_scene/raster.h"
#include "gpu_scene/screens.h"
#include "techniques/direct/lighting.h"

screen_answers world_rays_trace(const job *j, const ray_batch *rays, const screen_answers *screen)
{
    gpu *g = j->gpu;
    const selection reflected = {.with = INSTANCE_IN_REFLECTIONS};
    bool blended = selection_any((selection){.with = reflected.with | INSTANCE_BLENDED}, &j->world);
    screen_answers out = screen_answers_create(g, rays->senders->width, rays->senders->height);
    program_use(g, "world_rays", rays->diffuse ? "DIFFUSE" : "", materials_macro(j, reflected),
                blended ? "BLENDED" : "", frames_macro(j), trees_macro(j), maps_macro(j), lighting_macros(j).text,
                NULL);
    hierarchy_bind(j, rays, screen);
    trees_bind(j);
    lighting_bind(j, 1, (shadow_turns){rays->index, rays->count, rays->frame});
    uniform_texture(g, "out_light", out.light);
    uniform_texture(g, "out_rest", out.rest);
    blocks_dispatch(g, &rays->blocks);
    out.traced = true;
    out.trust = 1;
    return out;
}
