/* The field table: /scene/screens. */
#include "request/field.h"

// clang-format off
#define ROW(member, kind) FIELD(#member, kind, attenuation_spec, member), .reads = READS_SCREEN_LIGHT
static const field attenuation_rows[] = {
    {ROW(map, asset), .help = "A falloff mask, laid on the ground before the screen. Without it, a built-in one."},
    {ROW(u_start, optional_number), RANGE(0, 1),
     .help = "Where the mask lies under the screen's left edge. Without it, the left end of the mask's sharp line."},
    {ROW(u_end, optional_number), RANGE(0, 1), .help = "The same for its right edge."},
    {ROW(v_start, optional_number), RANGE(0, 1),
     .help = "Where the mask lies under the screen, from the top. Without it, at the sharp line."},
    {ROW(v_end, optional_number), RANGE(0, 1),
     .help = "Where it lies one `width` before the screen. Without it, where the mask ends in black."},
    {0},
};
#undef ROW
static const field_group attenuation_group = {.rows = attenuation_rows};

#define ROW(member, kind, bit) FIELD(#member, kind, screen_spec, member), .reads = READS_SCREEN_##bit
static const field screen_rows[] = {
    {ROW(position, vector, PLACES), .initial = "[0, 1.5, -3]", COORDINATE, .help = "Its centre."},
    {ROW(rotation, rotation, PLACES), .initial = "[0, 0, 0]", ANGLE, .help = "Turns it about its centre."},
    {ROW(width, number, PLACES), .initial = "4.8", LENGTH, .help = "Its length along its X."},
    {ROW(aspect, number, PLACES), .initial = "2.4", RANGE(1e-3, 1e3),
     .help = "Width over height. A source of another shape is letterboxed."},
    {ROW(source, asset, LIGHT), .holds = ASSET_FOOTAGE,
     .help = "An image, or an MP4 or WebM video, whose frame at `scene.time` is shown. Without it, plain white."},
    {ROW(intensity, number, LIGHT), .initial = "1", RADIANCE, .help = "The light of white."},
    {ROW(diffuse_model, choice, LIGHT), .initial = "\"area\"", CHOICES("area", "emitter_uv"),
     .help = "How it lights matte surfaces: as an area light with shadows, or by a blurred copy under a mask."},
    {ROW(emitter_samples, integer, LIGHT), .initial = "64", RANGE(1, 1024),
     .help = "The points of the screen whose weighted mean is a surface's emitter UV."},
    {FIELD("attenuation", section, screen_spec, attenuation), .group = &attenuation_group,
     .help = "The mask of the `emitter_uv` model."},
    {0},
};
// clang-format on

const field_group screen_group = {.rows = screen_rows, .size = sizeof(screen_spec)};
