#include "pipeline/stats.h"

#include <cJSON.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "glisk/renderer.h"
#include "pipeline/annotations.h"
#include "techniques/output/output.h"

static double rounded_share(double share)
{
    return round(fmax(share, 0) * 1e5) / 1e5;
}

static void add_sources(cJSON *facts, const picture *shaded)
{
    cJSON *sources = cJSON_AddObjectToObject(facts, "reflection_sources");
    const double *shares = shaded->shares;
    cJSON_AddNumberToObject(sources, "planar", rounded_share(shares[0]));
    cJSON_AddNumberToObject(sources, "ssr", rounded_share(shares[1]));
    cJSON_AddNumberToObject(sources, "rays", rounded_share(shares[3]));
    cJSON_AddNumberToObject(sources, "probes", rounded_share(shares[2]));
    cJSON_AddNumberToObject(sources, "global", rounded_share(1 - shares[0] - shares[1] - shares[2] - shares[3]));
}

/* cJSON writes a noise that is unknown as null. */
static void add_reference(cJSON *facts, const picture *traced)
{
    cJSON *reference = cJSON_AddObjectToObject(facts, "reference");
    cJSON_AddNumberToObject(reference, "samples", traced->traced_samples);
    cJSON_AddNumberToObject(reference, "noise", round(traced->noise * 1e6) / 1e6);
}

static void add_numbers(cJSON *object, const char *name, const double *values, int count)
{
    cJSON *array = cJSON_CreateDoubleArray(values, count);
    if (!cJSON_AddItemToObject(object, name, array))
        cJSON_Delete(array);
}

static void add_lens(cJSON *described, const camera *eye, const glisk_request *request)
{
    if (eye->orthographic) {
        cJSON_AddNumberToObject(described, "orthographic_height", 2.0 * eye->half_height);
    } else if (!eye->panorama) {
        intrinsics_spec lens = camera_intrinsics(eye, request);
        cJSON *intrinsics = cJSON_AddObjectToObject(described, "intrinsics");
        cJSON_AddNumberToObject(intrinsics, "fx", lens.fx);
        cJSON_AddNumberToObject(intrinsics, "fy", lens.fy);
        cJSON_AddNumberToObject(intrinsics, "cx", lens.cx);
        cJSON_AddNumberToObject(intrinsics, "cy", lens.cy);
    }
}

static void add_camera(cJSON *facts, const camera *eye, const scene *world, const glisk_request *request)
{
    double view[16], projection[16], pose[16];
    camera_pose(eye, world, request->camera.axes, pose);
    camera_matrices(eye, world, view, projection);
    cJSON *described = cJSON_AddObjectToObject(facts, "camera");
    cJSON_AddNumberToObject(described, "width", request->output.width);
    cJSON_AddNumberToObject(described, "height", request->output.height);
    add_numbers(described, "matrix", pose, 16);
    cJSON_AddStringToObject(described, "axes", request->camera.axes == AXES_OPENCV ? "opencv" : "opengl");
    add_lens(described, eye, request);
    add_numbers(described, "view", view, 16);
    add_numbers(described, "projection", projection, 16);
    cJSON_AddNumberToObject(described, "near", eye->near);
    cJSON_AddNumberToObject(described, "far", eye->far);
}

static void add_ranges(cJSON *facts, const camera *eye, const scene *world, double motion, double depth_unit)
{
    double low[3] = {0}, high[3] = {0};
    for (int i = 0; i < 3 && !bounds_is_empty(world->box); i++) {
        low[i] = world->origin[i] + world->box.min.raw[i];
        high[i] = world->origin[i] + world->box.max.raw[i];
    }
    cJSON *ranges = cJSON_AddObjectToObject(facts, "ranges");
    const double clipped[] = {eye->near, eye->far}, stepped[] = {0, UINT16_MAX * depth_unit};
    add_numbers(ranges, "depth", depth_unit > 0 ? stepped : clipped, 2);
    if (motion > 0)
        add_numbers(ranges, "motion", (const double[]){-motion, motion}, 2);
    cJSON *position = cJSON_AddObjectToObject(ranges, "position");
    add_numbers(position, "min", low, 3);
    add_numbers(position, "max", high, 3);
}

__attribute__((format(printf, 2, 3))) static void warn(cJSON *warnings, const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    if (vasprintf(&text, format, values) > 0) {
        cJSON_AddItemToArray(warnings, cJSON_CreateString(text));
        free(text);
    }
    va_end(values);
}

static bool add_warnings(cJSON *facts, const glisk_request *request, const scene *world)
{
    cJSON *warnings = cJSON_AddArrayToObject(facts, "warnings");
    if (!warnings)
        return false;
    for (size_t i = 0; i < world->warning_count; i++)
        warn(warnings, "%s", world->warnings[i]);
    uint32_t told = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        if (placed->flags & INSTANCE_PLANAR && !placed->mirror && placed->object_id != told) {
            told = placed->object_id;
            warn(warnings, "`planar_reflection` is ignored on \"%s\", where it shows no large flat side",
                 request->objects[told - 1].name);
        }
    }
    return true;
}

char *stats_describe(const job *j, bool shaded)
{
    cJSON *facts = cJSON_CreateObject();
    cJSON_AddStringToObject(facts, "version", GLISK_VERSION);
    cJSON_AddStringToObject(facts, "device", j->gpu->device.name);
    if (shaded) {
        add_sources(facts, &j->picture);
        cJSON_AddNumberToObject(facts, "exposure", j->exposure);
    }
    if (j->picture.traced_samples > 0)
        add_reference(facts, &j->picture);
    add_camera(facts, &j->view.camera, &j->world, j->request);
    add_ranges(facts, &j->view.camera, &j->world, j->motion_range, j->request->output.depth_unit.value);
    annotations_describe(&(labelled_view){j->gpu, j->request, &j->world, &j->ids, &j->segmentation}, facts);
    bool whole = gpu_ok(j->gpu) && cJSON_AddRawToObject(facts, "files", j->world.files) &&
                 add_warnings(facts, j->request, &j->world);
    char *text = whole ? cJSON_PrintUnformatted(facts) : NULL;
    cJSON_Delete(facts);
    if (!text)
        glisk_error_set(&j->gpu->error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    return text;
}
