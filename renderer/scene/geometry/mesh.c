/* Who owns a mesh's arrays. */
#include "scene/geometry/mesh.h"

#include <stdlib.h>
#include <string.h>

bool mesh_allocate(mesh *out, size_t vertices, size_t triangles, bool with_extras)
{
    *out = (mesh){.vertices = calloc(vertices, sizeof *out->vertices),
                  .extras = with_extras ? calloc(vertices, sizeof *out->extras) : NULL,
                  .indices = calloc(3 * triangles, sizeof *out->indices),
                  .box = bounds_empty()};
    return out->vertices && out->indices && (out->extras || !with_extras);
}

bool mesh_copy(const mesh *source, size_t spare, mesh *out)
{
    if (!mesh_allocate(out, source->vertex_count + spare, source->triangle_count + spare, source->extras != NULL))
        return false;
    out->vertex_count = source->vertex_count;
    out->triangle_count = source->triangle_count;
    memcpy(out->vertices, source->vertices, out->vertex_count * sizeof *out->vertices);
    memcpy(out->indices, source->indices, 3 * out->triangle_count * sizeof *out->indices);
    if (source->extras)
        memcpy(out->extras, source->extras, out->vertex_count * sizeof *out->extras);
    return true;
}

void mesh_release(mesh *shape)
{
    if (!shape->borrowed) {
        free(shape->vertices);
        free(shape->extras);
        free(shape->indices);
    }
    *shape = (mesh){0};
}

static void release_kept(void *value)
{
    mesh_release(value);
    free(value);
}

const mesh *mesh_keep(asset_cache *cache, mesh *shape)
{
    mesh *kept = malloc(sizeof *kept);
    if (!kept) {
        mesh_release(shape);
        return NULL;
    }
    *kept = *shape;
    size_t bytes = sizeof *kept;
    if (!shape->borrowed)
        bytes += shape->vertex_count * (sizeof(vertex) + (shape->extras ? sizeof(vertex_extra) : 0)) +
                 3 * shape->triangle_count * sizeof *shape->indices;
    return asset_cache_keep(cache, &shape->key, kept, bytes, release_kept) ? kept : NULL;
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static size_t sort_unique(uint32_t *values, size_t count)
{
    size_t kept = 0;
    qsort(values, count, sizeof *values, compare_indices);
    for (size_t i = 0; i < count; i++)
        if (!kept || values[kept - 1] != values[i])
            values[kept++] = values[i];
    return kept;
}

/* Sorting keeps the time apart from the number of vertices, which may be far greater. */
bool mesh_drop_unused(mesh *shape)
{
    size_t corners = 3 * shape->triangle_count;
    uint32_t *used = calloc(corners, sizeof *used);
    if (!used)
        return false;
    size_t count = sort_unique(memcpy(used, shape->indices, corners * sizeof *used), corners);
    mesh lean;
    bool done = mesh_allocate(&lean, count, shape->triangle_count, shape->extras != NULL);
    lean.vertex_count = count;
    lean.triangle_count = shape->triangle_count;
    for (size_t i = 0; done && i < lean.vertex_count; i++) {
        lean.vertices[i] = shape->vertices[used[i]];
        if (lean.extras)
            lean.extras[i] = shape->extras[used[i]];
    }
    for (size_t i = 0; done && i < corners; i++) {
        const uint32_t *found = bsearch(&shape->indices[i], used, lean.vertex_count, sizeof *used, compare_indices);
        lean.indices[i] = (uint32_t)(found - used);
    }
    free(used);
    mesh_release(shape);
    *shape = lean;
    return done;
}
