#include "scene/scene.h"

#include <stdlib.h>

vec3s scene_point(const scene *world, const double point[3])
{
    return dvec3_narrow(dvec3_sub(dvec3_load(point), dvec3_load(world->origin)));
}

const char *scene_object_name(const glisk_request *request, size_t object_id)
{
    size_t index = object_id - 1;
    return index < request->object_count ? request->objects[index].name
                                         : request->screens[index - request->object_count].name;
}

void scene_release(scene *world)
{
    for (size_t i = 0; i < world->mesh_count; i++)
        mesh_release(&world->meshes[i]);
    arena_free(&world->memory);
    free(world->warnings);
    free(world->files);
    free(world->locators);
    free(world->images);
    free(world->meshes);
    free(world->materials);
    *world = (scene){0};
}

scene_triangle instance_triangle(const scene *world, const instance *placed, size_t triangle)
{
    const mesh *m = &world->meshes[placed->mesh];
    const uint32_t *at = &m->indices[3 * triangle];
    vec3s corner = m->vertices[at[0]].position;
    dvec3 edges[2];
    for (int i = 0; i < 2; i++) {
        vec3s edge = glms_mat4_mulv3(placed->transform, glms_vec3_sub(m->vertices[at[i + 1]].position, corner), 0);
        edges[i] = dvec3_widen(edge);
    }
    dvec3 normal = dvec3_cross(edges[0], edges[1]);
    double length = sqrt(dvec3_dot(normal, normal)), outward = placed->flags & INSTANCE_FLIPPED ? -1 : 1;
    return (scene_triangle){.corner = glms_mat4_mulv3(placed->transform, corner, 1),
                            .normal = dvec3_narrow(dvec3_scale(normal, length > 0 ? outward / length : 0)),
                            .area = (float)(0.5 * length)};
}
