/* The meshes that the default scene draws, and what each node that draws one will cost. */
#include "assets/gltf/fields.h"
#include "assets/gltf/parts.h"

/* What one more primitive to draw costs whoever uses the model, so that instances of instances are not free. */
enum { BYTES_PER_DRAW = 256 };

/* Sums over a mesh's primitives, so that each of its nodes is checked at once. */
typedef struct {
    bool read;
    size_t joints_needed;
    uint64_t deformed_bytes; /* a posed copy, and a byte for each vertex of each morph */
} mesh_needs;

/* Exporters write too few or too many weights, so the rest are zero and the surplus is dropped. */
static const float *read_weights(gltf_reader *reader, const json_place *owner, size_t count)
{
    json_place list = gltf_array(reader, owner, "weights");
    size_t given = (size_t)cJSON_GetArraySize(list.value);
    double *numbers = gltf_borrow(reader, owner, given, sizeof *numbers);
    float *weights = gltf_keep(reader, owner, count, sizeof *weights);
    if (reader->failed)
        return NULL;
    gltf_numbers(reader, owner, "weights", numbers, given);
    for (size_t i = 0; i < count && i < given; i++)
        weights[i] = (float)numbers[i];
    return weights;
}

static void count_primitive(const model_primitive *primitive, model_mesh *mesh, mesh_needs *needs)
{
    mesh->primitive_count++;
    mesh->triangle_count += primitive->triangle_count;
    if (primitive->morph_count > mesh->morph_count)
        mesh->morph_count = primitive->morph_count;
    if (primitive->joints_needed > needs->joints_needed)
        needs->joints_needed = primitive->joints_needed;
    size_t vertex_bytes = sizeof(vertex) + (primitive->extras ? sizeof(vertex_extra) : 0) + primitive->morph_count;
    needs->deformed_bytes += primitive->vertex_count * vertex_bytes;
}

static void read_mesh(gltf_reader *reader, const json_place *place, model_mesh *mesh, mesh_needs *needs)
{
    gltf_list list;
    gltf_list_of(reader, place, "primitives", &list);
    model_primitive *primitives = gltf_keep(reader, place, list.count, sizeof *primitives);
    for (size_t i = 0; !reader->failed && i < list.count; i++) {
        if (gltf_read_primitive(reader, &list.items[i], &primitives[mesh->primitive_count]))
            count_primitive(&primitives[mesh->primitive_count], mesh, needs);
        gltf_check_triangles(reader, place, reader->out->triangle_count + mesh->triangle_count);
    }
    mesh->primitives = primitives;
    mesh->weights = read_weights(reader, place, mesh->morph_count);
    needs->read = true;
}

static void attach_mesh(gltf_reader *reader, const json_place *place, model_node *node, const mesh_needs *needs)
{
    model *out = reader->out;
    const model_mesh *mesh = &out->meshes[node->mesh];
    node->weights = gltf_has(place, "weights") ? read_weights(reader, place, mesh->morph_count) : mesh->weights;
    if (needs->joints_needed == 0)
        node->skin = MODEL_NONE;
    if (node->skin != MODEL_NONE && needs->joints_needed > out->skins[node->skin].joint_count)
        gltf_fail(reader, place, "its mesh uses joint %zu, but its skin has only %zu", needs->joints_needed - 1,
                  out->skins[node->skin].joint_count);
    if (node->skin != MODEL_NONE || mesh->morph_count > 0)
        gltf_spend(reader, place, needs->deformed_bytes, 1);

    uint64_t copies = node->instances ? node->instance_count : 1, triangles;
    if (__builtin_mul_overflow(copies, mesh->triangle_count, &triangles) ||
        __builtin_add_overflow(triangles, out->triangle_count, &out->triangle_count))
        out->triangle_count = UINT64_MAX;
    if (gltf_check_triangles(reader, place, out->triangle_count))
        gltf_spend(reader, place, copies * mesh->primitive_count, BYTES_PER_DRAW);
}

void gltf_read_meshes(gltf_reader *reader)
{
    model *out = reader->out;
    out->mesh_count = reader->meshes.count;
    out->meshes = gltf_keep(reader, NULL, out->mesh_count, sizeof *out->meshes);
    mesh_needs *needs = gltf_borrow(reader, NULL, out->mesh_count, sizeof *needs);
    for (size_t i = 0; !reader->failed && i < out->mesh_count; i++)
        out->meshes[i].name = gltf_name(reader, &reader->meshes.items[i]);
    for (size_t i = 0; !reader->failed && i < out->node_count; i++) {
        model_node *node = &out->nodes[i];
        if (!node->in_scene || node->mesh == MODEL_NONE)
            continue;
        if (!needs[node->mesh].read)
            read_mesh(reader, &reader->meshes.items[node->mesh], &out->meshes[node->mesh], &needs[node->mesh]);
        attach_mesh(reader, &reader->nodes.items[i], node, &needs[node->mesh]);
    }
    if (out->triangle_count == 0)
        gltf_warn(reader, "its scene has nothing to draw");
}
