#include "passes/lighting.h"

#include <stdlib.h>

#include "passes/environment.h"
#include "passes/gbuffer.h"

enum { BRDF_TABLE_SIDE = 33 };

/* As light_at() in shaders/lib/lights.glsl reads it. */
typedef struct {
    vec4s place, power, cone, rest;
} light_row;

texture brdf_table_create(gpu *g)
{
    texture table = texture_create(g, GL_RGBA32F, BRDF_TABLE_SIDE, BRDF_TABLE_SIDE);
    program_use(g, "brdf_table", NULL);
    uniform_texture(g, "table", table);
    program_dispatch(g, BRDF_TABLE_SIDE, BRDF_TABLE_SIDE);
    return table;
}

static light_row light_row_of(const light *l)
{
    bool distant = l->type == LIGHT_DIRECTIONAL;
    light_row row = {.place = distant ? glms_vec4(glms_vec3_negate(l->direction), 0) : glms_vec4(l->position, 1),
                     .power = glms_vec4(l->intensity, !distant && l->range > 0 ? 1 / l->range : 0),
                     .cone = {{0, 0, 0, 1}},
                     .rest = {{l->angular_radius}}};
    if (l->type == LIGHT_SPOT) {
        float scale = 1 / fmaxf(l->cos_inner - l->cos_outer, 1e-5F);
        row.cone = glms_vec4(glms_vec3_scale(l->direction, scale), -l->cos_outer * scale);
    }
    return row;
}

static void add_light(job *j, light_row *rows, light l, bool diffuse, bool specular)
{
    light_row *row = &rows[j->lights.count];
    *row = light_row_of(&l);
    row->rest.y = diffuse;
    row->rest.z = specular;
    j->lights.all[j->lights.count++] = l;
}

void lights_upload(job *j)
{
    size_t most = j->world.light_count + (size_t)2 * SKY_MAX_SUNS;
    j->lights.all = gpu_host_memory(j->gpu, most, sizeof(light));
    light_row *rows = gpu_host_memory(j->gpu, most, sizeof *rows);
    if (!rows)
        return;
    bool apart = !digest_equal(&j->sky_contents[SKY_DIFFUSE], &j->sky_contents[SKY_SPECULAR]);
    for (size_t i = 0; i < j->world.light_count; i++)
        add_light(j, rows, j->world.lights[i], true, true);
    for (size_t i = 0; i < j->skies[SKY_DIFFUSE].sun_count; i++)
        add_light(j, rows, environment_sun(j, SKY_DIFFUSE, i), true, !apart);
    for (size_t i = 0; apart && i < j->skies[SKY_SPECULAR].sun_count; i++)
        add_light(j, rows, environment_sun(j, SKY_SPECULAR, i), false, true);
    j->lights.table = texture_create_table(j->gpu, GL_RGBA32F, TEXELS(*rows) * j->lights.count, rows);
    free(rows);
}

void lighting_run(const job *j, const surface_buffer *surfaces, bool for_picture, int frame)
{
    gpu *g = j->gpu;
    program_use(g, "lighting", for_picture ? "PICTURE" : "", j->lights.count > j->world.light_count ? "SUNS" : "",
                j->shadows.veiled ? "VEILS" : "", NULL);
    surface_buffer_bind(j, surfaces);
    uniform_number(g, "light_count", (double)j->lights.count);
    uniform_texture(g, "light_table", j->lights.table);
    uniform_texture(g, "shadow_table", j->shadows.table);
    uniform_texture(g, "shadow_atlas", j->shadows.atlas);
    uniform_texture(g, "veil_depth", j->shadows.veil_depth);
    uniform_texture(g, "veil_clearness", j->shadows.veil_clearness);
    uniform_number(g, "shadow_taps", for_picture && j->request->output.samples < 4 ? 7 : 3);
    uniform_number(g, "shadow_turn", fmod(frame * 0.9170, 2 * M_PI));
    uniform_texture(g, "out_arriving", surfaces->arriving);
    uniform_texture(g, "out_direct", surfaces->direct);
    blocks_dispatch(g, &surfaces->shown);
}
