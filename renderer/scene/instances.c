#include "scene/instances.h"

#include <stdlib.h>
#include <string.h>

#include "scene/mesh.h"
#include "scene/placement.h"

enum { ORIGIN_SAMPLES = 255 };

/* The scene's meshes by key, with open addressing. It is never more than half full. */
typedef struct {
    uint32_t *slots; /* 1 + a mesh's index */
    size_t count;
} mesh_table;

static bool is_drawn(const object_spec *object)
{
    return object->visible && mesh_triangle_count(object) > 0;
}

static size_t count_drawn(const glisk_request *request, bool dynamic)
{
    size_t count = 0;
    for (size_t i = 0; i < request->object_count; i++)
        count += is_drawn(&request->objects[i]) && request->objects[i].dynamic == dynamic;
    return count;
}

static int compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* The median centre of an even sample of the objects, so that a far-off stray does not cost the rest their detail. */
static void choose_origin(const glisk_request *request, const placement *places, double origin[3])
{
    bool dynamic = count_drawn(request, false) == 0;
    size_t stride = count_drawn(request, dynamic) / ORIGIN_SAMPLES + 1, seen = 0, count = 0;
    double centres[3][ORIGIN_SAMPLES];
    for (size_t i = 0; i < request->object_count; i++) {
        if (!is_drawn(&request->objects[i]) || request->objects[i].dynamic != dynamic || seen++ % stride)
            continue;
        for (int axis = 0; axis < 3; axis++)
            centres[axis][count] = places[i].centre.raw[axis];
        count++;
    }
    for (int axis = 0; count && axis < 3; axis++) {
        qsort(centres[axis], count, sizeof(double), compare_doubles);
        origin[axis] = centres[axis][count / 2];
    }
}

static uint32_t *find_slot(const mesh_table *table, const scene *world, const digest *key)
{
    size_t slot;
    memcpy(&slot, key->bytes, sizeof slot);
    slot %= table->count;
    while (table->slots[slot] && !digest_equal(&world->meshes[table->slots[slot] - 1].key, key))
        slot = (slot + 1) % table->count;
    return &table->slots[slot];
}

/* Finds the object's mesh among the scene's, adding it if it is new. */
static bool share_mesh(const mesh_table *table, scene *world, const object_spec *object, dvec3 pivot, uint32_t *index)
{
    mesh made = {0};
    bool primitive = object->shape != SHAPE_MESH;
    if (primitive) {
        made.key = mesh_primitive_key(object);
    } else if (!mesh_make_inline(object, pivot, &made)) {
        mesh_release(&made);
        return false;
    }
    uint32_t *slot = find_slot(table, world, &made.key);
    bool ok = true;
    if (*slot) {
        mesh_release(&made);
    } else {
        ok = primitive ? mesh_make_primitive(object, &made) : mesh_orient(&made);
        world->meshes[world->mesh_count++] = made;
        *slot = (uint32_t)world->mesh_count;
    }
    *index = *slot - 1;
    return ok;
}

static uint32_t material_index(const glisk_request *request, const material_spec *spec)
{
    /* The default material lies outside the array, where subtracting pointers is undefined. */
    size_t index = ((uintptr_t)spec - (uintptr_t)request->materials) / sizeof *spec;
    return (uint32_t)(index < request->material_count ? index : request->material_count);
}

static unsigned alpha_flags(const material_spec *look)
{
    double alpha = look->base_color[3];
    if (look->alpha_mode == ALPHA_MASK)
        return alpha < look->alpha_cutoff ? INSTANCE_CLEAR : INSTANCE_OPAQUE;
    if (look->alpha_mode == ALPHA_OPAQUE || alpha >= 1)
        return INSTANCE_OPAQUE;
    return alpha > 0 ? INSTANCE_BLENDED : INSTANCE_CLEAR;
}

static unsigned object_flags(const object_spec *object, const placement *place)
{
    bool mirrored = dvec3_dot(dvec3_cross(place->axes[0], place->axes[1]), place->axes[2]) < 0;
    return (object->casts_shadow ? INSTANCE_CASTS_SHADOW : 0) | (object->receives_ssr ? INSTANCE_RECEIVES_SSR : 0) |
           (object->in_reflections ? INSTANCE_IN_REFLECTIONS : 0) | (object->dynamic ? INSTANCE_DYNAMIC : 0) |
           (object->planar_reflection ? INSTANCE_PLANAR : 0) | (mirrored ? INSTANCE_FLIPPED : 0) |
           alpha_flags(object->material);
}

static instance *add_instance(scene *world, const glisk_request *request, size_t index, const placement *place)
{
    const object_spec *object = &request->objects[index];
    dvec3 centre = dvec3_sub(place->centre, dvec3_load(world->origin));
    instance *added = &world->instances[world->instance_count++];
    for (int i = 0; i < 3; i++)
        added->transform.col[i] = glms_vec4(dvec3_narrow(place->axes[i]), 0);
    added->transform.col[3] = glms_vec4(dvec3_narrow(centre), 1);
    added->box = (bounds){dvec3_narrow(dvec3_add(centre, place->min)), dvec3_narrow(dvec3_add(centre, place->max))};
    added->material = material_index(request, object->material);
    added->object_id = (uint32_t)index + 1;
    added->flags = object_flags(object, place);
    world->box = bounds_union(world->box, added->box);
    if (!object->dynamic)
        world->static_box = bounds_union(world->static_box, added->box);
    return added;
}

static bool add_instances(const glisk_request *request, placement *places, const mesh_table *table, scene *world)
{
    for (size_t i = 0; i < request->object_count; i++)
        places[i] = placement_of(&request->objects[i]);
    choose_origin(request, places, world->origin);
    for (size_t i = 0; i < request->object_count; i++) {
        if (!is_drawn(&request->objects[i]))
            continue;
        instance *added = add_instance(world, request, i, &places[i]);
        if (!share_mesh(table, world, &request->objects[i], places[i].pivot, &added->mesh))
            return false;
    }
    return true;
}

bool instances_build(const glisk_request *request, scene *world)
{
    size_t count = request->object_count;
    world->box = world->static_box = bounds_empty();
    if (!count)
        return true;
    world->meshes = calloc(count, sizeof *world->meshes);
    world->instances = calloc(count, sizeof *world->instances);
    placement *places = calloc(count, sizeof *places);
    mesh_table table = {.slots = calloc(2 * count, sizeof *table.slots), .count = 2 * count};
    bool ok =
        world->meshes && world->instances && places && table.slots && add_instances(request, places, &table, world);
    free(places);
    free(table.slots);
    return ok;
}
