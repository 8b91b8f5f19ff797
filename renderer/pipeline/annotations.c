#include "pipeline/annotations.h"

#include <stdio.h>
#include <stdlib.h>

#include "pipeline/images.h"
#include "scene/model_keys.h"

static void add_key(cJSON *keys, size_t id, const char *name)
{
    char number[24];
    snprintf(number, sizeof number, "%zu", id);
    cJSON_AddStringToObject(keys, number, name);
}

static const char *node_name(const labelled_view *v, const instance *placed, uint32_t node, index_key *room)
{
    const char *name = v->world->objects[placed->object_id - 1].source->nodes[node].name;
    *room = model_index_key(node);
    return *name ? name : room->text;
}

/* The instances of a node lie side by side. */
static void add_node_ids(const labelled_view *v, cJSON *facts)
{
    cJSON *keys = cJSON_AddObjectToObject(facts, "node_ids");
    for (size_t i = 0; i < v->world->instance_count; i++) {
        const instance *placed = &v->world->instances[i];
        const char *object = scene_object_name(v->request, placed->object_id);
        uint32_t id = v->ids->instances[i].node;
        index_key room;
        char *path;
        if (i > 0 && id == v->ids->instances[i - 1].node)
            continue;
        if (placed->node == MODEL_NONE) {
            add_key(keys, id, object);
        } else if (asprintf(&path, "%s/%s", object, node_name(v, placed, placed->node, &room)) > 0) {
            add_key(keys, id, path);
            free(path);
        }
    }
}

static void add_extent(cJSON *item, const segment *seen)
{
    const region *box = &seen->box;
    cJSON_AddNumberToObject(item, "pixels", seen->pixels);
    cJSON *numbers = cJSON_CreateIntArray((const int[]){box->x, box->y, box->width, box->height}, 4);
    if (!cJSON_AddItemToObject(item, "box", numbers))
        cJSON_Delete(numbers);
}

/* A screen is left out if an object has its name. */
static void add_objects(const labelled_view *v, uint32_t *groups, cJSON *facts)
{
    const glisk_request *request = v->request;
    for (size_t i = 0; i < v->world->instance_count; i++)
        groups[i] = v->world->instances[i].object_id - 1;
    segment *seen = segments_measure(v->gpu, v->seen, groups, v->world->object_count, false);
    cJSON *objects = cJSON_AddObjectToObject(facts, "objects");
    for (size_t i = 0; seen && i < v->world->object_count; i++) {
        const char *name = scene_object_name(request, i + 1);
        const object_spec *object = collection_item(name, request->objects, request->object_count, sizeof *object);
        if (!seen[i].pixels || (object && i >= request->object_count))
            continue;
        cJSON *item = cJSON_AddObjectToObject(objects, name);
        cJSON_AddNumberToObject(item, "id", v->ids->objects[i]);
        if (object && object->label)
            cJSON_AddStringToObject(item, "label", object->label);
        else
            cJSON_AddNullToObject(item, "label");
        add_extent(item, &seen[i]);
    }
    segments_free(seen, v->world->object_count);
}

/* Instances that have their label from the same object or node are a group, which takes the index of its first. */
static void group_by_label(const labelled_view *v, const scene_object *object, uint32_t *groups)
{
    size_t nodes = object->source ? object->source->node_count : 0;
    uint32_t *firsts = gpu_host_memory(v->gpu, nodes + 1, sizeof *firsts); /* plus 1 */
    for (size_t i = object->first_instance; firsts && i < object->first_instance + object->instance_count; i++) {
        const instance_ids *ids = &v->ids->instances[i];
        groups[i] = NO_SEGMENT;
        if (!ids->label)
            continue;
        uint32_t *first = &firsts[ids->label_node == MODEL_NONE ? nodes : ids->label_node];
        *first = *first ? *first : (uint32_t)i + 1;
        groups[i] = *first - 1;
    }
    free(firsts);
}

static void add_annotations(const labelled_view *v, uint32_t *groups, cJSON *facts)
{
    const scene *world = v->world;
    for (size_t i = 0; i < world->object_count; i++)
        group_by_label(v, &world->objects[i], groups);
    segment *seen = segments_measure(v->gpu, v->seen, groups, world->instance_count, true);
    cJSON *list = cJSON_AddArrayToObject(facts, "annotations");
    for (size_t i = 0; list && seen && i < world->instance_count; i++) {
        if (!seen[i].pixels)
            continue;
        const instance_ids *ids = &v->ids->instances[i];
        index_key room;
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(list, item);
        cJSON_AddStringToObject(item, "object", scene_object_name(v->request, world->instances[i].object_id));
        cJSON_AddNumberToObject(item, "object_id", ids->object);
        if (ids->label_node != MODEL_NONE)
            cJSON_AddStringToObject(item, "node", node_name(v, &world->instances[i], ids->label_node, &room));
        cJSON_AddStringToObject(item, "label", v->ids->labels[ids->label - 1]);
        cJSON_AddNumberToObject(item, "label_id", ids->label);
        add_extent(item, &seen[i]);
        cJSON_AddStringToObject(item, "mask", seen[i].mask);
    }
    segments_free(seen, world->instance_count);
}

/* Every answer has these, and a scene may have a great many, so they are printed from one array of nodes. */
static void add_object_ids(const labelled_view *v, cJSON *facts)
{
    typedef struct {
        cJSON node;
        char digits[12];
    } member;
    size_t count = v->world->object_count;
    member *members = gpu_host_memory(v->gpu, count, sizeof *members);
    for (size_t i = 0; members && i < count; i++) {
        char *key = members[i].digits + sizeof members[i].digits - 1;
        for (uint32_t id = v->ids->objects[i]; id > 0; id /= 10)
            *--key = (char)('0' + id % 10);
        members[i].node = (cJSON){.next = i + 1 < count ? &members[i + 1].node : NULL,
                                  .type = cJSON_String,
                                  .string = key,
                                  .valuestring = (char *)scene_object_name(v->request, i + 1)};
    }
    cJSON object = {.type = cJSON_Object, .child = members && count ? &members->node : NULL};
    char *text = cJSON_PrintUnformatted(&object);
    if ((!text || !cJSON_AddRawToObject(facts, "object_ids", text)) && gpu_ok(v->gpu))
        glisk_error_set(&v->gpu->error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    free(text);
    free(members);
}

void annotations_describe(const labelled_view *v, cJSON *facts)
{
    add_object_ids(v, facts);
    if (!v->seen->instances)
        return;
    if (images_include(&v->request->output, GLISK_IMAGE_NODE_ID))
        add_node_ids(v, facts);
    cJSON *labels = cJSON_AddObjectToObject(facts, "label_ids");
    for (size_t i = 0; i < v->ids->label_count; i++)
        add_key(labels, i + 1, v->ids->labels[i]);
    uint32_t *groups = gpu_host_memory(v->gpu, v->world->instance_count + 1, sizeof *groups);
    if (groups)
        add_objects(v, groups, facts);
    if (groups && v->request->output.annotations)
        add_annotations(v, groups, facts);
    free(groups);
}
