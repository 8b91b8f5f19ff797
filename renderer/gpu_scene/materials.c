#include "gpu_scene/materials.h"

#include <stdio.h>
#include <stdlib.h>

#include "gpu/program.h"
#include "gpu/row.h"
#include "tables/images.h"

ROW(material_row, MATERIAL_ROW);
ROW(map_row, MAP_ROW);

enum { BRDF_TABLE_SIDE = 33 };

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

const char *materials_macro(const scene *world, selection chosen)
{
    bool any = world->image_count > 0;
    for (size_t i = 0; !any && i < world->mesh_count; i++)
        any = world->meshes[i].extras != NULL;
    for (size_t i = 0; any && i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        if (selection_has(chosen, world, placed) && instance_is_mapped(world, placed))
            return "MAPS";
    }
    return "";
}

bool materials_have_lobes(const scene *world)
{
    for (size_t i = 0; i < world->material_count; i++)
        if (material_has_lobes(&world->materials[i]))
            return true;
    return false;
}

bool materials_have_glass(const scene *world)
{
    for (size_t i = 0; i < world->instance_count; i++)
        if (world->materials[world->instances[i].material].transmission > 0)
            return true;
    return false;
}

/* Other glass dims light so evenly that the BVH's own transmittance serves. */
static bool tints_light(const material *m)
{
    return m->base_color.x != m->base_color.y || m->base_color.y != m->base_color.z || m->maps[MAP_BASE_COLOR].used ||
           m->maps[MAP_TRANSMISSION].used || (m->thickness > 0 && glms_vec3_min(m->attenuation_color) < 1);
}

void materials_set_macros(gpu *g, const scene *world, bool for_bake)
{
    bool glass = false, tints = false, refracts = false;
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        const material *m = &world->materials[placed->material];
        if (m->transmission > 0 && !(for_bake && placed->flags & INSTANCE_DYNAMIC)) {
            glass = true;
            tints |= tints_light(m);
            refracts |= (placed->flags & INSTANCE_REFRACTS) != 0;
        }
    }
    snprintf(g->common_macros, sizeof g->common_macros, "%s,%s,%s,%s",
             !for_bake && materials_have_lobes(world) ? "LOBES" : "", glass ? "GLASS" : "", tints ? "TINTS" : "",
             refracts ? "REFRACTION" : "");
}

#define COPY_FACTOR(type, name, initial, map) .name = m->name,

static material_row material_row_of(const material *m, size_t first_map)
{
    material_row row = {MATERIAL_FACTORS(COPY_FACTOR).one_sided = m->one_sided, .first_map = (int)first_map,
                        .map_count = map_count(m)};
    float contrast = (m->ior - 1) / (m->ior + 1);
    row.specular_color = glms_vec3_scale(m->specular_color, m->specular_glossiness ? 1 : contrast * contrast);
    row.metallic = m->specular_glossiness ? 0 : m->metallic;
    row.workflow = m->unlit                 ? WORKFLOW_UNLIT
                   : m->specular_glossiness ? WORKFLOW_SPECULAR_GLOSSINESS
                                            : WORKFLOW_METALLIC;
    /* No alpha is below a cutoff of 0, so that makes a surface opaque. */
    row.alpha_cutoff = m->alpha_mode == ALPHA_BLEND ? -1 : m->alpha_mode == ALPHA_MASK ? m->alpha_cutoff : 0;
    return row;
}

static map_row map_row_of(const material *m, map_slot slot)
{
    const material_map *map = &m->maps[slot];
    const float *u = map->transform[0], *v = map->transform[1];
    size_t entry = map_entry(m, slot);
    unsigned flags = (map->uv_set ? MAP_SECOND_UV : 0) | (map->nearest ? MAP_NEAREST : 0) | (entry % 2 ? MAP_SRGB : 0);
    return (map_row){{{u[0], u[1], u[2]}}, slot,  {{v[0], v[1], v[2]}}, map->strength,
                     (int)entry,           flags, map->wrap[0],         map->wrap[1]};
}

texture materials_upload(gpu *g, const scene *world)
{
    size_t first_map = TEXELS(material_row) * world->material_count, maps = 0;
    for (size_t i = 0; i < world->material_count; i++)
        maps += (size_t)map_count(&world->materials[i]);
    size_t texels = first_map + TEXELS(map_row) * maps;
    material_row *rows = gpu_host_memory(g, texels, sizeof(vec4s));
    maps = 0;
    for (size_t i = 0; rows && i < world->material_count; i++) {
        rows[i] = material_row_of(&world->materials[i], first_map + TEXELS(map_row) * maps);
        for (map_slot slot = 0; slot < MAP_SLOTS; slot++)
            if (world->materials[i].maps[slot].used)
                ((map_row *)(rows + world->material_count))[maps++] = map_row_of(&world->materials[i], slot);
    }
    texture table = texture_create_table(g, GL_RGBA32UI, texels, rows);
    free(rows);
    return table;
}

texture brdf_table_create(gpu *g)
{
    texture table = texture_create(g, GL_RGBA32F, BRDF_TABLE_SIDE, BRDF_TABLE_SIDE);
    program_use(g, "brdf_table", NULL);
    uniform_texture(g, "table", table);
    program_dispatch(g, BRDF_TABLE_SIDE, BRDF_TABLE_SIDE);
    return table;
}

texture lobe_table_create(gpu *g)
{
    int side = LOBE_TABLE_SIDE * LOBE_TABLE_TILES;
    texture table = texture_create(g, GL_RGBA32F, side, side);
    program_use(g, "lobe_table", NULL);
    uniform_texture(g, "table", table);
    program_dispatch(g, side, side);
    return table;
}
