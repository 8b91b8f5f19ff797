#include "techniques/direct/lighting.h"

#include <stdio.h>
#include <stdlib.h>

#include "gpu_scene/environment.h"
#include "gpu_scene/light_grid.h"
#include "techniques/gbuffer/gbuffer.h"

enum { BRDF_TABLE_SIDE = 33 };

/* One dispatch looks at a slice of each texel's lights. The longest stays within llvmpipe's 65,535 loop iterations, of
 * which a light can take 35; a shorter one keeps a large dispatch near so many pairs of texel and light. */
enum { SHORTEST_SLICE = 32, LONGEST_SLICE = 1024, PAIRS_PER_DISPATCH = 1 << 26, BLOCK_TEXELS = 32 };

/* As light_at() in shaders/gpu_scene/lights.glsl reads it. */
typedef struct {
    light_source source;
    vec4s cone, rest;
    vec4s box[3];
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
    light_row row = {.source = light_source_of(l),
                     .cone = {{0, 0, 0, 1}},
                     .rest = {{l->angular_radius, 1, 1, l->type != LIGHT_DIRECTIONAL}}};
    if (l->type == LIGHT_SPOT) {
        float scale = 1 / fmaxf(l->cos_inner - l->cos_outer, 1e-5F);
        row.cone = glms_vec4(glms_vec3_scale(l->direction, scale), -l->cos_outer * scale);
    } else if (l->type == LIGHT_BOX) {
        row.box[0] = glms_vec4(l->across, l->size.x / 2);
        row.box[1] = glms_vec4(glms_vec3_cross(l->across, l->direction), l->size.y / 2);
        row.box[2] = glms_vec4(l->direction, l->size.z / 2);
    }
    return row;
}

static void add_light(job *j, light_row *rows, light l, bool diffuse, bool specular)
{
    light_row *row = &rows[j->lights.count];
    *row = light_row_of(&l);
    row->rest.y = diffuse;
    row->rest.z = specular;
    j->lights.any_shadowed |= l.shadows;
    j->lights.any_box |= l.type == LIGHT_BOX;
    j->lights.all[j->lights.count++] = l;
}

void lights_upload(job *j)
{
    size_t most = j->world.light_count + (size_t)2 * SKY_MAX_SUNS;
    j->lights.all = gpu_host_memory(j->gpu, most, sizeof(light));
    light_row *rows = gpu_host_memory(j->gpu, most + 1, sizeof *rows);
    if (!rows)
        return;
    bool apart = !digest_equal(&j->sky_contents[SKY_DIFFUSE], &j->sky_contents[SKY_SPECULAR]);
    for (size_t i = 0; i < j->world.light_count; i++)
        add_light(j, rows, j->world.lights[i], true, true);
    for (size_t i = 0; i < j->skies[SKY_DIFFUSE].sun_count; i++)
        add_light(j, rows, environment_sun(j, SKY_DIFFUSE, i), true, !apart);
    for (size_t i = 0; apart && i < j->skies[SKY_SPECULAR].sun_count; i++)
        add_light(j, rows, environment_sun(j, SKY_SPECULAR, i), false, true);
    rows[j->lights.count] = light_row_of(&(light){.type = LIGHT_POINT});
    j->lights.table = texture_create_table(j->gpu, GL_RGBA32F, TEXELS(*rows) * (j->lights.count + 1), rows);
    free(rows);
}

void lights_bind(const job *j)
{
    gpu *g = j->gpu;
    const light_grid *grid = &j->lights.grid;
    uniform_number(g, "light_count", (double)j->lights.count);
    uniform_texture(g, "light_table", j->lights.table);
    uniform_texture(g, "light_sources", grid->sources);
    uniform_number(g, "light_level_count", grid->level_count);
    uniform_texture(g, "light_levels", grid->levels);
    uniform_texture(g, "light_starts", grid->starts);
    uniform_texture(g, "light_entries", grid->entries);
}

macro_list lighting_macros(const job *j)
{
    /* For a few lights, skipping the shadow maps does not repay compiling another program. */
    bool culled = j->lights.grid.level_count > 0, unshadowed = culled && !j->lights.any_shadowed;
    macro_list list;
    snprintf(list.text, sizeof list.text, "%s,%s,%s,%s,%s", j->lights.count > j->world.light_count ? "SUNS" : "",
             j->shadows.veiled ? "VEILS" : "", j->lights.any_box ? "BOXES" : "", culled ? "CULLED" : "",
             unshadowed                        ? "UNSHADOWED"
             : !culled && j->lights.count == 0 ? "NO_LIGHTS"
                                               : "");
    return list;
}

void lighting_bind(const job *j, int shadow_taps, shadow_turns turns)
{
    gpu *g = j->gpu;
    lights_bind(j);
    uniform_texture(g, "shadow_table", j->shadows.table);
    uniform_texture(g, "shadow_atlas", j->shadows.atlas);
    uniform_texture(g, "veil_depth", j->shadows.veil_depth);
    uniform_texture(g, "veil_clearness", j->shadows.veil_clearness);
    uniform_number(g, "shadow_taps", shadow_taps);
    uniform_number(g, "first_shadow_turn", fmod((double)turns.sequence_frame * turns.count * 0.9170, 2 * M_PI));
    uniform_pair(g, "shadow_frame", turns.index, turns.count);
}

static void use_lighting(const job *j, const surface_buffer *surfaces, bool for_picture, int frame, bool sliced)
{
    gpu *g = j->gpu;
    shadow_turns turns =
        for_picture ? (shadow_turns){frame, j->request->output.samples, j->options.frame} : (shadow_turns){.count = 1};
    program_use(g, "lighting", for_picture ? "PICTURE" : "", lighting_macros(j).text, sliced ? "SLICED" : "", NULL);
    surface_buffer_bind(j, surfaces);
    lighting_bind(j, for_picture && j->request->output.samples < 4 ? 4 : 3, turns);
    uniform_texture(g, "out_arriving", surfaces->arriving);
    uniform_texture(g, "out_direct", surfaces->direct);
}

static size_t slice_length(const block_list *blocks)
{
    size_t fits = PAIRS_PER_DISPATCH / BLOCK_TEXELS / ((size_t)blocks->count + 1);
    return fits < SHORTEST_SLICE ? SHORTEST_SLICE : fits > LONGEST_SLICE ? LONGEST_SLICE : fits;
}

/* Each dispatch visits only the blocks that have lights left, so a crowd of them in one corner costs only there. */
static void light_in_slices(const job *j, const surface_buffer *surfaces, bool for_picture, int frame)
{
    static const char *const names[] = {"sum_irradiance", "sum_highlights", "sum_strongest"};
    gpu *g = j->gpu;
    texture_mark mark = textures_mark(g);
    texture sums[3], unfinished = texture_create_zeroed(g, GL_RGBA32F, surfaces->width, surfaces->height);
    for (size_t i = 0; i < 3; i++)
        sums[i] = texture_create(g, GL_RGBA32F, surfaces->width, surfaces->height);
    texture_mark before_list = textures_mark(g);
    block_list blocks = surfaces->shown;
    for (size_t first = 0; blocks.count > 0 && gpu_ok(g);) {
        size_t length = slice_length(&blocks);
        use_lighting(j, surfaces, for_picture, frame, true);
        for (size_t i = 0; i < 3; i++)
            uniform_texture(g, names[i], sums[i]);
        uniform_texture(g, "out_unfinished", unfinished);
        uniform_number(g, "slice_first", (double)first);
        uniform_number(g, "slice_length", (double)length);
        blocks_dispatch(g, &blocks);
        textures_release(g, before_list);
        blocks = blocks_with_light(g, unfinished);
        first += length;
    }
    textures_release(g, mark);
}

void lighting_run(const job *j, const surface_buffer *surfaces, bool for_picture, int frame)
{
    if (j->lights.grid.longest_walk > slice_length(&surfaces->shown)) {
        light_in_slices(j, surfaces, for_picture, frame);
        return;
    }
    use_lighting(j, surfaces, for_picture, frame, false);
    blocks_dispatch(j->gpu, &surfaces->shown);
}
