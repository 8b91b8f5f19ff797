#include "scene/camera.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/outline.h"

/* What the camera looks at: a sphere in world space. */
typedef struct {
    dvec3 centre;
    double radius;
} subject;

/* An object goes before a screen of the same name. */
static bool find_named(const glisk_request *request, const char *name, size_t *index)
{
    const object_spec *object = collection_item(name, request->objects, request->object_count, sizeof *object);
    if (object) {
        *index = (size_t)(object - request->objects);
        return true;
    }
    for (size_t i = 0; i < request->screen_count; i++) {
        *index = request->object_count + i;
        if (strcmp(name, request->screens[i].name) == 0)
            return true;
    }
    return false;
}

/* The objects that `frame` names, or else all that shows and is no catcher, or else the catchers. */
static bool choose_framed(const glisk_request *request, const scene *world, extent *framed, glisk_error *error)
{
    const name_list *frame = &request->camera.frame;
    bool any_subject = false;
    for (size_t i = 0; i < world->object_count; i++)
        any_subject |= !extent_is_empty(&world->objects[i].subject);
    for (size_t i = 0; i < world->object_count; i++) {
        const scene_object *object = &world->objects[i];
        framed[i] = any_subject ? object->subject : object->whole;
        if (frame->count || !object->instance_count)
            framed[i] = extent_empty();
    }
    for (size_t i = 0; i < frame->count; i++) {
        size_t index;
        if (!find_named(request, frame->values[i], &index)) {
            char pointer[48];
            (void)snprintf(pointer, sizeof pointer, "/scene/camera/frame/%zu", i);
            return glisk_error_set(error, GLISK_ERROR_INVALID, pointer, "there is no object named \"%s\"",
                                   frame->values[i]);
        }
        framed[index] = world->objects[index].whole;
    }
    return true;
}

static bool find_subject(const glisk_request *request, const scene *world, subject *out, glisk_error *error)
{
    const camera_spec *spec = &request->camera;
    extent *framed = calloc(world->object_count + 1, sizeof *framed), all = extent_empty();
    if (!framed)
        return glisk_error_set(error, GLISK_ERROR_MEMORY, "/scene/camera", "there is not enough memory for the camera");
    bool ok = choose_framed(request, world, framed, error);
    for (size_t i = 0; i < world->object_count; i++)
        extent_add_box(&all, framed[i].min, framed[i].max);
    *out = (subject){.centre = spec->target.given ? dvec3_load(spec->target.value) : all.centre};
    for (size_t i = 0; i < world->object_count; i++)
        out->radius = fmax(out->radius, extent_reach(&framed[i], out->centre));
    out->radius = out->radius > 0 ? out->radius : 1;
    free(framed);
    return ok;
}

/* Pixel centres lie at whole numbers, so the middle of the picture is at (size - 1) / 2. */
static void set_intrinsics(const intrinsics_spec *lens, const output_spec *output, camera *eye)
{
    eye->half_width = (float)(output->width / (2 * lens->fx));
    eye->half_height = (float)(output->height / (2 * lens->fy));
    eye->shift.x = (float)(((output->width - 1) / 2.0 - lens->cx) / lens->fx);
    eye->shift.y = (float)((lens->cy - (output->height - 1) / 2.0) / lens->fy);
}

intrinsics_spec camera_intrinsics(const camera *eye, const glisk_request *request)
{
    if (request->camera.intrinsics_given)
        return request->camera.intrinsics;
    double width = request->output.width, height = request->output.height, focal = height / (2 * eye->half_height);
    return (intrinsics_spec){focal, focal, (width - 1) / 2 - focal * eye->shift.x,
                             (height - 1) / 2 + focal * eye->shift.y};
}

/* With the axis at or beyond an edge no such part exists, and a small one stands in. */
vec2s camera_centred_half_size(const camera *eye)
{
    return (vec2s){{fmaxf(eye->half_width - fabsf(eye->shift.x), 0.1F * eye->half_width),
                    fmaxf(eye->half_height - fabsf(eye->shift.y), 0.1F * eye->half_height)}};
}

float camera_corner_radius(const camera *eye)
{
    return hypotf(eye->half_width + fabsf(eye->shift.x), eye->half_height + fabsf(eye->shift.y));
}

/* `size` is an orthographic view's height, or else the field of view. Intrinsics take the place of both. */
static void set_lens(const glisk_request *request, bool orthographic, double size, camera *eye)
{
    if (request->camera.intrinsics_given) {
        set_intrinsics(&request->camera.intrinsics, &request->output, eye);
        return;
    }
    eye->orthographic = orthographic;
    double half_height = orthographic ? size / 2 : tan(size * M_PI / 360);
    eye->half_height = (float)half_height;
    eye->half_width = (float)(half_height * request->output.width / request->output.height);
}

/* When `up` lies along the view, a vertical view is turned as if it had tilted there from `azimuth`. */
static void set_axes(camera *eye, dvec3 forward, dvec3 up, double azimuth)
{
    dvec3 right = dvec3_cross(forward, dvec3_unit(up));
    if (dvec3_length(right) < 1e-9)
        right = dvec3_cross(forward, (dvec3){{0, 1, 0}});
    if (dvec3_length(right) < 1e-9)
        right = dvec3_from_angles(azimuth + 90, 0);
    right = dvec3_unit(right);
    eye->forward = dvec3_narrow(forward);
    eye->right = dvec3_narrow(right);
    eye->up = dvec3_narrow(dvec3_cross(right, forward));
}

/* The distance at which the sphere and its margin touch the picture's nearer edges. An orthographic picture has the
 * height that was asked for at any distance, so that camera stands back far enough to cut nothing off. */
static double framing_distance(const camera *eye, const scene *world, subject seen, double margin)
{
    if (eye->orthographic) {
        dvec3 offset =
            dvec3_sub(dvec3_widen(scene_point(world, seen.centre.raw)), dvec3_widen(bounds_centre(world->box)));
        return seen.radius + dvec3_length(offset) + bounds_radius(world->box);
    }
    vec2s room = camera_centred_half_size(eye);
    return seen.radius * (1 + margin) / sin(atan((double)fminf(room.x, room.y)));
}

static bool frame_by_outline(const glisk_request *request, const scene *world, subject seen, camera *eye,
                             glisk_error *error)
{
    extent *framed = calloc(world->object_count + 1, sizeof *framed);
    if (!framed)
        return glisk_error_set(error, GLISK_ERROR_MEMORY, "/scene/camera", "there is not enough memory for the camera");
    bool ok = choose_framed(request, world, framed, error);
    if (ok)
        outline_frame(&request->camera, world, framed, seen.centre, eye);
    free(framed);
    return ok;
}

typedef struct {
    double near, far;
} depth_range;

/* The depths between which the camera can see any of a box. */
static depth_range box_depths(const camera *eye, bounds box)
{
    depth_range range = {0};
    dvec3 gap;
    for (int i = 0; i < 3; i++) {
        double low = (double)box.min.raw[i] - eye->position.raw[i],
               high = (double)box.max.raw[i] - eye->position.raw[i];
        double direction = eye->forward.raw[i];
        range.near += direction * (direction > 0 ? low : high);
        range.far += direction * (direction > 0 ? high : low);
        gap.raw[i] = low > 0 ? low : fmin(high, 0);
    }
    if (!eye->orthographic) {
        /* A floor runs on behind the camera, but what is in the picture is no nearer than along its corner rays. */
        double corner_ray =
            dvec3_length((dvec3){{eye->half_width + fabsf(eye->shift.x), eye->half_height + fabsf(eye->shift.y), 1}});
        range.near = fmax(range.near, dvec3_length(gap) / corner_ray);
    }
    return range;
}

static void fit_depths(camera *eye, const scene *world)
{
    double near = INFINITY, far = 0;
    for (size_t i = 0; i < world->instance_count; i++) {
        depth_range range = box_depths(eye, world->instances[i].box);
        if (range.far <= 0)
            continue;
        /* From inside a box a surface may be at any distance, so go by the box's own size. */
        bool inside = !eye->orthographic && range.near <= 0;
        near = fmin(near, inside ? 1e-6 * range.far : range.near);
        far = fmax(far, range.far);
    }
    if (far == 0) {
        far = bounds_radius(world->box) > 0 ? bounds_radius(world->box) : 1;
        near = far / 100;
    }
    eye->far = (float)(1.01 * far);
    eye->near = (float)(eye->orthographic ? fmax(near - 0.01 * far, 0) : fmax(0.99 * near, 1e-12 * far));
}

static bool place_named(const glisk_request *request, const scene *world, camera *out, glisk_error *error)
{
    const locator *place = model_camera_find(request, world, error);
    if (!place)
        return false;
    const model_camera *lens = locator_camera(world, place);
    double height = lens->height * world->objects[place->object].fit;
    set_lens(request, lens->orthographic, lens->orthographic ? height : lens->fov, out);
    out->position = scene_point(world, place->position.raw);
    set_axes(out, place->forward, place->up, 0);
    fit_depths(out, world);
    return true;
}

/* OpenCV's Y and Z axes are the opposites of OpenGL's. */
static double axes_sign(axes_kind axes)
{
    return axes == AXES_OPENCV ? -1 : 1;
}

bool camera_place(const glisk_request *request, const scene *world, camera *out, glisk_error *error)
{
    const camera_spec *spec = &request->camera;
    subject seen = {0};
    *out = (camera){0};
    if (spec->name)
        return place_named(request, world, out, error);
    if (!find_subject(request, world, &seen, error))
        return false;
    bool orthographic = spec->orthographic_height.given;
    set_lens(request, orthographic, orthographic ? spec->orthographic_height.value : spec->fov, out);
    dvec3 position, forward, up = dvec3_load(spec->up);
    if (spec->matrix.given) {
        position = dvec3_load(spec->matrix.value + 12);
        forward = dvec3_unit(dvec3_scale(dvec3_load(spec->matrix.value + 8), -axes_sign(spec->axes)));
        up = dvec3_scale(dvec3_load(spec->matrix.value + 4), axes_sign(spec->axes));
    } else if (spec->position.given) {
        position = dvec3_load(spec->position.value);
        forward = dvec3_unit(dvec3_sub(seen.centre, position));
    } else {
        forward = dvec3_scale(dvec3_from_angles(spec->azimuth, spec->elevation), -1);
        position = dvec3_sub(seen.centre, dvec3_scale(forward, framing_distance(out, world, seen, spec->margin)));
    }
    if (dvec3_length(forward) == 0) {
        if (spec->target.given)
            return glisk_error_set(error, GLISK_ERROR_INVALID, "/scene/camera/target",
                                   "the camera's target is the same point as its position");
        forward.z = -1;
    }
    out->position = scene_point(world, position.raw);
    out->focus_distance = (float)dvec3_dot(dvec3_sub(seen.centre, position), forward);
    set_axes(out, forward, up, spec->position.given ? 0 : spec->azimuth);
    if (spec->frame_by == FRAME_BY_OUTLINE && !spec->position.given && !spec->matrix.given &&
        !frame_by_outline(request, world, seen, out, error))
        return false;
    fit_depths(out, world);
    return true;
}

void camera_pose(const camera *eye, const scene *world, axes_kind axes, double pose[16])
{
    dvec3 columns[4] = {dvec3_widen(eye->right), dvec3_scale(dvec3_widen(eye->up), axes_sign(axes)),
                        dvec3_scale(dvec3_widen(eye->forward), -axes_sign(axes)),
                        dvec3_add(dvec3_widen(eye->position), dvec3_load(world->origin))};
    for (int i = 0; i < 16; i++)
        pose[i] = i % 4 == 3 ? i == 15 : columns[i / 4].raw[i % 4] + 0.0; /* not -0 */
}

void camera_matrices(const camera *eye, const scene *world, double view[16], double projection[16])
{
    dvec3 position = dvec3_add(dvec3_widen(eye->position), dvec3_load(world->origin));
    dvec3 rows[3] = {dvec3_widen(eye->right), dvec3_widen(eye->up), dvec3_scale(dvec3_widen(eye->forward), -1)};
    memset(view, 0, 16 * sizeof *view);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            view[4 * column + row] = rows[row].raw[column];
        view[12 + row] = -dvec3_dot(rows[row], position);
    }
    view[15] = 1;

    double near = eye->near, far = eye->far;
    bool flat = eye->orthographic;
    const double columns[4][4] = {{1.0 / eye->half_width, 0, 0, 0},
                                  {0, 1.0 / eye->half_height, 0, 0},
                                  {eye->shift.x / eye->half_width, eye->shift.y / eye->half_height,
                                   (flat ? 2 : far + near) / (near - far), flat ? 0 : -1},
                                  {0, 0, (flat ? far + near : 2 * far * near) / (near - far), flat}};
    memcpy(projection, columns, sizeof columns);
}
