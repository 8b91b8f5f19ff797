#include "techniques/direct/shadow_views.h"

/* Wider than this, one perspective view spends its texels worse than a cube. */
static const float WIDEST_TANGENT = 1.5F;

typedef struct {
    const scene *world;
    selection casters;
    camera axes; /* at the origin */
    bounds lit;  /* along those axes */
    float angular_radius;
} caster_set;

selection shadow_casters_of(const gpu_scene *s, const light *l, selection casters, uint32_t *room)
{
    float reach = light_reach(l);
    casters.among = room;
    casters.among_count = 0;
    for (size_t i = 0; l->shadows && i < s->world->instance_count; i++) {
        const instance *placed = &s->world->instances[s->instances.draw_order[i]];
        vec3s nearest = glms_vec3_minv(glms_vec3_maxv(l->position, placed->box.min), placed->box.max);
        if (glms_vec3_distance(nearest, l->position) <= reach && selection_has(casters, s->world, placed))
            room[casters.among_count++] = s->instances.draw_order[i];
    }
    return casters;
}

static vec3s along_axes(const camera *c, vec3s p)
{
    return (vec3s){{glms_vec3_dot(p, c->right), glms_vec3_dot(p, c->up), glms_vec3_dot(p, c->forward)}};
}

static caster_set caster_set_of(const scene *world, const light *l, selection casters)
{
    caster_set set = {.world = world,
                      .casters = casters,
                      .axes = {.right = {{1, 0, 0}}, .up = {{0, 1, 0}}, .forward = {{0, 0, 1}}},
                      .lit = {glms_vec3_broadcast(-INFINITY), glms_vec3_broadcast(INFINITY)},
                      .angular_radius = l->angular_radius};
    if (l->type == LIGHT_DIRECTIONAL)
        set.axes = camera_along(glms_vec3_zero(), l->direction);
    if (l->type == LIGHT_BOX) {
        set.axes =
            (camera){.right = l->across, .up = glms_vec3_cross(l->across, l->direction), .forward = l->direction};
        /* The ceiling that a light is set into does not tile it. */
        float clearance = 1e-4F * fminf(fmaxf(l->size.x, l->size.y), l->size.z) + 1e-6F * glms_vec3_norm(l->position);
        vec3s face = along_axes(&set.axes, l->position);
        set.lit = (bounds){glms_vec3_add(face, (vec3s){{-l->size.x / 2, -l->size.y / 2, clearance}}),
                           glms_vec3_add(face, (vec3s){{l->size.x / 2, l->size.y / 2, l->size.z}})};
    }
    return set;
}

/* What is lit of the casters no wider than `size`, as a box along the set's axes. */
static bounds casters_within(const caster_set *set, float size)
{
    bounds all = bounds_empty();
    for (size_t i = 0; i < set->casters.among_count; i++) {
        const instance *placed = &set->world->instances[set->casters.among[i]];
        if (2 * bounds_radius(placed->box) > size)
            continue;
        bounds box = bounds_empty();
        for (int corner = 0; corner < 8; corner++)
            box = bounds_add_point(box, along_axes(&set->axes, bounds_corner(placed->box, corner)));
        box = (bounds){glms_vec3_maxv(box.min, set->lit.min), glms_vec3_minv(box.max, set->lit.max)};
        if (!bounds_is_empty(box))
            all = bounds_union(all, box);
    }
    return all;
}

static camera orthographic_around(const caster_set *set, bounds box, bounds everything)
{
    camera c = set->axes;
    vec3s centre = bounds_centre(box);
    float least = fmaxf(0.01F * bounds_radius(box), 1e-20F), pad = fmaxf(0.01F * bounds_radius(everything), least);
    c.position = glms_vec3_add(glms_vec3_scale(c.right, centre.x), glms_vec3_scale(c.up, centre.y));
    float penumbra = 4 * set->angular_radius * bounds_radius(box);
    c.orthographic = true;
    c.half_width = fmaxf(centre.x - box.min.x, least) + penumbra;
    c.half_height = fmaxf(centre.y - box.min.y, least) + penumbra;
    c.near = fmaxf(everything.min.z - pad, set->lit.min.z);
    c.far = everything.max.z + pad;
    return c;
}

/* Its size is infinite when the light is too close to see the box in one view. */
static camera perspective_around(vec3s position, bounds box, float near)
{
    vec3s offset = glms_vec3_sub(bounds_centre(box), position);
    float distance = glms_vec3_norm(offset), radius = bounds_radius(box);
    if (distance <= radius)
        return (camera){.half_width = INFINITY, .half_height = INFINITY};
    camera c = camera_along(position, glms_vec3_divs(offset, distance));
    c.half_width = c.half_height = fmaxf(radius / sqrtf(distance * distance - radius * radius), 1e-6F);
    c.near = near;
    return c;
}

/* The view or the cube that covers all of a local light's reach. Returns its area. */
static float cover_local_light(const light *l, float near, shadow_views *views)
{
    float tangent = l->type == LIGHT_SPOT && l->cos_outer > 0 ? tanf(acosf(l->cos_outer)) : INFINITY;
    views->cube = tangent > WIDEST_TANGENT;
    if (views->cube)
        return 2 * WIDEST_TANGENT * WIDEST_TANGENT;
    camera *c = &views->cameras[views->fitted++];
    *c = camera_along(l->position, l->direction);
    c->half_width = c->half_height = fmaxf(tangent, 1e-3F);
    c->near = near;
    return c->half_width * c->half_height;
}

shadow_views shadow_views_choose(const scene *world, const light *l, selection casters)
{
    bool parallel = l->type == LIGHT_DIRECTIONAL || l->type == LIGHT_BOX;
    caster_set set = caster_set_of(world, l, casters);
    shadow_views coarse_first = {.distant = l->type == LIGHT_DIRECTIONAL};
    bounds everything = casters_within(&set, INFINITY), box = everything;
    if (bounds_is_empty(everything))
        return coarse_first;

    float near = fmaxf(1e-6F * bounds_radius(bounds_add_point(everything, l->position)), 1e-20F);
    float area = parallel ? INFINITY : cover_local_light(l, near, &coarse_first), size = bounds_radius(everything);
    for (int halving = 0; halving < 24 && !bounds_is_empty(box) && coarse_first.fitted < MAX_FITTED_VIEWS; halving++) {
        camera c = parallel ? orthographic_around(&set, box, everything) : perspective_around(l->position, box, near);
        if (c.half_width * c.half_height < 0.4F * area) {
            coarse_first.cameras[coarse_first.fitted++] = c;
            area = c.half_width * c.half_height;
        }
        box = casters_within(&set, ldexpf(size, -halving));
    }

    shadow_views views = coarse_first;
    for (int i = 0; i < views.fitted; i++)
        views.cameras[i] = coarse_first.cameras[views.fitted - 1 - i];
    for (int face = 0; views.cube && face < 6; face++)
        views.cameras[views.fitted + face] = cube_face_camera(l->position, face, near);
    return views;
}
