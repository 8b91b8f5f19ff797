#include "scene/geometry/placement.h"

#include "scene/geometry/extent.h"
#include "scene/geometry/mesh.h"

/* What takes the unit mesh to the shape's own size. */
static dvec3 shape_size(const object_spec *object)
{
    double radius = object->radius, outer = radius + object->tube_radius;
    switch (object->shape) {
    case SHAPE_PLANE: /* Any height would do; one like its sides keeps the matrix well conditioned. */
        return (dvec3){{object->size[0], fmax(object->size[0], object->size[2]), object->size[2]}};
    case SHAPE_BOX:
        return dvec3_load(object->size);
    case SHAPE_SPHERE:
        return (dvec3){{radius, radius, radius}};
    case SHAPE_CYLINDER:
        return (dvec3){{radius, object->height, radius}};
    case SHAPE_TORUS:
        return (dvec3){{outer, outer, outer}};
    default:
        return (dvec3){{1, 1, 1}};
    }
}

/* The support function of a unit primitive: the greatest dot product of one of its points with `way`. */
static double primitive_support(const object_spec *object, dvec3 direction)
{
    double across = sqrt(direction.x * direction.x + direction.z * direction.z);
    switch (object->shape) {
    case SHAPE_PLANE:
        return (fabs(direction.x) + fabs(direction.z)) / 2;
    case SHAPE_BOX:
        return (fabs(direction.x) + fabs(direction.y) + fabs(direction.z)) / 2;
    case SHAPE_CYLINDER:
        return across + fabs(direction.y) / 2;
    case SHAPE_TORUS:
        return (1 - mesh_torus_tube(object)) * across + mesh_torus_tube(object) * dvec3_length(direction);
    default:
        return dvec3_length(direction);
    }
}

static double primitive_radius(const object_spec *object, const dvec3 axes[3])
{
    double x = dvec3_length(axes[0]), y = dvec3_length(axes[1]), z = dvec3_length(axes[2]);
    double across = fmax(x, z);
    switch (object->shape) {
    case SHAPE_PLANE:
        return sqrt(x * x + z * z) / 2;
    case SHAPE_BOX:
        return sqrt(x * x + y * y + z * z) / 2;
    case SHAPE_CYLINDER:
        return sqrt(across * across + y * y / 4);
    case SHAPE_TORUS:
        return (1 - mesh_torus_tube(object)) * across + mesh_torus_tube(object) * fmax(across, y);
    default:
        return fmax(across, y);
    }
}

static void measure_primitive(const object_spec *object, placement *place)
{
    for (int i = 0; i < 3; i++) {
        dvec3 row = {{place->axes[0].raw[i], place->axes[1].raw[i], place->axes[2].raw[i]}};
        place->max.raw[i] = primitive_support(object, row);
        place->min.raw[i] = -place->max.raw[i];
    }
    place->radius = primitive_radius(object, place->axes);
}

/* Going by corners leaves out the vertices that no triangle uses. */
static dvec3 corner_position(const object_spec *object, size_t corner)
{
    size_t index = object->indices.count ? object->indices.values[corner] : corner;
    return dvec3_load(object->positions.values + 3 * index);
}

static void measure_inline(const object_spec *object, placement *place)
{
    size_t corners = 3 * mesh_triangle_count(object);
    if (!corners)
        return;
    extent local = extent_empty(), turned = local;
    for (size_t i = 0; i < corners; i++)
        extent_add_box(&local, corner_position(object, i), corner_position(object, i));
    place->pivot = local.centre;
    place->centre = dvec3_add(place->centre, dvec3_apply(place->axes, place->pivot));
    double farthest = 0;
    for (size_t i = 0; i < corners; i++) {
        dvec3 point = dvec3_apply(place->axes, dvec3_sub(corner_position(object, i), place->pivot));
        extent_add_box(&turned, point, point);
        farthest = fmax(farthest, dvec3_dot(point, point));
    }
    place->min = turned.min;
    place->max = turned.max;
    place->radius = sqrt(farthest);
}

placement placement_of(const object_spec *object)
{
    placement place = {.centre = dvec3_load(object->position), .size = shape_size(object)};
    for (int i = 0; i < 3; i++)
        place.axes[i] = dvec3_rotated_axis(i, place.size.raw[i] * object->scale[i], object->rotation);
    if (object->shape == SHAPE_MESH)
        measure_inline(object, &place);
    else if (object->shape != SHAPE_MODEL)
        measure_primitive(object, &place);
    return place;
}
