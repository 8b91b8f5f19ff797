/* The node tree, which is walked without recursion since it may be as deep as it has nodes, and skins. */
#include "assets/gltf/accessors.h"
#include "assets/gltf/fields.h"
#include "assets/gltf/parts.h"
#include "assets/model/matrix.h"

static void read_transform(gltf_reader *reader, const json_place *place, model_node *node)
{
    node->trs = TRS_IDENTITY;
    if (gltf_has(place, "matrix")) {
        double columns[16] = {0};
        gltf_numbers(reader, place, "matrix", columns, 16);
        node->local = matrix_from_columns(columns);
        node->trs = matrix_to_trs(&node->local);
        return;
    }
    gltf_numbers(reader, place, "translation", node->trs.translation, 3);
    gltf_numbers(reader, place, "rotation", node->trs.rotation, 4);
    gltf_numbers(reader, place, "scale", node->trs.scale, 3);
    node->local = matrix_from_trs(&node->trs);
}

static void fetch(const gltf_accessor *accessor, size_t element, double *out)
{
    for (size_t i = 0; accessor && i < accessor->width; i++)
        out[i] = accessor->floats[element * accessor->width + i];
}

static void read_instances(gltf_reader *reader, const json_place *attributes, model_node *node)
{
    gltf_accessor *parts[3];
    parts[0] = accessor_of(reader, attributes, "TRANSLATION", 3, 3);
    parts[1] = accessor_of(reader, attributes, "ROTATION", 4, 4);
    parts[2] = accessor_of(reader, attributes, "SCALE", 3, 3);
    const gltf_accessor *first = parts[0] ? parts[0] : parts[1] ? parts[1] : parts[2];
    if (!first)
        return;
    for (int i = 0; i < 3; i++)
        if (parts[i] && accessor_floats(reader, parts[i]) && parts[i]->count != first->count)
            gltf_fail(reader, attributes, "its accessors differ in their counts");
    model_matrix *instances = gltf_keep(reader, attributes, first->count, sizeof *instances);
    for (size_t i = 0; instances && i < first->count; i++) {
        model_trs trs = TRS_IDENTITY;
        fetch(parts[0], i, trs.translation);
        fetch(parts[1], i, trs.rotation);
        fetch(parts[2], i, trs.scale);
        instances[i] = matrix_from_trs(&trs);
    }
    node->instances = instances;
    node->instance_count = first->count;
}

static void read_node(gltf_reader *reader, const json_place *place, model_node *node)
{
    json_place extensions = gltf_object(reader, place, "extensions");
    json_place light = gltf_object(reader, &extensions, "KHR_lights_punctual");
    json_place instancing = gltf_object(reader, &extensions, "EXT_mesh_gpu_instancing");
    json_place attributes = gltf_object(reader, &instancing, "attributes");
    node->name = gltf_name(reader, place);
    node->parent = MODEL_NONE;
    node->mesh = gltf_index(reader, place, "mesh", reader->meshes.count);
    node->skin = gltf_index(reader, place, "skin", reader->skins.count);
    node->camera = gltf_index(reader, place, "camera", reader->out->camera_count);
    node->light = gltf_index(reader, &light, "light", reader->out->light_count);
    read_transform(reader, place, node);
    if (node->mesh != MODEL_NONE)
        read_instances(reader, &attributes, node);
}

static void adopt_children(gltf_reader *reader, uint32_t parent)
{
    model *out = reader->out;
    json_place children = gltf_array(reader, &reader->nodes.items[parent], "children");
    for (json_place item = json_first(&children); item.value; json_next(&item)) {
        uint32_t child = gltf_index_at(reader, &item, out->node_count);
        if (child == MODEL_NONE)
            return;
        uint32_t *known = &out->nodes[child].parent;
        if (child == parent)
            gltf_fail(reader, &item, "node %u is its own child, which makes a cycle", child);
        else if (*known != MODEL_NONE && *known != parent)
            gltf_fail(reader, &item, "node %u is already a child of node %u; a second parent or a cycle is not allowed",
                      child, *known);
        *known = parent;
    }
}

/* Climbs from each node to one that has its place, and lists what it passed from the top down. */
static void order_nodes(gltf_reader *reader)
{
    model *out = reader->out;
    size_t *reached_from = gltf_borrow(reader, NULL, out->node_count, sizeof *reached_from), placed = 0;
    for (uint32_t start = 0; !reader->failed && start < out->node_count; start++) {
        size_t steps = 0;
        uint32_t at = start;
        for (; at != MODEL_NONE && !reached_from[at]; at = out->nodes[at].parent, steps++)
            reached_from[at] = start + 1;
        if (at != MODEL_NONE && reached_from[at] == start + 1)
            gltf_fail(reader, &reader->nodes.items[at], "the node is its own ancestor, which makes a cycle");
        placed += steps;
        at = start;
        for (size_t i = 1; i <= steps; i++, at = out->nodes[at].parent)
            out->order[placed - i] = at;
    }
}

/* A file without scenes shows all its nodes. */
static void mark_scene(gltf_reader *reader)
{
    model *out = reader->out;
    gltf_list scenes;
    gltf_list_of(reader, &reader->root, "scenes", &scenes);
    if (scenes.count > 0) {
        uint32_t chosen = gltf_index(reader, &reader->root, "scene", scenes.count);
        json_place roots = gltf_array(reader, &scenes.items[chosen == MODEL_NONE ? 0 : chosen], "nodes");
        for (json_place item = json_first(&roots); item.value; json_next(&item)) {
            uint32_t root = gltf_index_at(reader, &item, out->node_count);
            if (root != MODEL_NONE)
                out->nodes[root].in_scene = true;
        }
    }
    for (size_t i = 0; !reader->failed && i < out->node_count; i++) {
        model_node *node = &out->nodes[out->order[i]];
        node->in_scene |= scenes.count == 0 || (node->parent != MODEL_NONE && out->nodes[node->parent].in_scene);
    }
}

void gltf_read_nodes(gltf_reader *reader)
{
    model *out = reader->out;
    gltf_list_of(reader, &reader->root, "nodes", &reader->nodes);
    gltf_list_of(reader, &reader->root, "meshes", &reader->meshes);
    gltf_list_of(reader, &reader->root, "skins", &reader->skins);
    out->node_count = reader->nodes.count;
    out->nodes = gltf_keep(reader, &reader->nodes.place, out->node_count, sizeof *out->nodes);
    out->order = gltf_keep(reader, &reader->nodes.place, out->node_count, sizeof *out->order);
    for (size_t i = 0; !reader->failed && i < out->node_count; i++)
        read_node(reader, &reader->nodes.items[i], &out->nodes[i]);
    for (uint32_t i = 0; !reader->failed && i < out->node_count; i++)
        adopt_children(reader, i);
    order_nodes(reader);
    mark_scene(reader);
}

static void read_skin(gltf_reader *reader, const json_place *place, model_skin *skin)
{
    json_place list = gltf_array(reader, place, "joints");
    skin->joint_count = (size_t)cJSON_GetArraySize(list.value);
    uint32_t *joints = gltf_keep(reader, place, skin->joint_count, sizeof *joints);
    for (json_place item = json_first(&list); joints && item.value; json_next(&item))
        joints[item.index] = gltf_index_at(reader, &item, reader->out->node_count);
    skin->joints = joints;
    gltf_spend(reader, place, skin->joint_count, sizeof(model_matrix));

    gltf_accessor *binds = accessor_of(reader, place, "inverseBindMatrices", 16, 16);
    if (binds && binds->count < skin->joint_count)
        gltf_fail(reader, place, "it has %zu joints but only %zu inverse bind matrices", skin->joint_count,
                  binds->count);
    skin->inverse_binds = accessor_kept_floats(reader, binds);
}

void gltf_read_skins(gltf_reader *reader)
{
    model *out = reader->out;
    out->skin_count = reader->skins.count;
    out->skins = gltf_keep(reader, NULL, out->skin_count, sizeof *out->skins);
    for (size_t i = 0; !reader->failed && i < out->skin_count; i++)
        read_skin(reader, &reader->skins.items[i], &out->skins[i]);
}
