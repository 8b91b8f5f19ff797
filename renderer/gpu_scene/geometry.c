#include "gpu_scene/geometry.h"

#include <stdlib.h>
#include <string.h>

#include "gpu_scene/maps.h"
#include "gpu_scene/materials.h"
#include "techniques/temporal/temporal.h"

typedef struct {
    float rows[3][4];
    uint32_t first_triangle, material, flags, object_id;
    vec4s mirror_plane, low;
    vec3s high;
    int32_t extras_offset;
} instance_row;

enum { NO_EXTRAS = 1 << 30 };

static int compare_meshes(const void *a, const void *b, void *meshes)
{
    const mesh *all = meshes;
    return memcmp(&all[*(const uint32_t *)a].key, &all[*(const uint32_t *)b].key, sizeof(digest));
}

/* By key and not by index, which a dynamic object can shift: coplanar faces must tie alike in every bake. */
static int compare_instances(const void *a, const void *b, void *world)
{
    const scene *s = world;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const instance *x = &s->instances[first], *y = &s->instances[second];
    int order = compare_meshes(&x->mesh, &y->mesh, s->meshes);
    if (order == 0)
        order = (int)(x->flags & INSTANCE_FLIPPED) - (int)(y->flags & INSTANCE_FLIPPED);
    return order ? order : (first > second) - (first < second);
}

static uint32_t *sorted_indices(gpu *g, size_t count, int (*compare)(const void *, const void *, void *),
                                const void *context)
{
    uint32_t *order = gpu_host_memory(g, count, sizeof *order);
    if (!order)
        return NULL;
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    qsort_r(order, count, sizeof *order, compare, (void *)context);
    return order;
}

uint32_t *mesh_order(const job *j)
{
    return sorted_indices(j->gpu, j->world.mesh_count, compare_meshes, j->world.meshes);
}

void meshes_hash(const job *j, hasher *hash)
{
    uint32_t *order = mesh_order(j);
    for (size_t i = 0; order && i < j->world.mesh_count; i++)
        hasher_add(hash, &j->world.meshes[order[i]].key, sizeof(digest));
    free(order);
}

/* The start of each mesh, and after them the end of the last. The caller frees them. */
static mesh_start *mesh_starts(const job *j)
{
    size_t count = j->world.mesh_count;
    uint32_t *order = mesh_order(j);
    mesh_start *starts = gpu_host_memory(j->gpu, count + 1, sizeof *starts);
    for (size_t i = 0; starts && i < count; i++) {
        const mesh *m = &j->world.meshes[order[i]];
        starts[order[i]] = starts[count];
        starts[count].vertex += m->vertex_count;
        starts[count].extra += m->extras ? m->vertex_count : 0;
        starts[count].triangle += m->triangle_count + m->lod_triangle_count;
    }
    free(order);
    return starts;
}

static void mesh_upload(job *j, const mesh *m, mesh_start start)
{
    gpu *g = j->gpu;
    size_t triangles = m->triangle_count + m->lod_triangle_count;
    uint32_t *indices = gpu_host_memory(g, triangles, 3 * sizeof *indices);
    for (size_t i = 0; indices && i < 3 * triangles; i++)
        indices[i] = m->indices[i] + (uint32_t)start.vertex;
    texture_fill_table(g, j->meshes.triangles, start.triangle, triangles, indices);
    texture_fill_table(g, j->meshes.vertices, TEXELS(vertex) * start.vertex, TEXELS(vertex) * m->vertex_count,
                       m->vertices);
    if (m->extras)
        texture_fill_table(g, j->meshes.extras, TEXELS(vertex_extra) * start.extra,
                           TEXELS(vertex_extra) * m->vertex_count, m->extras);
    free(indices);
}

void meshes_upload(job *j)
{
    mesh_start *starts = mesh_starts(j);
    if (!starts)
        return;
    mesh_start end = starts[j->world.mesh_count];
    j->meshes.vertices = texture_create_table(j->gpu, GL_RGBA32F, TEXELS(vertex) * end.vertex, NULL);
    j->meshes.extras = texture_create_table(j->gpu, GL_RGBA32F, TEXELS(vertex_extra) * end.extra, NULL);
    j->meshes.triangles = texture_create_table(j->gpu, GL_RGB32UI, end.triangle, NULL);
    for (size_t i = 0; i < j->world.mesh_count; i++)
        mesh_upload(j, &j->world.meshes[i], starts[i]);
    free(starts);
}

/* Neither the screen nor a probe holds a surface that is nowhere opaque. */
static uint32_t surface_flags(const instance *placed)
{
    unsigned kept =
        INSTANCE_RECEIVES_SSR | INSTANCE_DYNAMIC | (placed->flags & INSTANCE_OPAQUE ? INSTANCE_IN_REFLECTIONS : 0);
    return (placed->flags & kept) | (placed->flags & INSTANCE_CATCHER ? SURFACE_CATCHER : 0) |
           (unsigned)placed->mirror << SURFACE_MIRROR_SHIFT;
}

static texture instance_table(const job *j)
{
    instance_row *rows = gpu_host_memory(j->gpu, j->world.instance_count, sizeof *rows);
    for (size_t i = 0; rows && i < j->world.instance_count; i++) {
        const instance *placed = &j->world.instances[i];
        const mesh *m = &j->world.meshes[placed->mesh];
        mesh_start start = j->placed.starts[placed->mesh];
        float outward = placed->flags & INSTANCE_FLIPPED ? -1 : 1;
        rows[i] =
            (instance_row){.first_triangle = (uint32_t)start.triangle,
                           .material = placed->material,
                           .flags = surface_flags(placed),
                           .object_id = placed->object_id,
                           .mirror_plane = placed->mirror ? j->mirrors.all[placed->mirror - 1].plane : glms_vec4_zero(),
                           .low = glms_vec4(placed->box.min, m->closed ? outward : 0),
                           .high = placed->box.max,
                           .extras_offset = m->extras ? (int32_t)start.extra - (int32_t)start.vertex : NO_EXTRAS};
        mat4s transposed = glms_mat4_transpose(placed->transform);
        memcpy(rows[i].rows, transposed.raw, sizeof rows[i].rows);
    }
    texture table = texture_create_table(j->gpu, GL_RGBA32UI, TEXELS(*rows) * j->world.instance_count, rows);
    free(rows);
    return table;
}

static bool is_crowd(const scene *world, unsigned dynamic)
{
    for (size_t i = 0; i < world->instance_count; i++)
        if ((world->instances[i].flags & (INSTANCE_LOW_LOD | INSTANCE_DYNAMIC)) == (INSTANCE_LOW_LOD | dynamic))
            return true;
    return false;
}

void instances_upload(job *j)
{
    j->placed.static_crowd = is_crowd(&j->world, 0);
    j->placed.dynamic_crowd = is_crowd(&j->world, INSTANCE_DYNAMIC);
    j->placed.starts = mesh_starts(j);
    j->placed.draw_order = sorted_indices(j->gpu, j->world.instance_count, compare_instances, &j->world);
    j->placed.instances = instance_table(j);
    j->placed.materials = materials_upload(j);
}

void instances_release(instance_tables *placed)
{
    free(placed->starts);
    free(placed->draw_order);
}

void geometry_bind(const job *j, int samples)
{
    maps_bind(j, samples);
    uniform_number(j->gpu, "faint_roughness", temporal_samples(j) > 1 ? 0.55 : 0.35);
    uniform_texture(j->gpu, "extra_table", j->meshes.extras);
    uniform_texture(j->gpu, "instance_table", j->placed.instances);
    uniform_texture(j->gpu, "material_table", j->placed.materials);
    uniform_texture(j->gpu, "triangle_table", j->meshes.triangles);
    uniform_texture(j->gpu, "vertex_table", j->meshes.vertices);
}
