#include "passes/geometry.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    float rows[3][4];
    uint32_t first_triangle, material, flags, object_id;
    vec4s mirror_plane, low, high;
} instance_row;

typedef struct {
    vec4s color, emission, finish;
} material_row;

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

static uint32_t *mesh_order(const job *j)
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

static void mesh_upload(job *j, const mesh *m, size_t first_vertex, size_t first_triangle)
{
    uint32_t *indices = gpu_host_memory(j->gpu, m->triangle_count, 3 * sizeof *indices);
    for (size_t i = 0; indices && i < 3 * m->triangle_count; i++)
        indices[i] = m->indices[i] + (uint32_t)first_vertex;
    texture_fill_table(j->gpu, j->meshes.triangles, first_triangle, m->triangle_count, indices);
    texture_fill_table(j->gpu, j->meshes.vertices, 2 * first_vertex, 2 * m->vertex_count, m->vertices);
    free(indices);
}

void meshes_upload(job *j)
{
    const scene *world = &j->world;
    size_t vertices = 0, triangles = 0;
    for (size_t i = 0; i < world->mesh_count; i++) {
        vertices += world->meshes[i].vertex_count;
        triangles += world->meshes[i].triangle_count;
    }
    j->meshes.vertices = texture_create_table(j->gpu, GL_RGBA32F, 2 * vertices, NULL);
    j->meshes.triangles = texture_create_table(j->gpu, GL_RGB32UI, triangles, NULL);
    uint32_t *order = mesh_order(j);
    vertices = triangles = 0;
    for (size_t i = 0; order && i < world->mesh_count; i++) {
        const mesh *m = &world->meshes[order[i]];
        mesh_upload(j, m, vertices, triangles);
        vertices += m->vertex_count;
        triangles += m->triangle_count;
    }
    free(order);
}

static uint32_t *first_triangles(const job *j)
{
    uint32_t *order = mesh_order(j), *firsts = gpu_host_memory(j->gpu, j->world.mesh_count, sizeof *firsts);
    uint32_t next = 0;
    for (size_t i = 0; firsts && i < j->world.mesh_count; i++) {
        firsts[order[i]] = next;
        next += (uint32_t)j->world.meshes[order[i]].triangle_count;
    }
    free(order);
    return firsts;
}

/* Neither the screen nor a probe holds a blended surface. */
static uint32_t surface_flags(const instance *placed)
{
    unsigned kept =
        INSTANCE_RECEIVES_SSR | INSTANCE_DYNAMIC | (placed->flags & INSTANCE_BLENDED ? 0 : INSTANCE_IN_REFLECTIONS);
    return (placed->flags & kept) | (unsigned)placed->mirror << SURFACE_MIRROR_SHIFT;
}

static texture instance_table(const job *j)
{
    instance_row *rows = gpu_host_memory(j->gpu, j->world.instance_count, sizeof *rows);
    for (size_t i = 0; rows && i < j->world.instance_count; i++) {
        const instance *placed = &j->world.instances[i];
        float outward = placed->flags & INSTANCE_FLIPPED ? -1 : 1;
        rows[i] =
            (instance_row){.first_triangle = j->placed.first_triangles[placed->mesh],
                           .material = placed->material,
                           .flags = surface_flags(placed),
                           .object_id = placed->object_id,
                           .mirror_plane = placed->mirror ? j->mirrors.all[placed->mirror - 1].plane : glms_vec4_zero(),
                           .low = glms_vec4(placed->box.min, j->world.meshes[placed->mesh].closed ? outward : 0),
                           .high = glms_vec4(placed->box.max, 0)};
        mat4s transposed = glms_mat4_transpose(placed->transform);
        memcpy(rows[i].rows, transposed.raw, sizeof rows[i].rows);
    }
    texture table = texture_create_table(j->gpu, GL_RGBA32UI, TEXELS(*rows) * j->world.instance_count, rows);
    free(rows);
    return table;
}

static texture material_table(const job *j)
{
    material_row *rows = gpu_host_memory(j->gpu, j->world.material_count, sizeof *rows);
    for (size_t i = 0; rows && i < j->world.material_count; i++) {
        const material *m = &j->world.materials[i];
        rows[i] = (material_row){
            .color = m->base_color, .emission = glms_vec4(m->emissive, 0), .finish = {{m->roughness, m->metallic}}};
    }
    texture table = texture_create_table(j->gpu, GL_RGBA32F, TEXELS(*rows) * j->world.material_count, rows);
    free(rows);
    return table;
}

void instances_upload(job *j)
{
    j->placed.first_triangles = first_triangles(j);
    j->placed.draw_order = sorted_indices(j->gpu, j->world.instance_count, compare_instances, &j->world);
    j->placed.instances = instance_table(j);
    j->placed.materials = material_table(j);
}

void instances_release(instance_tables *placed)
{
    free(placed->first_triangles);
    free(placed->draw_order);
}

void geometry_bind(const job *j)
{
    uniform_texture(j->gpu, "instance_table", j->placed.instances);
    uniform_texture(j->gpu, "material_table", j->placed.materials);
    uniform_texture(j->gpu, "triangle_table", j->meshes.triangles);
    uniform_texture(j->gpu, "vertex_table", j->meshes.vertices);
}
