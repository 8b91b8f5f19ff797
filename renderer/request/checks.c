#include "request/checks.h"

#include <math.h>

/* Fails at the member `key` of the object `at`. */
#define REFUSE(key, ...)                                                                                               \
    json_fail(reader->error, GLISK_ERROR_INVALID, (json_place[]){json_member(at, key)}, __VA_ARGS__)

static bool check_light_totals(request_reader *reader, const json_place *at, const glisk_request *request)
{
    size_t shadowed = 0, points = 0;
    for (size_t i = 0; i < request->light_count; i++) {
        shadowed += request->lights[i].shadows;
        points += request->lights[i].positions.count / 3;
    }
    json_place lights = json_member(at, "lights");
    return read_within_limit(reader, &lights, "points", (double)points, "positions in lights of type points") &&
           read_within_limit(reader, &lights, "shadowed_lights", (double)shadowed,
                             "lights with shadows (set `shadows` to false on some, or use the type points)");
}

bool check_scene(request_reader *reader, const json_place *at, void *record)
{
    const glisk_request *request = record;
    json_place camera = json_member(at, "camera"), frame = json_member(&camera, "frame");
    for (json_place name = json_first(&frame); name.value; json_next(&name))
        if (!collection_find(reader, &name, "object", request->objects, request->object_count, sizeof(object_spec)))
            return false;
    return check_light_totals(reader, at, request);
}

bool check_camera(request_reader *reader, const json_place *at, void *record)
{
    const camera_spec *camera = record;
    const double *from = camera->position.value, *to = camera->target.value;
    if (camera->position.given && camera->target.given &&
        hypot(hypot(to[0] - from[0], to[1] - from[1]), to[2] - from[2]) < 1e-12)
        return REFUSE("target", "target is the same point as position, so the camera looks in no direction");
    return true;
}

static bool check_indices(request_reader *reader, const json_place *at, const index_list *indices, size_t vertices)
{
    if (indices->count % 3)
        return REFUSE("indices", "indices needs 3 numbers for each triangle, but has %zu", indices->count);
    json_place list = json_member(at, "indices");
    for (size_t i = 0; i < indices->count; i++)
        if (indices->values[i] >= vertices)
            return json_fail(reader->error, GLISK_ERROR_INVALID, &(json_place){.parent = &list, .index = i},
                             "index %u is out of range: the mesh has %zu vertices, counted from 0", indices->values[i],
                             vertices);
    return true;
}

static bool check_mesh(request_reader *reader, const json_place *at, const object_spec *mesh)
{
    size_t vertices = mesh->positions.count / 3;
    if (mesh->positions.count % 3)
        return REFUSE("positions", "positions needs 3 numbers for each vertex, but has %zu", mesh->positions.count);
    if (!mesh->indices.count && vertices % 3)
        return REFUSE("positions", "without indices, positions needs 3 vertices for each triangle, but has %zu",
                      vertices);
    if (mesh->normals.count && mesh->normals.count != vertices * 3)
        return REFUSE("normals", "normals needs 3 numbers for each of the %zu vertices, but has %zu", vertices,
                      mesh->normals.count);
    if (mesh->uvs.count && mesh->uvs.count != vertices * 2)
        return REFUSE("uvs", "uvs needs 2 numbers for each of the %zu vertices, but has %zu", vertices,
                      mesh->uvs.count);
    return check_indices(reader, at, &mesh->indices, vertices);
}

bool check_object(request_reader *reader, const json_place *at, void *record)
{
    object_spec *object = record;
    if (!object->material)
        object->material = &reader->request->default_material;
    return object->shape != SHAPE_MESH || check_mesh(reader, at, object);
}

static bool check_points(request_reader *reader, const json_place *at, light_spec *light)
{
    if (light->positions.count % 3)
        return REFUSE("positions", "positions needs 3 numbers for each light, but has %zu", light->positions.count);
    if (light->colors.count && light->colors.count != light->positions.count)
        return REFUSE("colors", "colors needs 3 numbers for each of the %zu lights, but has %zu",
                      light->positions.count / 3, light->colors.count);
    if (light->shadows && json_member(at, "shadows").value)
        return REFUSE("shadows", "type \"points\" casts no shadows; use lights of type \"point\" for that");
    light->shadows = false;
    return true;
}

bool check_light(request_reader *reader, const json_place *at, void *record)
{
    light_spec *light = record;
    if (light->type == LIGHT_POINTS)
        return check_points(reader, at, light);
    if (light->inner_angle > light->outer_angle)
        return REFUSE("inner_angle", "inner_angle (%g) cannot be above outer_angle (%g)", light->inner_angle,
                      light->outer_angle);
    return true;
}

static bool check_box(request_reader *reader, const json_place *at, const char *min_key, const optional_vec3 *min,
                      const char *max_key, const optional_vec3 *max)
{
    if (min->given != max->given)
        return REFUSE(min->given ? max_key : min_key, "%s and %s must be given together", min_key, max_key);
    for (size_t i = 0; i < 3; i++)
        if (min->value[i] > max->value[i])
            return REFUSE(min_key, "%s is above %s along %c: %.15g and %.15g", min_key, max_key, "XYZ"[i],
                          min -> value[i], max -> value[i]);
    return true;
}

bool check_probe(request_reader *reader, const json_place *at, void *record)
{
    const probe_spec *probe = record;
    bool box = probe->min.given || probe->max.given;
    if (box && probe->radius.given)
        return REFUSE("radius", "a probe has either min and max or a radius, not both");
    if (!box && !probe->radius.given)
        return json_fail(reader->error, GLISK_ERROR_INVALID, at, "a probe needs min and max, or position and radius");
    if (probe->radius.given && !probe->position.given)
        return REFUSE("position", "a probe with a radius needs a position, the centre of its sphere");
    return check_box(reader, at, "min", &probe->min, "max", &probe->max) &&
           check_box(reader, at, "trace_min", &probe->trace_min, "trace_max", &probe->trace_max);
}

bool check_global(request_reader *reader, const json_place *at, void *record)
{
    const global_spec *global = record;
    if (global->color.given && global->map.reference)
        return REFUSE("map", "the environment is either a color or a map, not both");
    return true;
}

/* Runs on the whole request, since a limit may be lower than the default of an absent /output. */
bool check_request(request_reader *reader, const json_place *at, void *record)
{
    enum { REFERENCE_SAMPLES = 64 };
    output_spec *spec = &((glisk_request *)record)->output;
    json_place output = json_member(at, "output"), samples = json_member(&output, "samples");
    if (spec->renderer == RENDERER_REFERENCE && !samples.value)
        spec->samples = reader->limits->samples < REFERENCE_SAMPLES ? (int)reader->limits->samples : REFERENCE_SAMPLES;
    return read_within_limit(reader, &output, "pixels", (double)spec->width * spec->height, "width times height") &&
           read_within_limit(reader, &samples, "samples", spec->samples, "samples");
}
