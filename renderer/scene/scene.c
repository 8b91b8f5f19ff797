#include "scene/scene.h"

#include <inttypes.h>
#include <stdlib.h>

#include "scene/instances.h"
#include "scene/mesh.h"
#include "scene/probe_volumes.h"

/* Squares of distances must fit a float. */
static const float MAX_REACH = 1e18f;

vec3s scene_point(const scene *world, const double point[3])
{
    return dvec3_narrow(dvec3_sub(dvec3_load(point), dvec3_load(world->origin)));
}

static bool check_triangles(const glisk_request *request, const glisk_limits *limits, glisk_error *error)
{
    uint64_t triangles = 0;
    for (size_t i = 0; i < request->object_count; i++)
        triangles += request->objects[i].visible ? mesh_triangle_count(&request->objects[i]) : 0;
    if (triangles <= limits->triangles)
        return true;
    return glisk_error_set(error, GLISK_ERROR_TOO_LARGE, "/scene/objects",
                           "the objects have %" PRIu64 " triangles, but the limit \"triangles\" is %" PRIu64, triangles,
                           limits->triangles);
}

static bool check_reach(const glisk_request *request, const scene *world, glisk_error *error)
{
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        if (glms_vec3_min(placed->box.min) >= -MAX_REACH && glms_vec3_max(placed->box.max) <= MAX_REACH)
            continue;
        return glisk_error_set(error, GLISK_ERROR_INVALID, "/scene/objects",
                               "the object \"%s\" reaches more than %g metres from the middle of the scene",
                               request->objects[placed->object_id - 1].name, MAX_REACH);
    }
    return true;
}

static material material_of(const material_spec *spec)
{
    material made = material_plain();
    float alpha = spec->alpha_mode == ALPHA_BLEND ? (float)spec->base_color[3] : 1;
    made.base_color = glms_vec4(dvec3_narrow(dvec3_load(spec->base_color)), alpha);
    made.emissive = dvec3_narrow(dvec3_load(spec->emissive));
    made.metallic = (float)spec->metallic;
    made.roughness = (float)spec->roughness;
    made.alpha_mode = spec->alpha_mode;
    return made;
}

/* The request's materials in order, then the default one. */
static bool build_materials(const glisk_request *request, scene *world)
{
    size_t named = request->material_count;
    world->materials = calloc(named + 1, sizeof *world->materials);
    if (!world->materials)
        return false;
    world->material_count = named + 1;
    for (size_t i = 0; i < named; i++)
        world->materials[i] = material_of(&request->materials[i]);
    for (size_t i = 0; i < world->instance_count; i++) {
        if (world->instances[i].material == named)
            world->materials[named] = material_of(request->objects[world->instances[i].object_id - 1].material);
    }
    return true;
}

static light light_of(const light_spec *spec, const scene *world)
{
    return (light){
        .type = spec->type,
        .position = scene_point(world, spec->position),
        .direction = dvec3_narrow(dvec3_unit(dvec3_load(spec->direction))),
        .intensity = dvec3_narrow(dvec3_scale(dvec3_load(spec->color), spec->intensity)),
        .range = spec->range.given ? (float)spec->range.value : 0,
        .cos_inner = (float)cos(spec->inner_angle * M_PI / 180),
        .cos_outer = (float)cos(spec->outer_angle * M_PI / 180),
        .shadows = spec->shadows,
    };
}

static bool build_lights(const glisk_request *request, scene *world)
{
    if (!request->light_count)
        return true;
    world->lights = calloc(request->light_count, sizeof *world->lights);
    if (!world->lights)
        return false;
    world->light_count = request->light_count;
    for (size_t i = 0; i < request->light_count; i++)
        world->lights[i] = light_of(&request->lights[i], world);
    return true;
}

bool scene_build(const glisk_request *request, const glisk_limits *limits, asset_cache *decoded, scene *out,
                 glisk_error *error)
{
    (void)decoded;
    *out = (scene){0};
    if (!check_triangles(request, limits, error))
        return false;
    bool built = instances_build(request, out) && build_materials(request, out) && build_lights(request, out) &&
                 probe_volumes_build(request, out);
    if (built && check_reach(request, out, error))
        return true;
    if (!built)
        glisk_error_set(error, GLISK_ERROR_MEMORY, "/scene", "there is not enough memory for the scene");
    scene_release(out);
    return false;
}

void scene_release(scene *world)
{
    for (size_t i = 0; i < world->mesh_count; i++)
        mesh_release(&world->meshes[i]);
    free(world->meshes);
    free(world->materials);
    free(world->instances);
    free(world->lights);
    free(world->probes);
    *world = (scene){0};
}

facet instance_facet(const scene *world, const instance *placed, size_t triangle)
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
    return (facet){.corner = glms_mat4_mulv3(placed->transform, corner, 1),
                   .normal = dvec3_narrow(dvec3_scale(normal, length > 0 ? outward / length : 0)),
                   .area = (float)(0.5 * length)};
}
