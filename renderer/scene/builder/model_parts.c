/* Breaks a model into parts, and notes where its lights and cameras are. */
#include "scene/builder/builder.h"

#include "base/list.h"
#include "scene/builder/posing.h"
#include "scene/geometry/placement.h"
#include "scene/model_keys.h"

/* Beside the instance_flags of a node, while they are handed down the tree. */
enum { NODE_VISIBLE = 1 << 29, NODE_DYNAMIC_GIVEN = 1 << 30 };

typedef struct {
    builder *b;
    uint32_t index;
    const object_spec *object;
    posed_model posed;
    model_matrix fit, place; /* from the model into the object, and from there into the world */
    extent whole;            /* of all its parts, hidden or not */
} model_walk;

static const model_matrix IDENTITY = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/* A matrix that flattens one axis leaves a sheet, which needs some thickness for its normals. One that flattens more
 * leaves nothing, which is how animations hide things. */
static bool thicken(model_matrix *matrix)
{
    dvec3 axes[3] = {dvec3_load(matrix->axes[0]), dvec3_load(matrix->axes[1]), dvec3_load(matrix->axes[2])};
    if (dvec3_dot(dvec3_cross(axes[0], axes[1]), axes[2]) != 0)
        return true;
    for (int i = 0; i < 3; i++) {
        dvec3 normal = dvec3_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
        double area = dvec3_length(normal);
        if (area > 0) {
            memcpy(matrix->axes[i], dvec3_add(axes[i], dvec3_scale(normal, 1e-6 / sqrt(area))).raw, sizeof(double[3]));
            return true;
        }
    }
    return false;
}

/* False if nothing is left to draw. */
static bool place_part(const model_walk *walk, uint32_t node, size_t copy, part *out)
{
    model_matrix in_model = model_pose_place(walk->posed.file->model, &walk->posed.pose, node, copy);
    if (!thicken(&in_model))
        return false;
    model_matrix in_object = model_matrix_multiply(&walk->fit, &in_model);
    model_matrix in_world = model_matrix_multiply(&walk->place, &in_object);
    for (int i = 0; i < 3; i++) {
        out->axes[i] = dvec3_load(in_world.axes[i]);
        out->stretch.raw[i] = (float)dvec3_length(dvec3_load(in_object.axes[i]));
    }
    out->centre = dvec3_load(in_world.origin);
    return true;
}

static bool find_material(const model_walk *walk, const model_primitive *primitive, uint32_t *index)
{
    const object_spec *object = walk->object;
    const model_material *embedded = &walk->posed.file->model->materials[primitive->material];
    if (embedded->fault)
        return glisk_error_set(walk->b->error, GLISK_ERROR_INVALID, object->asset.pointer,
                               "\"%s\" at /materials/%u: %s", asset_label(&object->asset), embedded->source,
                               embedded->fault);
    material_recipe recipe = {walk->posed.file, primitive->material, .translucent_vertices = primitive->translucent,
                              .hairline = primitive->kind != PRIMITIVE_TRIANGLES};
    if (object_names_material(walk->b->request, object)) {
        recipe.file = NULL;
        recipe.layers[0] = object->material;
    }
    if (object->material_count && embedded->source != MODEL_NONE) {
        index_key numbered = model_index_key(embedded->source);
        const char *keys[] = {embedded->name, numbered.text};
        for (size_t i = 0; i < 2; i++)
            recipe.layers[1 + i] =
                model_key_find(keys[i], object->materials, object->material_count, sizeof *object->materials);
    }
    return materials_find(walk->b, &recipe, index);
}

static unsigned flags_for_kind(unsigned flags, primitive_kind kind)
{
    const unsigned need_area = INSTANCE_CASTS_SHADOW | INSTANCE_IN_REFLECTIONS | INSTANCE_PLANAR | INSTANCE_CATCHER;
    if (kind == PRIMITIVE_TRIANGLES)
        return flags;
    return (flags & ~need_area) | INSTANCE_HAIRLINE | (kind == PRIMITIVE_POINTS ? INSTANCE_POINTS : 0);
}

/* Measures every copy of a primitive, and adds those that are visible. */
static bool add_primitive(model_walk *walk, uint32_t node, size_t primitive, unsigned flags)
{
    builder *b = walk->b;
    const model *source = walk->posed.file->model;
    const model_node *owner = &source->nodes[node];
    size_t copies = owner->instances ? owner->instance_count : 1;
    const model_primitive *own = posing_primitive(&walk->posed, node, primitive);
    flags = flags_for_kind(flags, own->kind);
    part made = {.object = walk->index, .node = node, .flags = flags & ~(unsigned)(NODE_VISIBLE | NODE_DYNAMIC_GIVEN)};
    mesh shape;
    if (!builder_count_nodes(b, copies) || !posing_mesh(b, &walk->posed, node, primitive, &shape))
        return false;
    bool visible = flags & NODE_VISIBLE, shared = false;
    for (size_t copy = 0; copy < copies; copy++) {
        if (!place_part(walk, node, copy, &made))
            continue;
        if (!builder_measure(b, &shape, &made, &made.span))
            return false;
        extent_add_box(&walk->whole, made.span.min, made.span.max);
        if (visible && !shared) {
            mesh lent = shape;
            shared = builder_add_mesh(b, &lent, &made.mesh) && find_material(walk, own, &made.material);
        }
        if (visible && !(shared && builder_add_part(b, made)))
            return false;
    }
    return true;
}

static bool add_mesh(model_walk *walk, uint32_t node, unsigned flags)
{
    const model *source = walk->posed.file->model;
    const model_node *owner = &source->nodes[node];
    if (!owner->in_scene || owner->mesh == MODEL_NONE)
        return true;
    const model_mesh *shape = &source->meshes[owner->mesh];
    uint64_t copies = owner->instances ? owner->instance_count : 1;
    if (flags & NODE_VISIBLE && !builder_count_triangles(walk->b, copies * shape->triangle_count))
        return false;
    for (size_t i = 0; i < shape->primitive_count; i++)
        if (!add_primitive(walk, node, i, flags))
            return false;
    return true;
}

static bool add_locator(const model_walk *walk, uint32_t node, unsigned flags)
{
    const model_node *owner = &walk->posed.file->model->nodes[node];
    bool shines = owner->light != MODEL_NONE && owner->in_scene && flags & NODE_VISIBLE;
    if (!shines && owner->camera == MODEL_NONE)
        return true;
    model_matrix in_object = model_matrix_multiply(&walk->fit, &walk->posed.pose.nodes[node].world);
    model_matrix in_world = model_matrix_multiply(&walk->place, &in_object);
    locator made = {.object = walk->index,
                    .node = node,
                    .shines = shines,
                    .position = dvec3_load(in_world.origin),
                    .forward = dvec3_unit(dvec3_scale(dvec3_load(in_world.axes[2]), -1)),
                    .up = dvec3_unit(dvec3_load(in_world.axes[1]))};
    if (!(dvec3_length(made.position) < 1e15) || !isfinite(dvec3_dot(made.forward, made.up)))
        return glisk_error_set(walk->b->error, GLISK_ERROR_INVALID, walk->object->asset.pointer,
                               "\"%s\": the light or camera of node #%u is too far away",
                               asset_label(&walk->object->asset), node);
    if (dvec3_length(made.forward) == 0)
        made.forward.z = -1;
    scene *world = walk->b->world;
    return LIST_APPEND(world->locators, world->locator_count, made) || builder_fail_memory(walk->b);
}

static unsigned override_flag(unsigned flags, optional_flag flag, unsigned bit)
{
    return !flag.given ? flags : flag.value ? flags | bit : flags & ~bit;
}

static unsigned override_flags(unsigned flags, const node_spec *spec)
{
    if (!spec)
        return flags;
#define OVERRIDE(name, bit) flags = override_flag(flags, spec->name, bit);
    OBJECT_FLAGS(OVERRIDE)
    return override_flag(flags, spec->visible, NODE_VISIBLE) | (spec->dynamic.given ? NODE_DYNAMIC_GIVEN : 0);
}

static unsigned node_flags(const model_walk *walk, uint32_t node, const unsigned *known)
{
    const object_spec *object = walk->object;
    const model_node *own = &walk->posed.file->model->nodes[node];
    unsigned flags =
        object_flags(object) | (object->visible ? NODE_VISIBLE : 0) | (object->dynamic_given ? NODE_DYNAMIC_GIVEN : 0);
    if (own->parent != MODEL_NONE)
        flags = known[own->parent];
    if (!object->node_count)
        return flags;
    flags = override_flags(flags, model_key_find(own->name, object->nodes, object->node_count, sizeof(node_spec)));
    return override_flags(
        flags, model_key_find(model_index_key(node).text, object->nodes, object->node_count, sizeof(node_spec)));
}

static bool add_nodes(model_walk *walk)
{
    const model *source = walk->posed.file->model;
    unsigned *flags = calloc(source->node_count + 1, sizeof *flags);
    if (!flags)
        return builder_fail_memory(walk->b);
    for (size_t i = 0; i < source->node_count; i++)
        flags[source->order[i]] = node_flags(walk, source->order[i], flags);
    bool done = true;
    for (uint32_t node = 0; done && node < source->node_count; node++) {
        bool moves = !(flags[node] & NODE_DYNAMIC_GIVEN) && walk->posed.pose.nodes[node].animated;
        done =
            add_mesh(walk, node, flags[node] | (moves ? INSTANCE_DYNAMIC : 0)) && add_locator(walk, node, flags[node]);
    }
    free(flags);
    return done;
}

/* It goes by the whole model at time 0, so that it holds still while the model moves or parts are hidden. */
static bool find_fit(model_walk *walk)
{
    model_walk first = {walk->b,         walk->index,       walk->object,
                        .fit = IDENTITY, .place = IDENTITY, .whole = extent_empty()};
    bool done = posing_make(first.b, first.object, 0, &first.posed);
    for (uint32_t node = 0; done && node < first.posed.file->model->node_count; node++)
        done = add_mesh(&first, node, 0);
    model_pose_release(&first.posed.pose);
    dvec3 size = dvec3_sub(first.whole.max, first.whole.min), foot = first.whole.centre;
    double longest = fmax(size.x, fmax(size.y, size.z));
    foot.y = first.whole.min.y;
    for (int i = 0; longest > 0 && i < 3; i++) {
        walk->fit.axes[i][i] = walk->object->fit.value / longest;
        walk->fit.origin[i] = -foot.raw[i] * walk->fit.axes[i][i];
    }
    return done;
}

/* Not where the request may hide nodes or replace maps, since then some images might not be needed. */
static void preload_images(const model_walk *walk)
{
    const object_spec *object = walk->object;
    const model *source = walk->posed.file->model;
    if (source->image_count < 2 || walk->b->preloaded == walk->posed.file || !object->visible || object->node_count ||
        object_names_material(walk->b->request, object))
        return;
    for (size_t i = 0; i < object->material_count * MAP_SLOTS; i++)
        if (object->materials[i / MAP_SLOTS].given.maps[i % MAP_SLOTS] || object->materials[i / MAP_SLOTS].given.asset)
            return;
    enum { MOST_PRELOAD_STEPS = 1 << 16 };
    size_t steps = 0;
    walk->b->preloaded = walk->posed.file;
    bool *used = calloc(source->material_count + 1, sizeof *used);
    for (uint32_t node = 0; used && node < source->node_count; node++) {
        const model_node *owner = &source->nodes[node];
        size_t count = owner->in_scene && owner->mesh != MODEL_NONE ? source->meshes[owner->mesh].primitive_count : 0;
        /* A model that has too many parts is refused as they are added, and must not take long here. */
        for (size_t i = 0; i < count && steps++ < MOST_PRELOAD_STEPS; i++) {
            uint32_t index = posing_primitive(&walk->posed, node, i)->material;
            used[index] = !source->materials[index].fault;
        }
    }
    if (used)
        materials_preload(walk->b, walk->posed.file, used);
    free(used);
}

static model_matrix object_matrix(const object_spec *object)
{
    model_matrix matrix;
    memcpy(matrix.axes, placement_of(object).axes, sizeof matrix.axes);
    memcpy(matrix.origin, object->position, sizeof matrix.origin);
    return matrix;
}

bool model_parts_add(builder *b, uint32_t object)
{
    const object_spec *spec = &b->request->objects[object];
    model_walk walk = {b, object, spec, .fit = IDENTITY, .place = object_matrix(spec), .whole = extent_empty()};
    bool done = posing_make(b, spec, b->request->time, &walk.posed) &&
                model_keys_check(spec, walk.posed.file->model, b->error) && (!spec->fit.given || find_fit(&walk));
    if (done)
        preload_images(&walk);
    done = done && add_nodes(&walk);
    model_pose_release(&walk.posed.pose);
    walk.whole.radius = dvec3_length(dvec3_sub(walk.whole.max, walk.whole.centre));
    b->world->objects[object] =
        (scene_object){.source = walk.posed.file->model, .fit = walk.fit.axes[0][0], .whole = walk.whole};
    return done;
}
