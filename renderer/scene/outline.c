/* Each side of a view is a plane, and the outline touches it at the vertex that lies furthest along its normal. So all
 * that is asked of the geometry is that support point, a few times for each side. */
#include "scene/outline.h"

enum { MAX_CENTRING_STEPS = 16 };

/* Points are relative to `centre`, which is in the scene's coordinates. */
typedef struct {
    const scene *world;
    const extent *framed;
    dvec3 centre, forward;
    bool orbit;
} outline;

typedef struct {
    const outline *shape;
    dvec3 direction;
    double level; /* the length of the direction's horizontal part */
    double reach;
    dvec3 point;
} support_search;

/* On an orbit a point stands for its whole circle. */
static double reach_of(const support_search *search, dvec3 point)
{
    if (!search->shape->orbit)
        return dvec3_dot(point, search->direction);
    return sqrt(point.x * point.x + point.z * point.z) * search->level + point.y * search->direction.y;
}

static void try_point(support_search *search, dvec3 point)
{
    double reach = reach_of(search, point);
    if (reach > search->reach) {
        search->reach = reach;
        search->point = point;
    }
}

static void try_box(support_search *search, bounds box)
{
    for (int corner = 0; corner < 8; corner++)
        try_point(search, dvec3_sub(dvec3_widen(bounds_corner(box, corner)), search->shape->centre));
}

/* By the indices, since a mesh may hold vertices that no triangle uses. */
static void try_instance(support_search *search, const instance *placed)
{
    support_search boxed = *search;
    try_box(&boxed, placed->box);
    if (boxed.reach <= search->reach)
        return;
    dvec3 axes[3], origin = dvec3_sub(dvec3_widen(glms_vec3(placed->transform.col[3])), search->shape->centre);
    for (int i = 0; i < 3; i++)
        axes[i] = dvec3_widen(glms_vec3(placed->transform.col[i]));
    const mesh *shape = &search->shape->world->meshes[placed->mesh];
    for (size_t i = 0; i < 3 * shape->triangle_count; i++)
        try_point(search,
                  dvec3_add(origin, dvec3_apply(axes, dvec3_widen(shape->vertices[shape->indices[i]].position))));
}

/* A hidden object counts as its box, and an object's catchers only when it has nothing else. */
static void try_object(support_search *search, const scene_object *object)
{
    const scene *world = search->shape->world;
    if (!object->instance_count)
        try_box(search, (bounds){scene_point(world, object->whole.min.raw), scene_point(world, object->whole.max.raw)});
    unsigned left_out = INSTANCE_ALPHA_ZERO | (extent_is_empty(&object->subject) ? 0 : INSTANCE_CATCHER);
    for (size_t i = object->first_instance; i < object->first_instance + object->instance_count; i++)
        if (!(world->instances[i].flags & left_out))
            try_instance(search, &world->instances[i]);
}

/* The centre, if nothing is framed. */
static dvec3 support_point(const outline *shape, dvec3 direction)
{
    support_search search = {shape, direction, hypot(direction.x, direction.z), .reach = -INFINITY};
    for (size_t i = 0; i < shape->world->object_count; i++)
        if (!extent_is_empty(&shape->framed[i]))
            try_object(&search, &shape->world->objects[i]);
    if (!shape->orbit || search.level == 0)
        return search.point;
    double scale = hypot(search.point.x, search.point.z) / search.level;
    return (dvec3){{direction.x * scale, search.point.y, direction.z * scale}};
}

/* Where two opposite sides of a view touch the outline: along one axis of the picture, and in depth. */
typedef struct {
    double low, high, low_depth, high_depth;
} contacts;

/* The sides lean outward by `slope` for each unit of depth. */
static contacts touch(const outline *shape, dvec3 axis, double slope)
{
    dvec3 lean = dvec3_scale(shape->forward, -slope);
    dvec3 low = support_point(shape, dvec3_sub(lean, axis)), high = support_point(shape, dvec3_add(lean, axis));
    return (contacts){dvec3_dot(low, axis), dvec3_dot(high, axis), dvec3_dot(low, shape->forward),
                      dvec3_dot(high, shape->forward)};
}

/* Half the width, at the centre's depth, of the view that has those sides. */
static double half_span(contacts at, double slope, bool keep_centre)
{
    double high = at.high - slope * at.high_depth, low = -at.low - slope * at.low_depth;
    return keep_centre ? fmax(high, low) : (high + low) / 2;
}

/* How far along `axis` a camera at this distance sees as much of the outline to either side. That is where the widest
 * pair of points looks symmetric, and Dinkelbach's iteration for the greatest ratio finds the pair. */
static double centring_shift(const outline *shape, dvec3 axis, contacts at, double distance)
{
    double slope = -1, shift = 0;
    for (int step = 0; step < MAX_CENTRING_STEPS; step++) {
        double wider = (at.high - at.low) / (at.high_depth + at.low_depth + 2 * distance);
        if (wider <= slope * (1 + 1e-6))
            break;
        slope = wider;
        shift = at.high - slope * (at.high_depth + distance);
        at = touch(shape, axis, slope);
    }
    return shift;
}

void outline_frame(const camera_spec *spec, const scene *world, const extent *framed, dvec3 centre, camera *eye)
{
    const outline shape = {world, framed, dvec3_sub(centre, dvec3_load(world->origin)), dvec3_widen(eye->forward),
                           spec->frame_orbit};
    const dvec3 axes[2] = {dvec3_widen(eye->right), dvec3_widen(eye->up)};
    const double halves[2] = {camera_centred_half_size(eye).x, camera_centred_half_size(eye).y};
    contacts at[2];
    double zoom = 0; /* the distance of a perspective camera, or the factor on an orthographic one's size */
    for (int i = 0; i < 2; i++) {
        double filled = halves[i] / (1 + spec->margin), slope = eye->orthographic ? 0 : filled;
        at[i] = touch(&shape, axes[i], slope);
        zoom = fmax(zoom, half_span(at[i], slope, spec->target.given) / filled);
    }
    double distance = dvec3_dot(dvec3_sub(shape.centre, dvec3_widen(eye->position)), shape.forward);
    if (zoom <= 1e-9 * (eye->orthographic ? distance / halves[1] : distance))
        return;
    if (eye->orthographic) {
        eye->half_width = (float)(halves[0] * zoom);
        eye->half_height = (float)(halves[1] * zoom);
    } else {
        /* A spike that points at a wide lens would otherwise touch it. */
        double nearest = -dvec3_dot(support_point(&shape, dvec3_scale(shape.forward, -1)), shape.forward);
        distance = fmax(zoom, 1.01 * nearest);
    }
    dvec3 position = dvec3_sub(shape.centre, dvec3_scale(shape.forward, distance));
    for (int i = 0; i < 2 && !spec->target.given; i++) {
        double shift =
            eye->orthographic ? (at[i].low + at[i].high) / 2 : centring_shift(&shape, axes[i], at[i], distance);
        position = dvec3_add(position, dvec3_scale(axes[i], shift));
    }
    eye->position = dvec3_narrow(position);
    eye->focus_distance = (float)distance;
}
