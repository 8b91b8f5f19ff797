#include "scene/builder/builder.h"

#include <inttypes.h>

#include "base/list.h"

enum { MOST_NODES = 1 << 22, MEASURED_AGAIN_BELOW = 64 };

bool builder_fail_memory(builder *b)
{
    return glisk_error_set(b->error, GLISK_ERROR_MEMORY, "/scene", "there is not enough memory for the scene");
}

bool builder_count_triangles(builder *b, uint64_t added)
{
    b->triangles += added;
    if (b->triangles <= b->limits->triangles)
        return true;
    return glisk_error_set(b->error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
                           "the objects have at least %" PRIu64 " triangles, but the limit \"triangles\" is %" PRIu64,
                           b->triangles, b->limits->triangles);
}

bool builder_count_nodes(builder *b, uint64_t added)
{
    b->nodes += added;
    if (b->nodes <= MOST_NODES)
        return true;
    return glisk_error_set(b->error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
                           "the models have more than %d nodes, parts and animation channels, every copy counted",
                           MOST_NODES);
}

bool builder_add_mesh(builder *b, mesh *made, uint32_t *index)
{
    scene *world = b->world;
    size_t place = world->mesh_count;
    bool known = digest_map_find(&b->mesh_places, &made->key, &place);
    *index = (uint32_t)place;
    if (!known && digest_map_put(&b->mesh_places, &made->key, place) &&
        LIST_APPEND(world->meshes, world->mesh_count, *made))
        return true;
    mesh_release(made);
    return known || builder_fail_memory(b);
}

bool builder_add_part(builder *b, part added)
{
    bool mirrored = dvec3_dot(dvec3_cross(added.axes[0], added.axes[1]), added.axes[2]) < 0;
    added.flags |= b->material_infos[added.material].flags | (mirrored ? INSTANCE_FLIPPED : 0);
    return LIST_APPEND(b->parts, b->part_count, added) || builder_fail_memory(b);
}

/* Going by corners leaves out the vertices that no triangle uses. */
static extent measure_corners(const mesh *shape, const dvec3 axes[3])
{
    extent span = extent_empty();
    const uint32_t *end = shape->indices + 3 * shape->triangle_count;
    for (const uint32_t *corner = shape->indices; corner < end; corner++) {
        dvec3 point = dvec3_apply(axes, dvec3_widen(shape->vertices[*corner].position));
        extent_add_box(&span, point, point);
    }
    double farthest = 0;
    for (const uint32_t *corner = shape->indices; corner < end; corner++) {
        dvec3 offset = dvec3_sub(dvec3_apply(axes, dvec3_widen(shape->vertices[*corner].position)), span.centre);
        double squared = dvec3_dot(offset, offset);
        farthest = squared <= farthest ? farthest : squared; /* keeps a NaN, unlike fmax */
        if (isnan(farthest))
            break;
    }
    span.radius = sqrt(farthest);
    return span;
}

static const extent *measure_once(builder *b, const mesh *shape, const dvec3 axes[3])
{
    digest key = asset_cache_key("extent", &shape->key, axes, 3 * sizeof *axes);
    extent *span = asset_cache_find(b->cache, &key);
    if (span)
        return span;
    span = malloc(sizeof *span);
    if (!span)
        return NULL;
    *span = measure_corners(shape, axes);
    return asset_cache_keep(b->cache, &key, span, sizeof *span, free) ? span : NULL;
}

bool builder_measure(builder *b, const mesh *shape, const part *placed, extent *out)
{
    if (shape->triangle_count < MEASURED_AGAIN_BELOW) {
        *out = measure_corners(shape, placed->axes);
    } else {
        const extent *known = measure_once(b, shape, placed->axes);
        if (!known)
            return builder_fail_memory(b);
        *out = *known;
    }
    out->min = dvec3_add(out->min, placed->centre);
    out->max = dvec3_add(out->max, placed->centre);
    out->centre = dvec3_add(out->centre, placed->centre);
    if (isfinite(out->radius + dvec3_length(out->centre)))
        return true;
    return glisk_error_set(b->error, GLISK_ERROR_INVALID, "/scene/objects",
                           "the object \"%s\" is scaled or moved so far that its size overflows",
                           b->request->objects[placed->object].name);
}

unsigned object_flags(const object_spec *object)
{
#define FLAG_IF_SET(name, bit) | (object->name ? (bit) : 0)
    return 0 OBJECT_FLAGS(FLAG_IF_SET);
}
