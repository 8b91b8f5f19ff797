#include "gpu_scene/light_grid.h"

#include <stdlib.h>

#include "scene/builder/lights.h"

enum { MOST_UNCULLED_LIGHTS = 16 };

light_source light_source_of(const light *l)
{
    float inverse_reach = 1 / light_reach(l);
    return (light_source){.position = l->type == LIGHT_DIRECTIONAL ? glms_vec3_negate(l->direction) : l->position,
                          .inverse_reach = inverse_reach,
                          .intensity = l->intensity,
                          .inverse_range = l->type == LIGHT_BOX ? 0 : inverse_reach};
}

static size_t count_points(const glisk_request *request)
{
    size_t count = 0;
    for (size_t i = 0; i < request->light_count; i++)
        count += request->lights[i].positions.count / 3;
    return count;
}

bool light_grid_needless(const job *j)
{
    return j->lights.count <= MOST_UNCULLED_LIGHTS && count_points(j->request) == 0;
}

static void list_sources(const job *j, light_source *next)
{
    for (size_t i = 0; i < j->lights.count; i++)
        *next++ = light_source_of(&j->lights.all[i]);
    for (size_t i = 0; i < j->request->light_count; i++) {
        const light_spec *spec = &j->request->lights[i];
        for (size_t k = 0; k < spec->positions.count / 3; k++) {
            light point = light_of_points(spec, k, &j->world);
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

void light_grid_upload(job *j)
{
    if (light_grid_needless(j))
        return;
    gpu *g = j->gpu;
    size_t count = j->lights.count + count_points(j->request);
    light_source *sources = gpu_host_memory(g, count, sizeof *sources);
    if (!sources)
        return;
    list_sources(j, sources);
    j->lights.grid.sources = texture_create_table(g, GL_RGBA32F, TEXELS(*sources) * count, sources);
    light_cells cells = {0};
    if (gpu_ok(g) && !light_cells_build(sources, count, &cells))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory for the grid of %zu lights", count);
    free(sources);
    upload_cells(g, &cells, &j->lights.grid);
    light_cells_release(&cells);
}
