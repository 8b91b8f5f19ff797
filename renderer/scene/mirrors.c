#include "scene/mirrors.h"

/* The share of an object's area that must face one way for it to count as flat. A cube's side has a sixth. */
static const float LEAST_FLAT_SHARE = 0.1F, PARALLEL = 0.99999F;

static vec3s toward_camera(const camera *eye, vec3s point)
{
    return eye->orthographic ? glms_vec3_negate(eye->forward)
                             : glms_vec3_normalize(glms_vec3_sub(eye->position, point));
}

/* The plane of the largest triangle, turned to the camera. A solid offers only its sides that face the camera. */
static bool flat_side(const scene *world, const instance *placed, const camera *eye, vec4s *plane)
{
    const mesh *m = &world->meshes[placed->mesh];
    float best = 0, total = 0, parallel = 0;
    for (size_t i = 0; i < m->triangle_count; i++) {
        scene_triangle f = instance_triangle(world, placed, i);
        float facing = glms_vec3_dot(f.normal, toward_camera(eye, f.corner));
        float score = m->closed && facing < 0 ? 0 : f.area * (1 + 0.01F * fabsf(facing));
        total += f.area;
        if (score > best) {
            vec3s normal = facing < 0 ? glms_vec3_negate(f.normal) : f.normal;
            *plane = glms_vec4(normal, -glms_vec3_dot(normal, f.corner));
            best = score;
        }
    }
    for (size_t i = 0; best > 0 && i < m->triangle_count; i++) {
        scene_triangle f = instance_triangle(world, placed, i);
        parallel += fabsf(glms_vec3_dot(f.normal, glms_vec3(*plane))) > PARALLEL ? f.area : 0;
    }
    return parallel > LEAST_FLAT_SHARE * total;
}

static bool same_plane(const mirror *known, vec4s plane, bounds box)
{
    vec4s centre = glms_vec4(bounds_centre(box), 1);
    float apart = glms_vec4_dot(known->plane, centre) - glms_vec4_dot(plane, centre);
    return glms_vec3_dot(glms_vec3(known->plane), glms_vec3(plane)) > PARALLEL &&
           fabsf(apart) <= 1e-5F * bounds_radius(bounds_union(known->box, box));
}

bool mirrors_find(scene *world, const camera *eye, mirror_list *out, glisk_error *error)
{
    out->count = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        instance *placed = &world->instances[i];
        vec4s plane;
        if (!(placed->flags & INSTANCE_PLANAR) || !flat_side(world, placed, eye, &plane))
            continue;
        int index = 0;
        while (index < out->count && !same_plane(&out->all[index], plane, placed->box))
            index++;
        if (index == MAX_MIRRORS)
            return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
                                   "`planar_reflection` is set in more than %d different planes", MAX_MIRRORS);
        mirror *m = &out->all[index];
        if (index == out->count)
            out->all[out->count++] = (mirror){.plane = plane, .box = placed->box};
        m->box = bounds_union(m->box, placed->box);
        m->roughness = fmaxf(m->roughness, world->materials[placed->material].roughness);
        placed->mirror = index + 1;
    }
    return true;
}
