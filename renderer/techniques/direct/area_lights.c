#include "techniques/direct/area_lights.h"

#include "gpu_scene/acceleration.h"
#include "gpu_scene/maps.h"
#include "gpu_scene/screens.h"

enum { RAYS_AT_ONCE = 24, IMAGE_RAYS_PER_SAMPLE = 4, FILTER_ROUNDS = 2 };

/* A screen is far brighter than what else a lobe sees, so it gets more rays. */
enum { SPECULAR_ROUNDS = 3 };

/* In a small picture the filter would reach across real changes in the light, so more rays take its place. */
enum { FEW_PIXELS = 160 * 160, UNFILTERED_RAYS = 8 };

static bool any_uses(const scene *world, diffuse_model_kind model)
{
    for (size_t i = 0; i < world->screen_count; i++)
        if (world->screens[i].spec->diffuse_model == model)
            return true;
    return false;
}

static void use_with_rays(const job *j, const char *program, const char *macro, const ray_batch *rays)
{
    program_use(j->gpu, program, macro, trees_macro(j), maps_macro(j), NULL);
    rays_bind(j, rays);
    trees_bind(j);
}

static void gather_area_light(const job *j, ray_batch rays, const gathered_light *light)
{
    gpu *g = j->gpu;
    bool filtered = rays.baking || j->request->output.width * j->request->output.height > FEW_PIXELS;
    rays.count *= filtered ? 1 : UNFILTERED_RAYS;
    for (; rays.index < rays.count && gpu_ok(g); rays.index += RAYS_AT_ONCE) {
        use_with_rays(j, "screen_diffuse", "", &rays);
        gathered_light_bind(g, light);
        uniform_number(g, "rays_now", fmin(rays.count - rays.index, RAYS_AT_ONCE));

        blocks_dispatch(g, &rays.blocks);
        gpu_wait(g);
    }
    if (filtered)
        diffuse_filter(g, light, &rays.blocks, rays.count, FILTER_ROUNDS);
}

void screens_gather(const job *j, const ray_batch *rays, const gathered_light *light)
{
    gpu *g = j->gpu;
    texture_mark mark = textures_mark(g);
    gathered_light own = gathered_light_renewed(g, *light);
    if (any_uses(&j->world, DIFFUSE_AREA))
        gather_area_light(j, *rays, &own);
    if (any_uses(&j->world, DIFFUSE_EMITTER_UV)) {
        use_with_rays(j, "screen_diffuse", "EMITTER_UV", rays);
        gathered_light_bind(g, &own);
        blocks_dispatch(g, &rays->blocks);
    }
    texture_copy(g, own.bounce, light->screens);
    textures_release(g, mark);
}

void screens_reflect(const job *j, const ray_batch *rays)
{
    use_with_rays(j, "screen_specular", "", rays);
    uniform_number(j->gpu, "rounds", rays->count > 1 ? SPECULAR_ROUNDS : 1);
    uniform_number(j->gpu, "after_emitters", rays->aimed);
    uniform_texture(j->gpu, "out_light", rays->aimed_light);
    blocks_dispatch(j->gpu, &rays->blocks);
}

bool image_is_of_screens(glisk_image_kind kind)
{
    return kind >= GLISK_IMAGE_SCREEN_SPECULAR && kind <= GLISK_IMAGE_ATTENUATION_UV;
}

void screens_use_image(const job *j, glisk_image_kind kind, const surface_buffer *centres)
{
    gpu *g = j->gpu;
    const output_spec *output = &j->request->output;
    ray_batch rays = {.senders = centres,
                      .blocks = centres->shown,
                      .seed = output->seed,
                      .count = IMAGE_RAYS_PER_SAMPLE * output->samples};
    gathered_light light = gathered_light_create(j, centres->width, centres->height);
    texture mean_lobe = texture_create_zeroed(g, GL_RGBA32F, centres->width, centres->height);

    bool lit = j->world.screen_count > 0 && kind <= GLISK_IMAGE_SCREEN_DIFFUSE;
    if (lit) {
        gathered_light_place(g, &light, centres);
        screens_gather(j, &rays, &light);
    }
    for (; lit && kind == GLISK_IMAGE_SCREEN_SPECULAR && rays.index < rays.count && gpu_ok(g); rays.index++) {
        use_with_rays(j, "screen_specular", "IMAGE", &rays);
        uniform_number(g, "mirror_rays", false);
        uniform_number(g, "rounds", SPECULAR_ROUNDS);
        uniform_texture(g, "out_light", mean_lobe);

        blocks_dispatch(g, &rays.blocks);
        gpu_wait(g);
    }
    program_use(g, "screen_image", NULL);
    rays_bind(j, &rays);
    uniform_number(g, "kind", kind);
    uniform_texture(g, "mean_screens", lit ? light.screens : mean_lobe);
    uniform_texture(g, "mean_lobe", mean_lobe);
}
