/* Turns a request's objects into a scene's origin, meshes, materials, instances and boxes. */
#include "scene/builder/builder.h"

#include <stdlib.h>

#include "scene/geometry/placement.h"

enum { ORIGIN_SAMPLES = 255 };

/* Triangles for one displaced part, however many there are. The limit "triangles" bounds them together. */
enum { DISPLACED_TRIANGLES = 1 << 18 };

static bool is_dynamic(const part *piece)
{
    return piece->flags & INSTANCE_DYNAMIC;
}

/* Finds the shape's mesh among the scene's, adding it if it is new. */
static bool share_mesh(builder *b, const object_spec *object, dvec3 pivot, uint32_t *index)
{
    mesh made = {0};
    bool primitive = object->shape != SHAPE_MESH, done = true;
    if (primitive)
        made.key = mesh_primitive_key(object);
    else
        done = mesh_make_inline(object, pivot, &made);
    if (done && !digest_map_find(&b->mesh_places, &made.key, &(size_t){0}))
        done = primitive ? mesh_make_primitive(object, &made) : mesh_orient(&made);
    if (done)
        return builder_add_mesh(b, &made, index);
    mesh_release(&made);
    return builder_fail_memory(b);
}

static bool shape_mesh(builder *b, const object_spec *object, dvec3 pivot, uint32_t *index)
{
    if (object->shape >= SHAPE_TORUS)
        return share_mesh(b, object, pivot, index);
    bool *known = &b->recent.meshes[object->shape].known;
    *known = *known || share_mesh(b, object, pivot, &b->recent.meshes[object->shape].index);
    *index = b->recent.meshes[object->shape].index;
    return *known;
}

static bool shape_material(builder *b, const material_recipe *recipe, uint32_t *index)
{
    if (recipe->black || recipe->translucent_vertices)
        return materials_find(b, recipe, index);
    const material_spec *spec = recipe->layers[0];
    size_t place = (uintptr_t)spec / sizeof *spec % RECENT_MATERIALS;
    if (!spec || b->recent.materials[place].spec != spec) {
        if (!materials_find(b, recipe, &b->recent.materials[place].index))
            return false;
        b->recent.materials[place].spec = spec;
    }
    *index = b->recent.materials[place].index;
    return true;
}

static bool add_shape(builder *b, uint32_t index, const object_spec *object)
{
    material_recipe recipe = {.black = index >= b->request->object_count,
                              .layers = {object->material},
                              .translucent_vertices = mesh_inline_is_translucent(object)};
    placement place = placement_of(object);
    part made = {
        .axes = {place.axes[0], place.axes[1], place.axes[2]},
        .centre = place.centre,
        .stretch = dvec3_narrow(place.size),
        .span = {dvec3_add(place.centre, place.min), dvec3_add(place.centre, place.max), place.centre, place.radius},
        .object = index,
        .node = MODEL_NONE,
        .flags = object_flags(object)};
    b->world->objects[index].whole = made.span;
    if (!object->visible || !mesh_triangle_count(object))
        return true;
    return shape_mesh(b, object, place.pivot, &made.mesh) && shape_material(b, &recipe, &made.material) &&
           builder_add_part(b, made);
}

/* The least that the shapes can cost: each mesh is made in full once, and its copies may be drawn at the low LOD. */
static bool count_shapes(builder *b)
{
    const glisk_request *request = b->request;
    uint64_t triangles = 2 * request->screen_count;
    digest_map made = {0};
    bool done = true;
    for (size_t i = 0; done && i < request->object_count; i++) {
        const object_spec *object = &request->objects[i];
        size_t full = mesh_triangle_count(object), fewest = mesh_fewest_triangles(object), earlier;
        if (!object->visible)
            continue;
        bool is_copy = false;
        if (fewest < full) {
            digest key = mesh_primitive_key(object);
            is_copy = digest_map_find(&made, &key, &earlier);
            done = is_copy || digest_map_put(&made, &key, i);
        }
        triangles += is_copy ? fewest : full;
    }
    digest_map_release(&made);
    return done ? builder_count_triangles(b, triangles) : builder_fail_memory(b);
}

/* The triangles are counted first, so that too many are refused before any is made. */
static bool add_objects(builder *b)
{
    const glisk_request *request = b->request;
    bool done = count_shapes(b);
    for (uint32_t i = 0; done && i < request->object_count; i++)
        done = request->objects[i].shape == SHAPE_MODEL ? model_parts_add(b, i) : add_shape(b, i, &request->objects[i]);
    for (size_t i = 0; done && i < request->screen_count; i++) {
        object_spec plane = screen_as_object(&request->screens[i]);
        done = add_shape(b, (uint32_t)(request->object_count + i), &plane);
    }
    return done;
}

static bool displace_part(builder *b, part *piece)
{
    const mesh *base = &b->world->meshes[piece->mesh];
    const mesh *moved =
        displace_mesh(b->cache, base, piece->stretch, &b->material_infos[piece->material].heights, DISPLACED_TRIANGLES);
    if (!moved)
        return builder_fail_memory(b);
    b->triangles -= base->lod_triangle_count ? base->lod_triangle_count : base->triangle_count;
    for (int i = 0; i < 3; i++)
        piece->axes[i] = dvec3_scale(piece->axes[i], 1.0 / piece->stretch.raw[i]);
    mesh lent = *moved;
    lent.borrowed = true;
    return builder_count_triangles(b, moved->triangle_count) && builder_measure(b, moved, piece, &piece->span) &&
           builder_add_mesh(b, &lent, &piece->mesh);
}

/* Static parts go first, so that dynamic ones never change the order of their meshes. */
static bool displace_parts(builder *b, bool dynamic)
{
    for (part *piece = b->parts; piece < b->parts + b->part_count; piece++)
        if (is_dynamic(piece) == dynamic && b->material_infos[piece->material].heights.picture &&
            !displace_part(b, piece))
            return false;
    return true;
}

/* A mesh that was only displaced is not drawn. */
static bool drop_unused_meshes(builder *b)
{
    scene *world = b->world;
    uint32_t *places = arena_allocate(&b->scratch, world->mesh_count, sizeof *places);
    if (!places)
        return builder_fail_memory(b);
    for (size_t i = 0; i < b->part_count; i++)
        places[b->parts[i].mesh] = 1;
    uint32_t kept = 0;
    for (size_t i = 0; i < world->mesh_count; i++) {
        if (places[i]) {
            places[i] = kept;
            world->meshes[kept++] = world->meshes[i];
        } else {
            mesh_release(&world->meshes[i]);
        }
    }
    world->mesh_count = kept;
    for (size_t i = 0; i < b->part_count; i++)
        b->parts[i].mesh = places[b->parts[i].mesh];
    return true;
}

static int compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* The median centre of an even sample of the parts, so that a far-off stray does not cost the rest their detail. */
static void choose_origin(const builder *b, double origin[3])
{
    size_t fixed = 0, seen = 0, count = 0;
    for (size_t i = 0; i < b->part_count; i++)
        fixed += !is_dynamic(&b->parts[i]);
    size_t stride = (fixed ? fixed : b->part_count) / ORIGIN_SAMPLES + 1;
    double centres[3][ORIGIN_SAMPLES];
    for (size_t i = 0; i < b->part_count; i++) {
        if ((fixed && is_dynamic(&b->parts[i])) || seen++ % stride)
            continue;
        for (int axis = 0; axis < 3; axis++)
            centres[axis][count] = b->parts[i].span.centre.raw[axis];
        count++;
    }
    for (int axis = 0; count && axis < 3; axis++) {
        qsort(centres[axis], count, sizeof(double), compare_doubles);
        origin[axis] = centres[axis][count / 2];
    }
}

static void add_instance(scene *world, const part *piece)
{
    instance *added = &world->instances[world->instance_count++];
    for (int i = 0; i < 3; i++)
        added->transform.col[i] = glms_vec4(dvec3_narrow(piece->axes[i]), 0);
    added->transform.col[3] = glms_vec4(scene_point(world, piece->centre.raw), 1);
    added->box = (bounds){scene_point(world, piece->span.min.raw), scene_point(world, piece->span.max.raw)};
    added->mesh = piece->mesh;
    added->material = piece->material;
    added->object_id = piece->object + 1;
    added->node = piece->node;
    added->flags = piece->flags;
    world->box = bounds_union(world->box, added->box);
    if (!is_dynamic(piece))
        world->static_box = bounds_union(world->static_box, added->box);
}

/* The parts of an object lie side by side. */
static extent measure_parts(const part *first, const part *end, unsigned without)
{
    extent span = extent_empty();
    if (end - first == 1)
        return first->flags & without || extent_is_empty(&first->span) ? span : first->span;
    for (const part *piece = first; piece < end; piece++)
        if (!(piece->flags & without))
            extent_add_box(&span, piece->span.min, piece->span.max);
    for (const part *piece = first; piece < end; piece++)
        if (!(piece->flags & without))
            span.radius = fmax(span.radius, extent_reach(&piece->span, span.centre));
    return span;
}

static void measure_objects(const builder *b)
{
    size_t end = 0;
    for (size_t i = 0; i < b->world->object_count; i++) {
        scene_object *object = &b->world->objects[i];
        object->first_instance = end;
        while (end < b->part_count && b->parts[end].object == i)
            end++;
        object->instance_count = end - object->first_instance;
        object->subject = extent_empty();
        if (object->instance_count) {
            object->whole = measure_parts(b->parts + object->first_instance, b->parts + end, 0);
            object->subject = measure_parts(b->parts + object->first_instance, b->parts + end, INSTANCE_CATCHER);
        }
    }
}

/* Of a shape, only its material can be more than its rows. Of a model, all is. */
static digest hash_assets(const builder *b, bool dynamic)
{
    hasher hash = hasher_begin();
    for (size_t i = 0; i < b->part_count; i++) {
        const part *piece = &b->parts[i];
        const material_info *info = &b->material_infos[piece->material];
        if (is_dynamic(piece) != dynamic || (piece->node == MODEL_NONE && !info->from_assets))
            continue;
        hasher_add(&hash, &info->key, sizeof info->key);
        hasher_add(&hash, &b->world->meshes[piece->mesh].key, sizeof(digest));
        hasher_add(&hash, piece->axes, sizeof piece->axes);
        hasher_add(&hash, &piece->centre, sizeof piece->centre);
        hasher_add(&hash, &piece->flags, sizeof piece->flags);
    }
    return hasher_end(&hash);
}

static bool place_parts(builder *b)
{
    scene *world = b->world;
    if (!displace_parts(b, false) || !displace_parts(b, true) || !drop_unused_meshes(b))
        return false;
    world->instances = arena_allocate(&world->memory, b->part_count, sizeof *world->instances);
    if (!world->instances)
        return builder_fail_memory(b);
    choose_origin(b, world->origin);
    for (size_t i = 0; i < b->part_count; i++)
        add_instance(world, &b->parts[i]);
    return true;
}

bool instances_build(builder *b)
{
    scene *world = b->world;
    world->box = world->static_box = bounds_empty();
    world->object_count = b->request->object_count + b->request->screen_count;
    world->objects = arena_allocate(&world->memory, world->object_count, sizeof *world->objects);
    if (!world->objects)
        return builder_fail_memory(b);
    if (!add_objects(b) || (b->part_count && !place_parts(b)))
        return false;
    measure_objects(b);
    world->static_assets = hash_assets(b, false);
    world->dynamic_assets = hash_assets(b, true);
    return true;
}
