/* The field table: /scene/camera. */
#include <math.h>

#include "request/field.h"

// clang-format off
#define ROW(member) FIELD(#member, number, intrinsics_spec, member), .reads = READS_VIEW, .unit = "pixels", .required = true
static const field intrinsics_rows[] = {
    {ROW(fx), RANGE(0.01, 1e9), .help = "The focal length, in pixel widths."},
    {ROW(fy), RANGE(0.01, 1e9), .help = "The focal length, in pixel heights."},
    {ROW(cx), RANGE(-1e6, 1e6), .help = "The column of the principal point. The middle of the picture is (width - 1) / 2."},
    {ROW(cy), RANGE(-1e6, 1e6), .help = "Its row, counted from the top."},
    {0},
};
#undef ROW
static const field_group intrinsics_group = {.rows = intrinsics_rows};

#define ROW(member, kind, bit) FIELD(#member, kind, camera_spec, member), .reads = READS_##bit
static const field camera_rows[] = {
    {ROW(name, text, VIEW),
     .help = "A camera in a model, or its node, in place of the other fields. Write `OBJECT/KEY` to say which model."},
    {ROW(position, optional_vector, VIEW), COORDINATE,
     .help = "Where the camera stands. Without it, the camera frames the objects by itself."},
    {ROW(target, optional_vector, VIEW), COORDINATE,
     .help = "The point that it looks at. Without it, the centre of the framed objects."},
    {ROW(up, direction, VIEW), .initial = "[0, 1, 0]", RANGE(-1e9, 1e9),
     .help = "The direction that is up in the picture."},
    {ROW(fov, number, VIEW), .initial = "45", RANGE(0.001, 179), .unit = "degrees",
     .help = "The vertical field of view."},
    {ROW(orthographic_height, optional_number, VIEW), LENGTH,
     .help = "Makes the camera orthographic, with a view this tall, in place of `fov`."},
    {ROW(frame, names, VIEW), .help = "The objects whose bounding sphere fills the view. Without it, all but the catchers."},
    {ROW(azimuth, number, VIEW), .initial = "30", ANGLE,
     .help = "Without `position`: how far round the objects the camera stands, from +Z toward +X."},
    {ROW(elevation, number, VIEW), .initial = "20", RANGE(-90, 90), .unit = "degrees",
     .help = "Without `position`: how far above the horizon it stands."},
    {ROW(margin, number, VIEW), .initial = "0.1", RANGE(0, 100),
     .help = "Without `position`: the room left around the sphere, as a fraction of its radius."},
    {ROW(frame_by, choice, VIEW), .initial = "\"sphere\"", CHOICES("sphere", "outline"),
     .help = "Without `position`: `outline` centres the objects' projected outline in place of their sphere, and fills "
             "1 / (1 + `margin`) of the width or the height."},
    {ROW(frame_orbit, flag, VIEW), .initial = "false",
     .help = "With `outline`: frames so that one framing holds at every `azimuth`, for turntables."},
    {ROW(matrix, matrix, VIEW), RANGE(-1e9, 1e9),
     .help = "The pose, from camera to world, in place of `position`, `target` and `up`. Its scale is ignored."},
    {ROW(axes, choice, VIEW), .initial = "\"opengl\"", CHOICES("opengl", "opencv"),
     .help = "The axes of `matrix`, here and in `stats.camera`. `opengl` looks along -Z with +Y up, and `opencv` along "
             "+Z with +Y down."},
    {FIELD("intrinsics", section, camera_spec, intrinsics), .group = &intrinsics_group,
     .given_offset = offsetof(camera_spec, intrinsics_given),
     .help = "A calibrated pinhole, in place of `fov`. Pixel centres lie at whole numbers, as in OpenCV."},
    {ROW(projection, choice, VIEW), .initial = "\"perspective\"", CHOICES("perspective", "equirectangular"),
     .help = "`equirectangular` is a full panorama, with the target at the centre and the view's right at three "
             "quarters of the width."},
    {ROW(aperture, number, VIEW), .initial = "0", RANGE(0, 1e6), .unit = "m",
     .help = "The diameter of a thin lens, for depth of field. 0 is a pinhole."},
    {ROW(focus_distance, optional_number, VIEW), LENGTH,
     .help = "The depth that is sharp, along the view axis. Without it, the target's."},
    {0},
};
#undef ROW

// clang-format on

static bool check_panorama(request_reader *reader, const json_place *at, const camera_spec *camera)
{
    const char *other = camera->aperture > 0 ? "aperture" : NULL;
    other = camera->intrinsics_given ? "intrinsics" : other;
    other = camera->orthographic_height.given ? "orthographic_height" : other;
    return !other || REFUSE(other, "an equirectangular camera cannot have %s", other);
}

static bool check_camera(request_reader *reader, const json_place *at, void *record)
{
    const camera_spec *camera = record;
    const double *from = camera->position.value, *to = camera->target.value;
    if (camera->position.given && camera->target.given &&
        hypot(hypot(to[0] - from[0], to[1] - from[1]), to[2] - from[2]) < 1e-12)
        return REFUSE("target", "target is the same point as position, so the camera looks in no direction");
    if (camera->matrix.given) {
        double scale[3], rotation[4];
        matrix_split(camera->matrix.value, scale, rotation);
        if (scale[0] < 0)
            return REFUSE("matrix",
                          "the matrix's axes are left-handed; to go between OpenGL's and OpenCV's, set `axes`");
    }
    return EXCLUDES("matrix", "position", "target", "up", "name") &&
           EXCLUDES("intrinsics", "fov", "orthographic_height") &&
           (camera->projection != PROJECTION_EQUIRECTANGULAR || check_panorama(reader, at, camera));
}

const field_group camera_group = {
    camera_rows, .check = check_camera,
    .schema =
        "'dependentSchemas': {"
        "'matrix': {'properties': {'position': false, 'target': false, 'up': false, 'name': false}}, "
        "'intrinsics': {'properties': {'fov': false, 'orthographic_height': false}}, "
        "'projection': {'if': {'properties': {'projection': {'const': 'equirectangular'}}}, "
        "'then': {'properties': {'aperture': {'const': 0}, 'intrinsics': false, 'orthographic_height': false}}}}"};
