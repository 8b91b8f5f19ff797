#include "gpu_scene/lights.h"

#include <stdlib.h>

#include "gpu/program.h"
#include "gpu/row.h"
#include "scene/accel/light_cells.h"
#include "scene/builder/lights.h"
#include "tables/lights.h"

enum { MOST_UNCULLED_LIGHTS = 16 };

ROW(light_row, LIGHT_ROW);
ROW(source_row, LIGHT_SOURCE_ROW);
_Static_assert(sizeof(source_row) == sizeof(light_source), "the grid sorts the rows that it uploads");

static light_source light_source_of(const light *l)
{
    float inverse_reach = 1 / light_reach(l);
    return (light_source){.position = l->type == LIGHT_DIRECTIONAL ? glms_vec3_negate(l->direction) : l->position,
                          .inverse_reach = inverse_reach,
                          .intensity = l->intensity,
                          .inverse_range = l->type == LIGHT_BOX ? 0 : inverse_reach};
}

static light_row light_row_of(const light *l)
{
    light_row row = {.cone = {{0, 0, 0, 1}},
                     .angular_radius = l->angular_radius,
                     .shares = {{1, 1}},
                     .local = l->type != LIGHT_DIRECTIONAL,
                     .shadows = l->shadows};
    if (l->type == LIGHT_SPOT) {
        float scale = 1 / fmaxf(l->cos_inner - l->cos_outer, 1e-5F);
        row.cone = glms_vec4(glms_vec3_scale(l->direction, scale), -l->cos_outer * scale);
    } else if (l->type == LIGHT_BOX) {
        row.across = glms_vec4(l->across, l->size.x / 2);
        row.upward = glms_vec4(glms_vec3_cross(l->across, l->direction), l->size.y / 2);
        row.along = glms_vec4(l->direction, l->size.z / 2);
    }
    return row;
}

static void add_light(light_list *lights, light_row *rows, light l, bool diffuse, bool specular)
{
    light_row *row = &rows[lights->count];
    *row = light_row_of(&l);
    row->shares = (vec2s){{diffuse, specular}};
    lights->any_shadowed |= l.shadows;
    lights->any_box |= l.type == LIGHT_BOX;
    lights->all[lights->count++] = l;
}

light_list lights_upload(gpu *g, const scene *world, const environment *e)
{
    size_t most = world->light_count + (size_t)2 * SKY_MAX_SUNS;
    light_list lights = {.all = gpu_host_memory(g, most, sizeof(light))};
    light_row *rows = gpu_host_memory(g, most + 1, sizeof *rows);
    if (!rows)
        return lights;
    bool split = environment_is_split(e);
    for (size_t i = 0; i < world->light_count; i++)
        add_light(&lights, rows, world->lights[i], true, true);
    for (size_t i = 0; i < e->maps.roles[SKY_DIFFUSE].sun_count; i++)
        add_light(&lights, rows, environment_sun(e, SKY_DIFFUSE, i), true, !split);
    for (size_t i = 0; split && i < e->maps.roles[SKY_SPECULAR].sun_count; i++)
        add_light(&lights, rows, environment_sun(e, SKY_SPECULAR, i), false, true);
    lights.any_sun = lights.count > world->light_count;
    rows[lights.count] = light_row_of(&(light){.type = LIGHT_POINT});
    lights.table = texture_create_table(g, GL_RGBA32UI, TEXELS(*rows) * (lights.count + 1), rows);
    free(rows);
    return lights;
}

static size_t count_points(const glisk_request *request)
{
    size_t count = 0;
    for (size_t i = 0; i < request->light_count; i++)
        count += request->lights[i].positions.count / 3;
    return count;
}

bool light_grid_needless(const light_list *lights, const glisk_request *request)
{
    return lights->count <= MOST_UNCULLED_LIGHTS && count_points(request) == 0;
}

static void list_sources(const light_list *lights, const scene *world, const glisk_request *request, light_source *next)
{
    for (size_t i = 0; i < lights->count; i++)
        *next++ = light_source_of(&lights->all[i]);
    for (size_t i = 0; i < request->light_count; i++) {
        const light_spec *spec = &request->lights[i];
        for (size_t k = 0; k < spec->positions.count / 3; k++) {
            light point = light_of_points(spec, k, world);
            *next++ = light_source_of(&point);
        }
    }
}

static void upload_cells(gpu *g, const light_cells *cells, light_grid *grid)
{
    grid->levels = texture_create_table(g, GL_RGBA32UI, cells->level_count, cells->levels);
    grid->starts = texture_create_table(g, GL_R32UI, cells->bucket_count + 1, cells->starts);
    grid->entries = texture_create_table(g, GL_R32UI, cells->entry_count, cells->entries);
    grid->level_count = (int)cells->level_count;
    for (size_t i = 0; i < cells->level_count; i++)
        grid->longest_walk += cells->levels[i].longest;
}

light_grid light_grid_upload(gpu *g, const light_list *lights, const scene *world, const glisk_request *request)
{
    light_grid grid = {0};
    size_t count = lights->count + count_points(request);
    light_source *sources = gpu_host_memory(g, count, sizeof *sources);
    if (!sources)
        return grid;
    list_sources(lights, world, request, sources);
    grid.sources = texture_create_table(g, GL_RGBA32UI, TEXELS(*sources) * count, sources);
    light_cells cells = {0};
    bool culled = !light_grid_needless(lights, request);
    if (culled && gpu_ok(g) && !light_cells_build(sources, count, &cells))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory for the grid of %zu lights", count);
    free(sources);
    if (culled)
        upload_cells(g, &cells, &grid);
    light_cells_release(&cells);
    return grid;
}

void lights_bind(gpu *g, const light_list *lights)
{
    const light_grid *grid = &lights->grid;
    uniform_number(g, "light_count", (double)lights->count);
    uniform_texture(g, "light_table", lights->table);
    uniform_texture(g, "light_sources", grid->sources);
    uniform_number(g, "light_level_count", grid->level_count);
    uniform_texture(g, "light_levels", grid->levels);
    uniform_texture(g, "light_starts", grid->starts);
    uniform_texture(g, "light_entries", grid->entries);
}
