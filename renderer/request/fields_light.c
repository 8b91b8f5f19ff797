/* The field table: /scene/lights. */
#include "request/field.h"

// clang-format off
#define ROW(member, kind, bit) FIELD(#member, kind, light_spec, member), .reads = READS_LIGHT_##bit
static const field light_rows[] = {
    {ROW(type, choice, PLACES), .initial = "\"point\"", CHOICES("point", "spot", "directional", "box", "points"),
     .help = "The kind of light. A box is parallel light inside `size`; `points` is many point lights without shadows."},
    {ROW(color, color, COLORS), .initial = "[1, 1, 1]", RANGE(0, 1e6), .help = "Multiplies `intensity`."},
    {ROW(intensity, number, COLORS), .initial = "1", RANGE(0, 1e12),
     .help = "Candela for a point or spot light and for each of `points`, lux for a directional or box light."},
    {ROW(position, vector, PLACES), .initial = "[0, 0, 0]", COORDINATE,
     .only = ONLY(LIGHT_POINT) | ONLY(LIGHT_SPOT) | ONLY(LIGHT_BOX),
     .help = "Where the light is; for a box, the middle of the face that the light starts from."},
    {ROW(direction, direction, PLACES), .initial = "[0, -1, 0]", RANGE(-1e9, 1e9),
     .only = ONLY(LIGHT_SPOT) | ONLY(LIGHT_DIRECTIONAL) | ONLY(LIGHT_BOX), .help = "The way that the light travels."},
    {ROW(size, size, PLACES), .initial = "[1, 1, 10]", LENGTH, .only = ONLY(LIGHT_BOX),
     .help = "Width, height and depth. The depth lies along `direction`. The width is level, and along X when the "
             "light points straight down or up."},
    {ROW(positions, doubles, PLACES), COORDINATE, .only = ONLY(LIGHT_POINTS), .required = true,
     .help = "x, y and z of each light."},
    {ROW(colors, floats, COLORS), RANGE(0, 1e6), .only = ONLY(LIGHT_POINTS),
     .help = "Linear red, green and blue of each light, which multiply `color`. Without it, all are white."},
    {ROW(range, optional_number, PLACES), LENGTH, .only = ONLY(LIGHT_POINT) | ONLY(LIGHT_SPOT) | ONLY(LIGHT_POINTS),
     .help = "The light fades to nothing at this distance, as in KHR_lights_punctual. Without it, it never ends."},
    {ROW(inner_angle, number, PLACES), .initial = "0", RANGE(0, 90), .unit = "degrees", .only = ONLY(LIGHT_SPOT),
     .help = "The angle from the axis at which the cone starts to fade. At most `outer_angle`."},
    {ROW(outer_angle, number, PLACES), .initial = "45", RANGE(0.001, 90), .unit = "degrees", .only = ONLY(LIGHT_SPOT),
     .help = "The angle from the axis at which the cone ends."},
    {ROW(shadows, flag, PLACES), .initial = "true", .help = "Whether objects block it. For `points` it is false, and cannot be true."},
    {0},
};
#undef ROW
// clang-format on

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

static bool check_light(request_reader *reader, const json_place *at, void *record)
{
    light_spec *light = record;
    if (light->type == LIGHT_POINTS)
        return check_points(reader, at, light);
    if (light->inner_angle > light->outer_angle)
        return REFUSE("inner_angle", "inner_angle (%g) cannot be above outer_angle (%g)", light->inner_angle,
                      light->outer_angle);
    return true;
}

const field_group light_group = {light_rows, sizeof(light_spec), .has_variants = true, .check = check_light};
