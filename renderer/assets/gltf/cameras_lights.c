/* What nodes carry besides meshes: cameras and lights. */
#include <math.h>

#include "assets/gltf/fields.h"
#include "assets/gltf/parts.h"

static double degrees(double radians)
{
    return radians * 180 / M_PI;
}

/* The aspect ratio and the clip planes are not read: they come from the picture and the scene. */
static model_camera read_camera(gltf_reader *reader, const json_place *place)
{
    static const char *const types[] = {"perspective", "orthographic", NULL};
    int type = gltf_word(reader, place, "type", types);
    json_place lens = gltf_object(reader, place, types[type]);
    model_camera camera = {.name = gltf_name(reader, place), .orthographic = type == 1};
    if (camera.orthographic)
        camera.height = 2 * fabs(gltf_number(reader, &lens, "ymag", 0));
    else
        camera.fov = degrees(gltf_number(reader, &lens, "yfov", 0));
    /* Such a camera must not keep the model from being seen through another. */
    if (camera.orthographic ? camera.height == 0 : camera.fov <= 0 || camera.fov >= 180) {
        gltf_warn(reader, "camera %zu has no usable field of view, and gets one of 45 degrees", place->index);
        return (model_camera){.name = camera.name, .fov = 45};
    }
    return camera;
}

void gltf_read_cameras(gltf_reader *reader)
{
    model *out = reader->out;
    gltf_list list;
    gltf_list_of(reader, &reader->root, "cameras", &list);
    out->camera_count = list.count;
    out->cameras = gltf_keep(reader, &list.place, list.count, sizeof *out->cameras);
    for (size_t i = 0; !reader->failed && i < list.count; i++)
        out->cameras[i] = read_camera(reader, &list.items[i]);
}

static model_light read_light(gltf_reader *reader, const json_place *place)
{
    static const char *const types[] = {"point", "spot", "directional", NULL};
    static const light_kind kinds[] = {LIGHT_POINT, LIGHT_SPOT, LIGHT_DIRECTIONAL};
    model_light light = {.name = gltf_name(reader, place), .color = {1, 1, 1}};
    gltf_require(reader, place, "type");
    light.type = kinds[gltf_word(reader, place, "type", types)];
    gltf_numbers(reader, place, "color", light.color, 3);
    for (int i = 0; i < 3; i++)
        light.color[i] = fmax(light.color[i], 0);
    light.intensity = fmax(gltf_number(reader, place, "intensity", 1), 0);
    light.range = light.type == LIGHT_DIRECTIONAL ? 0 : fmax(gltf_number(reader, place, "range", 0), 0);

    json_place spot = gltf_object(reader, place, "spot");
    light.outer_angle = fmin(fmax(degrees(gltf_number(reader, &spot, "outerConeAngle", M_PI / 4)), 0.01), 90);
    light.inner_angle = fmin(fmax(degrees(gltf_number(reader, &spot, "innerConeAngle", 0)), 0), light.outer_angle);
    return light;
}

void gltf_read_lights(gltf_reader *reader)
{
    model *out = reader->out;
    json_place extensions = gltf_object(reader, &reader->root, "extensions");
    json_place punctual = gltf_object(reader, &extensions, "KHR_lights_punctual");
    gltf_list list;
    gltf_list_of(reader, &punctual, "lights", &list);
    out->light_count = list.count;
    out->lights = gltf_keep(reader, &list.place, list.count, sizeof *out->lights);
    for (size_t i = 0; !reader->failed && i < list.count; i++)
        out->lights[i] = read_light(reader, &list.items[i]);
}
