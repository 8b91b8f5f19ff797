#include "scene/ids.h"

#include <stdlib.h>
#include <string.h>

#include "scene/model_keys.h"

/* An 8-bit picture and a float both hold 24 bits. */
enum { MOST_ID = (1 << 24) - 1 };

typedef struct {
    const char *name;
    bool namesake; /* a screen that has an object's name */
    size_t rank;   /* names are numbered by this, and then by their letters */
    uint32_t id;
} numbered;

typedef struct {
    numbered *all;
    size_t count;
} numbering;

static int by_name(const void *first, const void *second)
{
    const numbered *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : a->namesake - b->namesake;
}

static int by_rank(const void *first, const void *second)
{
    const numbered *a = first, *b = second;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : by_name(a, b);
}

/* With room for `more`. */
static numbering numbering_begin(arena *memory, const name_list *order, size_t more)
{
    numbering names = {.all = arena_allocate(memory, order->count + more + 1, sizeof *names.all)};
    for (; names.all && names.count < order->count; names.count++)
        names.all[names.count] = (numbered){order->values[names.count], .rank = names.count};
    return names;
}

/* A name that was added twice keeps its lower rank. */
static void numbering_end(numbering *names)
{
    size_t kept = 0;
    qsort(names->all, names->count, sizeof *names->all, by_name);
    for (size_t i = 0; i < names->count; i++) {
        if (kept == 0 || by_name(&names->all[kept - 1], &names->all[i]) != 0)
            names->all[kept++] = names->all[i];
        else if (names->all[i].rank < names->all[kept - 1].rank)
            names->all[kept - 1] = names->all[i];
    }
    names->count = kept;
    qsort(names->all, kept, sizeof *names->all, by_rank);
    for (size_t i = 0; i < kept; i++)
        names->all[i].id = (uint32_t)i + 1;
    qsort(names->all, kept, sizeof *names->all, by_name);
}

static uint32_t id_of(const numbering *names, numbered key)
{
    const numbered *found = key.name ? bsearch(&key, names->all, names->count, sizeof key, by_name) : NULL;
    return found ? found->id : 0;
}

static numbered object_key(const glisk_request *request, size_t index)
{
    const char *name = scene_object_name(request, index + 1);
    bool is_screen = index >= request->object_count;
    return (numbered){name,
                      is_screen && collection_item(name, request->objects, request->object_count, sizeof(object_spec)),
                      .rank = request->output.object_order.count + is_screen};
}

/* Returns the highest id, which may be that of a name in `object_order` alone; or SIZE_MAX without memory. */
static size_t number_objects(const glisk_request *request, const scene *world, scene_ids *ids)
{
    ids->objects = arena_allocate(&ids->memory, world->object_count + 1, sizeof *ids->objects);
    if (ids->objects && !request->output.object_order.count && !request->screen_count) {
        for (size_t i = 0; i < world->object_count; i++)
            ids->objects[i] = (uint32_t)i + 1; /* the request has them in the order of their names */
        return world->object_count;
    }
    numbering names = numbering_begin(&ids->memory, &request->output.object_order, world->object_count);
    if (!names.all || !ids->objects)
        return SIZE_MAX;
    for (size_t i = 0; i < world->object_count; i++)
        names.all[names.count++] = object_key(request, i);
    numbering_end(&names);
    for (size_t i = 0; i < world->object_count; i++)
        ids->objects[i] = id_of(&names, object_key(request, i));
    return names.count;
}

static void add_label(numbering *names, const char *label)
{
    if (label)
        names->all[names->count++] = (numbered){label, .rank = SIZE_MAX};
}

static bool number_labels(const glisk_request *request, numbering *names, scene_ids *ids)
{
    size_t most = request->object_count;
    for (size_t i = 0; i < request->object_count; i++)
        most += request->objects[i].node_count;
    *names = numbering_begin(&ids->memory, &request->output.label_order, most);
    ids->labels = arena_allocate(&ids->memory, names->count + most + 1, sizeof *ids->labels);
    if (!names->all || !ids->labels)
        return false;
    for (size_t i = 0; i < request->object_count; i++) {
        add_label(names, request->objects[i].label);
        for (size_t k = 0; k < request->objects[i].node_count; k++)
            add_label(names, request->objects[i].nodes[k].label);
    }
    numbering_end(names);
    ids->label_count = names->count;
    for (size_t i = 0; i < names->count; i++)
        ids->labels[names->all[i].id - 1] = names->all[i].name;
    return true;
}

/* As with flags, an index goes before a name. */
static const char *own_label(const object_spec *object, const model *source, uint32_t node)
{
    index_key index = model_index_key(node);
    const char *keys[] = {index.text, source->nodes[node].name};
    for (size_t i = 0; i < 2; i++) {
        const node_spec *spec = model_key_find(keys[i], object->nodes, object->node_count, sizeof *spec);
        if (spec && spec->label)
            return spec->label;
    }
    return NULL;
}

static bool label_instances(const object_spec *object, const scene_object *placed, const scene *world,
                            const numbering *labels, scene_ids *ids)
{
    const model *source = object->node_count ? placed->source : NULL;
    instance_ids whole = {.label = id_of(labels, (numbered){.name = object->label}), .label_node = MODEL_NONE};
    instance_ids *nodes = source ? calloc(source->node_count + 1, sizeof *nodes) : NULL;
    if (source && !nodes)
        return false;
    for (size_t i = 0; source && i < source->node_count; i++) {
        uint32_t node = source->order[i], parent = source->nodes[node].parent;
        uint32_t label = id_of(labels, (numbered){.name = own_label(object, source, node)});
        nodes[node] = parent == MODEL_NONE ? whole : nodes[parent];
        if (label)
            nodes[node] = (instance_ids){.label = label, .label_node = node};
    }
    for (size_t i = placed->first_instance; i < placed->first_instance + placed->instance_count; i++)
        ids->instances[i] = source ? nodes[world->instances[i].node] : whole;
    free(nodes);
    return true;
}

static bool wants_node_ids(const output_spec *output)
{
    for (size_t i = 0; i < output->image_count; i++)
        if (output->images[i] == GLISK_IMAGE_NODE_ID)
            return true;
    return false;
}

bool scene_ids_assign(const glisk_request *request, const scene *world, scene_ids *ids, glisk_error *error)
{
    *ids = (scene_ids){0};
    numbering labels;
    size_t stride = number_objects(request, world, ids);
    ids->instances = arena_allocate(&ids->memory, world->instance_count + 1, sizeof *ids->instances);
    bool done = stride != SIZE_MAX && ids->instances && number_labels(request, &labels, ids);
    for (size_t i = 0; done && i < request->object_count; i++)
        done = label_instances(&request->objects[i], &world->objects[i], world, &labels, ids);
    if (!done)
        return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        uint32_t object = ids->objects[placed->object_id - 1];
        uint64_t node = object + (placed->node == MODEL_NONE ? 0 : (uint64_t)placed->node * stride);
        if (node > MOST_ID && wants_node_ids(&request->output))
            return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, "/output/images",
                                   "node_id has 24 bits, too few for node #%u of \"%s\" among %zu objects",
                                   placed->node, scene_object_name(request, placed->object_id), stride);
        ids->instances[i].object = object;
        ids->instances[i].node = (uint32_t)node;
    }
    return true;
}

void scene_ids_release(scene_ids *ids)
{
    arena_free(&ids->memory);
    *ids = (scene_ids){0};
}
