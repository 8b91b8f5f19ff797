#include "gpu_scene/geometry.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/program.h"
#include "gpu/row.h"
#include "gpu_scene/selection.h"
#include "tables/geometry.h"

ROW(instance_row, INSTANCE_ROW);

static int compare_meshes(const void *a, const void *b, void *meshes)
{
    const mesh *all = meshes;
    return memcmp(&all[*(const uint32_t *)a].key, &all[*(const uint32_t *)b].key, sizeof(digest));
}

uint32_t *mesh_order(gpu *g, const scene *world)
{
    uint32_t *order = gpu_host_memory(g, world->mesh_count, sizeof *order);
    if (!order)
        return NULL;
    for (size_t i = 0; i < world->mesh_count; i++)
        order[i] = (uint32_t)i;
    qsort_r(order, world->mesh_count, sizeof *order, compare_meshes, world->meshes);
    return order;
}

static size_t batch_of(const instance *placed)
{
    return 2 * (size_t)placed->mesh + ((placed->flags & INSTANCE_FLIPPED) != 0);
}

/* A counting sort by mesh, then winding. Meshes go by key and not by index, which a dynamic object can shift: coplanar
 * faces must tie alike in every bake. */
static uint32_t *draw_order(gpu *g, const scene *world)
{
    uint32_t *meshes = mesh_order(g, world), *next = gpu_host_memory(g, 2 * world->mesh_count, sizeof *next);
    uint32_t *order = meshes && next ? gpu_host_memory(g, world->instance_count, sizeof *order) : NULL, first = 0;
    for (size_t i = 0; order && i < world->instance_count; i++)
        next[batch_of(&world->instances[i])]++;
    for (size_t i = 0; order && i < 2 * world->mesh_count; i++) {
        uint32_t *batch = &next[2 * (size_t)meshes[i / 2] + i % 2], count = *batch;
        *batch = first;
        first += count;
    }
    for (size_t i = 0; order && i < world->instance_count; i++)
        order[next[batch_of(&world->instances[i])]++] = (uint32_t)i;
    free(next);
    free(meshes);
    return order;
}

void meshes_hash(gpu *g, const scene *world, hasher *hash)
{
    uint32_t *order = mesh_order(g, world);
    for (size_t i = 0; order && i < world->mesh_count; i++)
        hasher_add(hash, &world->meshes[order[i]].key, sizeof(digest));
    free(order);
}

/* The start of each mesh, and after them the end of the last. The caller frees them. */
static mesh_start *mesh_starts(gpu *g, const scene *world)
{
    size_t count = world->mesh_count;
    uint32_t *order = mesh_order(g, world);
    mesh_start *starts = gpu_host_memory(g, count + 1, sizeof *starts);
    for (size_t i = 0; starts && i < count; i++) {
        const mesh *m = &world->meshes[order[i]];
        starts[order[i]] = starts[count];
        starts[count].vertex += m->vertex_count;
        starts[count].extra += m->extras ? m->vertex_count : 0;
        starts[count].triangle += m->triangle_count + m->lod_triangle_count;
    }
    free(order);
    return starts;
}

static void mesh_upload(gpu *g, const mesh_tables *tables, const mesh *m, mesh_start start)
{
    size_t triangles = m->triangle_count + m->lod_triangle_count;
    uint32_t *indices = gpu_host_memory(g, triangles, 3 * sizeof *indices);
    for (size_t i = 0; indices && i < 3 * triangles; i++)
        indices[i] = m->indices[i] + (uint32_t)start.vertex;
    texture_fill_table(g, tables->triangles, start.triangle, triangles, indices);
    texture_fill_table(g, tables->vertices, TEXELS(vertex) * start.vertex, TEXELS(vertex) * m->vertex_count,
                       m->vertices);
    if (m->extras)
        texture_fill_table(g, tables->extras, TEXELS(vertex_extra) * start.extra,
                           TEXELS(vertex_extra) * m->vertex_count, m->extras);
    free(indices);
}

mesh_tables meshes_upload(gpu *g, const scene *world)
{
    mesh_start *starts = mesh_starts(g, world), end = starts ? starts[world->mesh_count] : (mesh_start){0};
    mesh_tables tables = {.vertices = texture_create_table(g, GL_RGBA32F, TEXELS(vertex) * end.vertex, NULL),
                          .extras = texture_create_table(g, GL_RGBA32F, TEXELS(vertex_extra) * end.extra, NULL),
                          .triangles = texture_create_table(g, GL_RGB32UI, end.triangle, NULL)};
    for (size_t i = 0; starts && i < world->mesh_count; i++)
        mesh_upload(g, &tables, &world->meshes[i], starts[i]);
    free(starts);
    return tables;
}

/* Neither the screen nor a probe holds a surface that is nowhere opaque. */
static uint32_t surface_flags(const instance *placed)
{
    unsigned kept =
        INSTANCE_RECEIVES_SSR | INSTANCE_DYNAMIC | (placed->flags & INSTANCE_OPAQUE ? INSTANCE_IN_REFLECTIONS : 0);
    return (placed->flags & kept) | (placed->flags & INSTANCE_CATCHER ? SURFACE_CATCHER : 0) |
           (unsigned)placed->mirror << SURFACE_MIRROR_SHIFT;
}

static texture instance_table(gpu *g, const scene *world, const mesh_start *starts, const mirror_list *mirrors)
{
    instance_row *rows = gpu_host_memory(g, world->instance_count, sizeof *rows);
    for (size_t i = 0; rows && starts && i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        const mesh *m = &world->meshes[placed->mesh];
        mesh_start start = starts[placed->mesh];
        float outward = placed->flags & INSTANCE_FLIPPED ? -1 : 1;
        mat4s to = glms_mat4_transpose(placed->transform);
        rows[i] =
            (instance_row){to.col[0],
                           to.col[1],
                           to.col[2],
                           .first_triangle = (int)start.triangle,
                           .material = (int)placed->material,
                           .flags = surface_flags(placed),
                           .object_id = placed->object_id,
                           .mirror_plane = placed->mirror ? mirrors->all[placed->mirror - 1].plane : glms_vec4_zero(),
                           .low = placed->box.min,
                           .outward = m->closed ? outward : 0,
                           .high = placed->box.max,
                           .extras = m->extras ? (int32_t)start.extra - (int32_t)start.vertex : NO_EXTRAS};
    }
    texture table = texture_create_table(g, GL_RGBA32UI, TEXELS(*rows) * world->instance_count, rows);
    free(rows);
    return table;
}

instance_tables instances_upload(gpu *g, const scene *world, const mirror_list *mirrors)
{
    instance_tables tables = {.starts = mesh_starts(g, world),
                              .draw_order = draw_order(g, world),
                              .any_low_lod = scene_has(world, INSTANCE_LOW_LOD),
                              .any_hairline = scene_has(world, INSTANCE_HAIRLINE)};
    tables.rows = instance_table(g, world, tables.starts, mirrors);
    return tables;
}

void instances_release(instance_tables *instances)
{
    free(instances->starts);
    free(instances->draw_order);
}

void geometry_bind(gpu *g, const mesh_tables *meshes, const instance_tables *instances)
{
    uniform_texture(g, "instance_table", instances->rows);
    uniform_texture(g, "triangle_table", meshes->triangles);
    uniform_texture(g, "vertex_table", meshes->vertices);
    uniform_texture(g, "extra_table", meshes->extras);
}
