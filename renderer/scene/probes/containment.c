#include "scene/probes/containment.h"

/* The limit on overlaps keeps a heap of objects in one place from taking quadratic time. */
enum { TEST_CORNERS = 24, MAX_OVERLAPS = 64 };

/* Near the axes, but along no edge or diagonal that a modeller would draw. */
static const dvec3 TEST_DIRECTIONS[] = {{{0.1372, 1, 0.0719}},   {{-0.0913, -1, 0.1531}}, {{1, 0.1187, -0.0643}},
                                        {{-1, -0.0571, 0.1279}}, {{0.0827, -0.1423, 1}},  {{-0.1613, 0.0491, -1}}};

/* One ray settles it for a closed mesh. An open one, such as a model with a crack or a hollow shell, surrounds the
 * points from which every ray leaves through a back face. */
static bool surrounds(const tlas_instance *member, dvec3 point)
{
    size_t directions = member->shape->closed ? 1 : sizeof TEST_DIRECTIONS / sizeof *TEST_DIRECTIONS;
    for (size_t i = 0; i < directions; i++) {
        if (tlas_winding(member, (tlas_ray){point, TEST_DIRECTIONS[i], INFINITY}) <= 0)
            return false;
    }
    return true;
}

/* Lists the members whose boxes hold a point, as a ray of no length. */
static void overlaps_begin(bvh_traversal *walk, const tlas *tree, dvec3 point)
{
    bvh_traversal_begin(walk, &tree->top, point, TEST_DIRECTIONS[0]);
}

static bool overlaps_next(bvh_traversal *walk, const tlas *tree, uint32_t *member)
{
    const bvh_node *leaf = bvh_traversal_next(walk, 0);
    if (leaf)
        *member = tree->top.items[leaf->first];
    return leaf != NULL;
}

static dvec3 middle_of(const tlas_instance *member)
{
    return tlas_to_scene(member, dvec3_widen(bounds_centre(member->shape->box)));
}

/* A box in a member's mesh coordinates, measured in the scene's units. */
static dvec3 sides_of(const tlas_instance *member, bounds box)
{
    dvec3 sides = dvec3_sub(dvec3_widen(box.max), dvec3_widen(box.min));
    for (int i = 0; i < 3; i++)
        sides.raw[i] *= dvec3_length(dvec3_widen(glms_vec3(member->placed->transform.col[i])));
    return sides;
}

/* Not so for a copy of the host, a post that fills a wall's thickness, or a panel let into a slab. */
static bool leaves_room(const tlas_instance *host, const tlas_instance *guest)
{
    bounds taken = bounds_empty();
    for (int i = 0; i < 8; i++) {
        dvec3 corner = tlas_to_scene(guest, dvec3_widen(bounds_corner(guest->shape->box, i)));
        taken = bounds_add_point(taken, dvec3_narrow(tlas_to_mesh(host, corner)));
    }
    dvec3 outer = sides_of(host, host->shape->box), inner = sides_of(host, taken);
    int spare_axes = 0, thin = 0;
    for (int i = 0; i < 3; i++) {
        spare_axes += inner.raw[i] < 0.93 * outer.raw[i];
        thin = outer.raw[i] < outer.raw[thin] ? i : thin;
    }
    int next = (thin + 1) % 3, last = (thin + 2) % 3;
    bool slab = outer.raw[thin] < 0.13 * fmin(outer.raw[next], outer.raw[last]);
    bool panel = inner.raw[thin] < 0.43 * fmax(inner.raw[next], inner.raw[last]);
    return spare_axes >= 2 && !(slab && (panel || inner.raw[thin] > 0.93 * outer.raw[thin]));
}

/* A rug that lies on the host's surface is neither in nor out, so points on all sides of its middle are asked. */
static bool surrounds_clearly(const tlas_instance *host, dvec3 point, double margin)
{
    for (size_t i = 0; i < sizeof TEST_DIRECTIONS / sizeof *TEST_DIRECTIONS; i++) {
        if (!surrounds(host, dvec3_add(point, dvec3_scale(TEST_DIRECTIONS[i], margin))))
            return false;
    }
    return true;
}

/* The guest is shrunk a little, since it may stand on the room's floor. One that sticks out merely overlaps. */
static bool holds(const tlas_instance *host, const tlas_instance *guest)
{
    const double shrunk = 0.97;
    dvec3 middle = middle_of(guest);
    bounds box = guest->placed->box, outer = host->placed->box;
    for (int i = 0; i < 3; i++) {
        double slack = (1 - shrunk) * (box.max.raw[i] - box.min.raw[i]);
        if (box.min.raw[i] + slack < outer.min.raw[i] || box.max.raw[i] - slack > outer.max.raw[i])
            return false;
    }
    if (!leaves_room(host, guest) || !surrounds_clearly(host, middle, 1e-4 * bounds_radius(outer)))
        return false;
    for (size_t i = 0; i < TEST_CORNERS; i++) {
        dvec3 corners[3];
        tlas_triangle(guest, (uint32_t)(i * guest->shape->triangle_count / TEST_CORNERS), corners);
        if (!surrounds(host, dvec3_add(middle, dvec3_scale(dvec3_sub(corners[i % 3], middle), shrunk))))
            return false;
    }
    return true;
}

static void mark_hosts(const tlas *tree, const tlas_instance *guest, bool *rooms)
{
    bvh_traversal walk;
    overlaps_begin(&walk, tree, middle_of(guest));
    uint32_t host;
    for (int i = 0; i < MAX_OVERLAPS && overlaps_next(&walk, tree, &host); i++)
        rooms[host] = rooms[host] || (&tree->members[host] != guest && holds(&tree->members[host], guest));
}

/* Marks the members around a point that have all of `flags`. */
static void mark_around(const tlas *tree, vec3s position, unsigned flags, bool *rooms)
{
    dvec3 point = dvec3_widen(position);
    bvh_traversal walk;
    overlaps_begin(&walk, tree, point);
    for (uint32_t host; overlaps_next(&walk, tree, &host);) {
        const tlas_instance *member = &tree->members[host];
        if (!rooms[host] && (member->placed->flags & flags) == flags)
            rooms[host] = surrounds_clearly(member, point, 1e-4 * bounds_radius(member->placed->box));
    }
}

/* A glowing mesh that spans the whole scene has nothing to light but its own inside. */
static bool glows_inward(const scene *world, const tlas *tree, const tlas_instance *member)
{
    return glms_vec3_max(world->materials[member->placed->material].emissive) > 0 &&
           bounds_radius(member->placed->box) > 0.99F * bounds_radius(tree->top.nodes->box);
}

void containment_find_rooms(const scene *world, const tlas *tree, bool *rooms)
{
    for (size_t i = 0; i < tree->member_count; i++)
        rooms[i] = glows_inward(world, tree, &tree->members[i]);
    for (size_t i = 0; i < world->probe_count; i++)
        mark_around(tree, world->probes[i].position, 0, rooms);
    for (size_t i = 0; i < world->screen_count; i++) {
        const screen *s = &world->screens[i]; /* which may hang flat on a wall */
        vec3s before = glms_vec3_scale(s->axes.col[2], 0.1F * fminf(s->half_size.x, s->half_size.y));
        mark_around(tree, glms_vec3_add(s->centre, before), INSTANCE_CASTS_SHADOW, rooms);
    }
    /* A shell that lets its light out is a bulb. */
    for (size_t i = 0; i < world->light_count; i++) {
        if (world->lights[i].type != LIGHT_DIRECTIONAL)
            mark_around(tree, world->lights[i].position, INSTANCE_CASTS_SHADOW, rooms);
    }
    for (size_t i = 0; i < tree->member_count; i++)
        mark_hosts(tree, &tree->members[i], rooms);
}

bool containment_in_solid(const tlas *tree, const bool *rooms, dvec3 point)
{
    bvh_traversal walk;
    overlaps_begin(&walk, tree, point);
    for (uint32_t member; overlaps_next(&walk, tree, &member);) {
        if (!rooms[member] && surrounds(&tree->members[member], point))
            return true;
    }
    return false;
}
