#include "scene/describe.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/camera.h"
#include "scene/model_keys.h"

/* cJSON takes NULL for any parent and frees nothing that it could not add, so one flag tells whether all went in. */
typedef struct {
    const glisk_request *request;
    const scene *world;
    bool failed;
} writer;

/* What a node draws, with all below it. */
typedef struct {
    extent span;
    double triangles;
} node_total;

/* Into an array when `name` is NULL. */
static cJSON *put(writer *w, cJSON *parent, const char *name, cJSON *value)
{
    if (name ? cJSON_AddItemToObject(parent, name, value) : cJSON_AddItemToArray(parent, value))
        return value;
    cJSON_Delete(value);
    w->failed = true;
    return NULL;
}

/* Most of these were floats, whose further digits are noise. */
static cJSON *rounded(double value, int digits)
{
    char text[40];
    (void)snprintf(text, sizeof text, "%.*g", digits, value);
    return cJSON_CreateNumber(strtod(text, NULL) + 0.0);
}

static void put_number(writer *w, cJSON *parent, const char *name, double value)
{
    put(w, parent, name, rounded(value, 7));
}

static void put_point(writer *w, cJSON *parent, const char *name, dvec3 point)
{
    cJSON *array = put(w, parent, name, cJSON_CreateArray());
    for (int i = 0; i < 3; i++)
        put(w, array, NULL, rounded(point.raw[i], 10));
}

static void put_text(writer *w, cJSON *parent, const char *name, const char *text)
{
    put(w, parent, name, cJSON_CreateString(text));
}

static void put_bounds(writer *w, cJSON *parent, const extent *span)
{
    if (extent_is_empty(span)) {
        put(w, parent, "bounds", cJSON_CreateNull());
        return;
    }
    cJSON *box = put(w, parent, "bounds", cJSON_CreateObject());
    put_point(w, box, "min", span->min);
    put_point(w, box, "max", span->max);
}

static cJSON *put_keyed(writer *w, cJSON *list, size_t index, const char *name)
{
    cJSON *item = put(w, list, NULL, cJSON_CreateObject());
    put_text(w, item, "key", model_index_key(index).text);
    put_text(w, item, "name", name);
    return item;
}

static dvec3 world_point(const scene *world, vec3s point)
{
    return dvec3_add(dvec3_load(world->origin), dvec3_widen(point));
}

static void sum_nodes(const scene *world, const scene_object *object, node_total *totals)
{
    const model *source = object->source;
    for (size_t i = 0; i < source->node_count; i++)
        totals[i].span = extent_empty();
    for (size_t i = 0; i < object->instance_count; i++) {
        const instance *placed = &world->instances[object->first_instance + i];
        node_total *total = &totals[placed->node];
        extent_add_box(&total->span, world_point(world, placed->box.min), world_point(world, placed->box.max));
        total->triangles += (double)world->meshes[placed->mesh].triangle_count;
    }
    for (size_t i = source->node_count; i-- > 0;) {
        const node_total *child = &totals[source->order[i]];
        uint32_t parent = source->nodes[source->order[i]].parent;
        if (parent != MODEL_NONE) {
            extent_add_box(&totals[parent].span, child->span.min, child->span.max);
            totals[parent].triangles += child->triangles;
        }
    }
}

static void put_nodes(writer *w, cJSON *parent, const scene_object *object)
{
    const model *source = object->source;
    cJSON *list = put(w, parent, "nodes", cJSON_CreateArray());
    node_total *totals = calloc(source->node_count + 1, sizeof *totals);
    w->failed |= !totals;
    if (!totals)
        return;
    sum_nodes(w->world, object, totals);
    for (size_t i = 0; i < source->node_count; i++) {
        cJSON *item = put_keyed(w, list, i, source->nodes[i].name);
        if (source->nodes[i].parent != MODEL_NONE)
            put_text(w, item, "parent", model_index_key(source->nodes[i].parent).text);
        put(w, item, "triangles", cJSON_CreateNumber(totals[i].triangles));
        put_bounds(w, item, &totals[i].span);
    }
    free(totals);
}

static void put_floats(writer *w, cJSON *parent, const char *name, const float *values, int count)
{
    cJSON *array = put(w, parent, name, cJSON_CreateArray());
    for (int i = 0; i < count; i++)
        put_number(w, array, NULL, values[i]);
}

/* As the file has them, before any override. */
static void put_materials(writer *w, cJSON *parent, const model *source)
{
    static const char *const modes[] = {"opaque", "mask", "blend"};
    cJSON *list = put(w, parent, "materials", cJSON_CreateArray());
    for (size_t i = 0; i < source->material_count && source->materials[i].source == i; i++) {
        const material *own = &source->materials[i].parameters;
        cJSON *item = put_keyed(w, list, i, source->materials[i].name);
        put_floats(w, item, "base_color", own->base_color.raw, 4);
        put_number(w, item, "metallic", own->metallic);
        put_number(w, item, "roughness", own->roughness);
        put_floats(w, item, "emissive", own->emissive.raw, 3);
        put_text(w, item, "alpha_mode", modes[own->alpha_mode]);
    }
}

/* Moves `*next` past the locators of the object. */
static void put_cameras(writer *w, cJSON *parent, uint32_t object, size_t *next)
{
    const scene *world = w->world;
    cJSON *list = put(w, parent, "cameras", cJSON_CreateArray());
    for (; *next < world->locator_count && world->locators[*next].object == object; ++*next) {
        const locator *place = &world->locators[*next];
        const model_camera *lens = locator_camera(world, place);
        const model_node *node = &world->objects[object].source->nodes[place->node];
        if (!lens)
            continue;
        cJSON *item = put_keyed(w, list, node->camera, lens->name);
        put_text(w, item, "node", node->name);
        put_point(w, item, "position", place->position);
        put_point(w, item, "target", dvec3_add(place->position, place->forward));
        put_point(w, item, "up", place->up);
        if (lens->orthographic)
            put_number(w, item, "orthographic_height", lens->height * world->objects[object].fit);
        else
            put_number(w, item, "fov", lens->fov);
    }
}

static void put_animations(writer *w, cJSON *parent, const model *source)
{
    cJSON *list = put(w, parent, "animations", cJSON_CreateArray());
    for (size_t i = 0; i < source->animation_count; i++)
        put_number(w, put_keyed(w, list, i, source->animations[i].name), "duration", source->animations[i].duration);
}

static void put_variants(writer *w, cJSON *parent, const model *source)
{
    cJSON *list = put(w, parent, "variants", cJSON_CreateArray());
    for (size_t i = 0; i < source->variant_count; i++)
        put_keyed(w, list, i, source->variants[i]);
}

static void put_objects(writer *w, cJSON *root)
{
    const scene *world = w->world;
    cJSON *objects = put(w, root, "objects", cJSON_CreateObject());
    size_t next_locator = 0;
    for (uint32_t i = 0; i < w->request->object_count; i++) {
        const scene_object *object = &world->objects[i];
        cJSON *item = put(w, objects, w->request->objects[i].name, cJSON_CreateObject());
        double triangles = 0;
        for (size_t k = 0; k < object->instance_count; k++)
            triangles += (double)world->meshes[world->instances[object->first_instance + k].mesh].triangle_count;
        put_bounds(w, item, &object->whole);
        put(w, item, "triangles", cJSON_CreateNumber(triangles));
        if (!object->source)
            continue;
        put_nodes(w, item, object);
        put_materials(w, item, object->source);
        put_variants(w, item, object->source);
        put_cameras(w, item, i, &next_locator);
        put_animations(w, item, object->source);
    }
}

static void put_screens(writer *w, cJSON *root)
{
    const glisk_request *request = w->request;
    cJSON *screens = request->screen_count ? put(w, root, "screens", cJSON_CreateObject()) : NULL;
    for (size_t i = 0; i < request->screen_count; i++)
        put_bounds(w, put(w, screens, request->screens[i].name, cJSON_CreateObject()),
                   &w->world->objects[request->object_count + i].whole);
}

static void put_own_probe(writer *w, cJSON *item, const probe *placed)
{
    const probe_spec *spec = placed->spec;
    dvec3 middle = dvec3_scale(dvec3_add(dvec3_load(spec->min.value), dvec3_load(spec->max.value)), 0.5);
    put_text(w, item, "name", spec->name);
    put(w, item, "auto", cJSON_CreateFalse());
    put_point(w, item, "position", spec->position.given ? dvec3_load(spec->position.value) : middle);
    if (placed->ball) {
        put(w, item, "radius", cJSON_CreateNumber(spec->radius.value));
    } else {
        put_point(w, item, "min", dvec3_load(spec->min.value));
        put_point(w, item, "max", dvec3_load(spec->max.value));
    }
}

static void put_probes(writer *w, cJSON *root, const vec3s *automatic, int automatic_count)
{
    cJSON *list = put(w, root, "probes", cJSON_CreateArray());
    for (size_t i = 0; i < w->world->probe_count; i++)
        put_own_probe(w, put(w, list, NULL, cJSON_CreateObject()), &w->world->probes[i]);
    for (int i = 0; i < automatic_count; i++) {
        cJSON *item = put(w, list, NULL, cJSON_CreateObject());
        put(w, item, "auto", cJSON_CreateTrue());
        put_point(w, item, "position", world_point(w->world, automatic[i]));
    }
}

char *scene_describe(const glisk_request *request, const scene *world, const vec3s *automatic, int automatic_count,
                     glisk_error *error)
{
    writer w = {.request = request, .world = world};
    cJSON *root = cJSON_CreateObject();
    extent all = extent_empty();
    for (size_t i = 0; i < world->object_count; i++)
        if (world->objects[i].instance_count)
            extent_add_box(&all, world->objects[i].whole.min, world->objects[i].whole.max);
    put_bounds(&w, root, &all);
    put_objects(&w, root);
    put_screens(&w, root);
    put_probes(&w, root, automatic, automatic_count);
    cJSON *warnings = put(&w, root, "warnings", cJSON_CreateArray());
    for (size_t i = 0; i < world->warning_count; i++)
        put_text(&w, warnings, NULL, world->warnings[i]);
    char *text = w.failed ? NULL : cJSON_PrintUnformatted(root);
    cJSON_Delete(root);
    if (!text)
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    return text;
}
