#include "gpu_scene/gpu_scene.h"

#include "gpu/program.h"

void gpu_scene_bind(gpu *g, const gpu_scene *s)
{
    uniform_texture(g, "brdf_table", s->brdf_table);
    uniform_texture(g, "lobe_table", s->lobe_table);
    uniform_texture(g, "material_table", s->materials);
    geometry_bind(g, &s->meshes, &s->instances);
    maps_bind(g, &s->maps, 1);
    screens_bind(g, &s->screens, s->world);
    bvh_bind(g, &s->blas, &s->tlas);
    environment_bind(g, &s->environment, SKY_DIFFUSE);
    sky_distribution_bind(g, &s->sky_distribution, &s->environment);
    lights_bind(g, &s->lights);
    emitters_bind(g, &s->emitters);
}
