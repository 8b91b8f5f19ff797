/* From a file's polygons to a model. */
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

#include "assets/meshes/parts.h"
#include "assets/model/matrix.h"
#include "base/srgb.h"

typedef struct {
    vertex base;
    float color[3];
} colored_vertex;

static bool is_finite(const float *numbers)
{
    return isfinite(numbers[0]) && isfinite(numbers[1]) && isfinite(numbers[2]);
}

/* Depth cameras write NaN where they saw nothing. */
static void make_point_cloud(mesh_reader *reader)
{
    polygon_mesh *mesh = &reader->mesh;
    free(mesh->corners);
    free(mesh->polygons);
    mesh->corners = calloc(mesh->position_count + 1, sizeof *mesh->corners);
    mesh->polygons = calloc(1, sizeof *mesh->polygons);
    if (!mesh->corners || !mesh->polygons || !mesh_add_group(reader, (span){"", 0})) {
        mesh_fail_memory(reader);
        return;
    }
    for (size_t i = 0; i < mesh->position_count; i++)
        if (is_finite(mesh->positions + 3 * i))
            mesh->corners[mesh->corner_count++] = (polygon_corner){(int32_t)i, -1, -1};
    mesh->polygons[mesh->polygon_count++] = (polygon){0, (uint32_t)mesh->corner_count, 0, MODEL_NONE, PRIMITIVE_POINTS};
    mesh_warn(reader, "it has no faces, so its vertices are drawn as points");
    if (mesh->corner_count < mesh->position_count)
        mesh_warn(reader, "%zu points that are NaN or infinite are left out",
                  mesh->position_count - mesh->corner_count);
}

static void check_geometry(mesh_reader *reader)
{
    polygon_mesh *mesh = &reader->mesh;
    for (size_t i = 0; !reader->failed && i < mesh->corner_count; i++) {
        polygon_corner corner = mesh->corners[i];
        if ((size_t)corner.position >= mesh->position_count || corner.normal >= (int64_t)mesh->normal_count ||
            corner.uv >= (int64_t)mesh->uv_count)
            mesh_fail(reader, 0, "an index is out of range");
        else if (!is_finite(mesh->positions + 3 * (size_t)corner.position))
            mesh_fail(reader, 0, "a position is NaN or infinite");
    }
    for (size_t i = 0; !reader->failed && i < mesh->polygon_count; i++)
        if (mesh->polygons[i].group >= reader->group_count)
            mesh_fail(reader, 0, "some of its faces cannot be read");
    /* Welding compares bits, and this turns -0 into 0. */
    for (size_t i = 0; i < 3 * mesh->position_count; i++)
        mesh->positions[i] += 0.0F;
}

/* Some files count to 255 in numbers that should end at 1. */
static void decode_colors(polygon_mesh *mesh)
{
    size_t count = mesh->colors ? 3 * mesh->position_count : 0;
    double white = 1;
    for (size_t i = 0; i < count; i++)
        white = mesh->colors[i] >= 2 ? 255 : white;
    for (size_t i = 0; i < count; i++)
        mesh->colors[i] = (float)srgb_decode(fmin(fmax(mesh->colors[i] / white, 0), 1));
}

static int compare_primitives(const polygon *a, const polygon *b)
{
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->material != b->material)
        return a->material < b->material ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static int compare_polygons(const void *first, const void *second)
{
    const polygon *a = first, *b = second;
    int order = compare_primitives(a, b);
    return order ? order : (a->first > b->first) - (a->first < b->first);
}

static colored_vertex vertex_at(const polygon_mesh *mesh, uint32_t index, vec3s normal)
{
    polygon_corner corner = mesh->corners[index];
    colored_vertex made = {.base = {.position = mesh_position(mesh, index), .normal = normal}};
    const float *uv = corner.uv >= 0 ? mesh->uvs + 2 * (size_t)corner.uv : NULL;
    if (uv && isfinite(uv[0]) && isfinite(uv[1])) {
        made.base.u = uv[0];
        made.base.v = 1 - uv[1];
    }
    if (mesh->colors)
        memcpy(made.color, mesh->colors + 3 * (size_t)corner.position, sizeof made.color);
    return made;
}

static void make_vertices(mesh_reader *reader, const mesh_triangle *triangles, const vec3s *normals,
                          model_primitive *out)
{
    size_t count = 3 * out->triangle_count;
    uint32_t *indices = mesh_keep_items(reader, count, sizeof *indices);
    colored_vertex *corners = indices ? calloc(count, sizeof *corners) : NULL;
    if (!corners) {
        mesh_fail_memory(reader);
        return;
    }
    for (size_t i = 0; i < count; i++)
        corners[i] = vertex_at(&reader->mesh, triangles[i / 3].corners[i % 3], normals[i]);
    out->vertex_count = meshopt_generateVertexRemap(indices, NULL, count, corners, count, sizeof *corners);
    vertex *vertices = mesh_keep_items(reader, out->vertex_count, sizeof *vertices);
    vertex_extra *extras = reader->mesh.colors ? mesh_keep_items(reader, out->vertex_count, sizeof *extras) : NULL;
    for (size_t i = 0; vertices && i < count; i++) {
        const float *color = corners[i].color;
        vertices[indices[i]] = corners[i].base;
        if (extras)
            extras[indices[i]] = (vertex_extra){.color = {color[0], color[1], color[2], 1}};
    }
    free(corners);
    out->vertices = vertices;
    out->extras = extras;
    out->indices = indices;
}

/* The neutral material comes after the file's. The maps of one that nothing uses are not read. */
static void make_materials(mesh_reader *reader)
{
    model *out = reader->out;
    size_t count = reader->material_count;
    out->materials = mesh_keep_items(reader, count + 1, sizeof *out->materials);
    bool *used = mesh_borrow(reader, count + 1, sizeof *used);
    if (!used)
        return;
    for (size_t i = 0; i < reader->mesh.polygon_count; i++) {
        uint32_t *index = &reader->mesh.polygons[i].material;
        *index = *index == MODEL_NONE ? (uint32_t)count : *index;
        used[*index] = true;
    }
    out->material_count = count + used[count];
    for (uint32_t i = 0; i < out->material_count; i++) {
        mesh_material *source = i < count ? &reader->materials[i] : NULL;
        if (source && !used[i])
            memset(source->given.maps, 0, sizeof source->given.maps);
        out->materials[i] =
            (model_material){source ? source->given.name : "", i, mesh_material_convert(reader, source), NULL};
    }
    out->images = mesh_keep_items(reader, reader->image_count, sizeof *out->images);
    for (size_t i = 0; out->images && i < reader->image_count; i++)
        out->images[out->image_count++] = reader->images[i];
}

static model_mesh *add_node(model *out, const char *name, const model_primitive *primitives)
{
    uint32_t index = (uint32_t)out->node_count++;
    out->order[index] = index;
    out->nodes[index] = (model_node){name,
                                     MODEL_NONE,
                                     index,
                                     MODEL_NONE,
                                     MODEL_NONE,
                                     MODEL_NONE,
                                     .in_scene = true,
                                     .local = matrix_from_trs(&TRS_IDENTITY),
                                     .trs = TRS_IDENTITY};
    out->meshes[out->mesh_count++] = (model_mesh){.name = name, .primitives = primitives};
    return &out->meshes[index];
}

static void make_nodes(mesh_reader *reader, const mesh_triangle *triangles, const vec3s *normals)
{
    model *out = reader->out;
    const polygon *polygons = reader->mesh.polygons, *previous = NULL;
    size_t runs = 1;
    for (size_t i = 1; i < reader->mesh.polygon_count; i++)
        runs += compare_primitives(&polygons[i - 1], &polygons[i]) != 0;
    out->nodes = mesh_keep_items(reader, reader->group_count, sizeof *out->nodes);
    out->order = mesh_keep_items(reader, reader->group_count, sizeof *out->order);
    out->meshes = mesh_keep_items(reader, reader->group_count, sizeof *out->meshes);
    model_primitive *next = mesh_keep_items(reader, runs, sizeof *next);
    model_mesh *mesh = NULL;
    for (size_t first = 0, end = 0; !reader->failed && first < out->triangle_count; first = end, next++) {
        const polygon *lead = &polygons[triangles[first].polygon];
        while (end < out->triangle_count && compare_primitives(lead, &polygons[triangles[end].polygon]) == 0)
            end++;
        if (!previous || previous->group != lead->group)
            mesh = add_node(out, reader->groups[lead->group], next);
        previous = lead;
        *next = (model_primitive){.triangle_count = end - first,
                                  .kind = (primitive_kind)lead->kind,
                                  .material = lead->material,
                                  .uvs_for = lead->material};
        make_vertices(reader, triangles + first, normals + 3 * first, next);
        mesh->primitive_count++;
        mesh->triangle_count += next->triangle_count;
    }
}

void mesh_assemble(mesh_reader *reader)
{
    polygon_mesh *mesh = &reader->mesh;
    if (!reader->failed && mesh->polygon_count == 0)
        make_point_cloud(reader);
    if (mesh->corner_count == 0)
        mesh_fail(reader, 0, "it holds nothing to draw");
    check_geometry(reader);
    make_materials(reader);
    if (reader->failed)
        return;
    decode_colors(mesh);
    qsort(mesh->polygons, mesh->polygon_count, sizeof *mesh->polygons, compare_polygons);
    size_t count = 0;
    mesh_triangle *triangles = mesh_triangulate(reader, &count);
    vec3s *normals = reader->failed ? NULL : mesh_corner_normals(reader, triangles, count);
    reader->out->triangle_count = count;
    if (normals)
        make_nodes(reader, triangles, normals);
    free(normals);
    free(triangles);
}
