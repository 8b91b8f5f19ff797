#include "techniques/reflections/refraction.h"

void refraction_trace(gpu *g, const gpu_scene *s, ray_batch *rays, const accumulation *sums)
{
    for (int i = 0; i < 2; i++)
        rays->refracted[i] = texture_create(g, GL_RGBA32UI, rays->senders->width, rays->senders->height);
    program_use(g, "refract", materials_macro(s->world, (selection){0}), bvh_macro(&s->tlas), maps_macro(&s->maps),
                NULL);
    rays_bind(g, s, rays);
    maps_bind(g, &s->maps, rays->quality->samples);
    accumulation_bind(g, sums);
    uniform_number(g, "backdrop", sums->uncovered.id != 0);
    uniform_texture(g, "out_origin", rays->refracted[0]);
    uniform_texture(g, "out_course", rays->refracted[1]);
    tiles_dispatch(g, &rays->tiles);
}
