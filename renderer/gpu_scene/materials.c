#include "gpu_scene/materials.h"

#include <stdlib.h>

#include "gpu_scene/maps.h"

enum { MATERIAL_TEXELS = 6, MAP_TEXELS = 3 };
enum { WORKFLOW_METALLIC, WORKFLOW_UNLIT, WORKFLOW_SPECULAR_GLOSSINESS };

static int map_count(const material *m)
{
    int count = 0;
    for (map_slot slot = 0; slot < MAP_SLOTS; slot++)
        count += m->maps[slot].used;
    return count;
}

bool instance_is_mapped(const scene *world, const instance *placed)
{
    return world->meshes[placed->mesh].extras || map_count(&world->materials[placed->material]) > 0;
}

const char *materials_macro(const job *j, selection chosen)
{
    for (size_t i = 0; i < j->world.instance_count; i++) {
        const instance *placed = &j->world.instances[i];
        if (selection_has(chosen, &j->world, placed) && instance_is_mapped(&j->world, placed))
            return "MAPS";
    }
    return "";
}

/* As look_fetch() in shaders/gpu_scene/materials.glsl reads it. */
static void describe_factors(const material *m, size_t first_map, vec4s *row)
{
    float contrast = (m->ior - 1) / (m->ior + 1), f0 = m->specular_glossiness ? 1 : contrast * contrast;
    int workflow = m->unlit                 ? WORKFLOW_UNLIT
                   : m->specular_glossiness ? WORKFLOW_SPECULAR_GLOSSINESS
                                            : WORKFLOW_METALLIC;
    /* No alpha is below a cutoff of 0, so that makes a surface opaque. */
    float cutoff = m->alpha_mode == ALPHA_BLEND ? -1 : m->alpha_mode == ALPHA_MASK ? m->alpha_cutoff : 0;
    row[0] = m->base_color;
    row[1] = glms_vec4(m->emissive, cutoff);
    row[2] = (vec4s){{m->roughness, m->specular_glossiness ? 0 : m->metallic, m->transmission, (float)workflow}};
    row[3] = glms_vec4(glms_vec3_scale(m->specular_color, f0), m->specular);
    row[4] = (vec4s){{m->clearcoat, m->clearcoat_roughness, (float)first_map, (float)map_count(m)}};
    row[5] = (vec4s){{m->screen_specular, m->screen_diffuse, m->one_sided}};
}

/* As map_fetch() in shaders/gpu_scene/maps.glsl reads it. */
static void describe_map(const material *m, map_slot slot, vec4s *row)
{
    const material_map *map = &m->maps[slot];
    const float *u = map->transform[0], *v = map->transform[1];
    row[0] = (vec4s){{u[0], u[1], u[2], (float)slot}};
    row[1] = (vec4s){{v[0], v[1], v[2], map->strength}};
    row[2] = (vec4s){{(float)map_entry(m, slot), (float)(map->uv_set | map->nearest << 1), (float)map->wrap[0],
                      (float)map->wrap[1]}};
}

texture materials_upload(const job *j)
{
    const scene *world = &j->world;
    size_t next = MATERIAL_TEXELS * world->material_count, count = next;
    for (size_t i = 0; i < world->material_count; i++)
        count += (size_t)MAP_TEXELS * map_count(&world->materials[i]);
    vec4s *rows = gpu_host_memory(j->gpu, count, sizeof *rows);
    for (size_t i = 0; rows && i < world->material_count; i++) {
        const material *m = &world->materials[i];
        describe_factors(m, next, &rows[MATERIAL_TEXELS * i]);
        for (map_slot slot = 0; slot < MAP_SLOTS; slot++) {
            if (m->maps[slot].used) {
                describe_map(m, slot, &rows[next]);
                next += MAP_TEXELS;
            }
        }
    }
    texture table = texture_create_table(j->gpu, GL_RGBA32F, count, rows);
    free(rows);
    return table;
}
