/* The field table: the top level and /output. */
#include "request/field.h"

const char *const image_names[GLISK_IMAGE_KINDS + 1] = {
    [GLISK_IMAGE_COLOR] = "color",
    [GLISK_IMAGE_ALBEDO] = "albedo",
    [GLISK_IMAGE_NORMAL] = "normal",
    [GLISK_IMAGE_POSITION] = "position",
    [GLISK_IMAGE_DEPTH] = "depth",
    [GLISK_IMAGE_ROUGHNESS_METALLIC] = "roughness_metallic",
    [GLISK_IMAGE_OBJECT_ID] = "object_id",
    [GLISK_IMAGE_REFLECTION] = "reflection",
    [GLISK_IMAGE_REFLECTION_SOURCE] = "reflection_source",
    [GLISK_IMAGE_SCREEN_SPECULAR] = "screen_specular",
    [GLISK_IMAGE_SCREEN_DIFFUSE] = "screen_diffuse",
    [GLISK_IMAGE_EMITTER_UV] = "emitter_uv",
    [GLISK_IMAGE_ATTENUATION_UV] = "attenuation_uv",
    [GLISK_IMAGE_MOTION] = "motion",
};

const char *glisk_image_name(glisk_image_kind kind)
{
    return image_names[kind];
}

// clang-format off
#define ROW(member, kind, bits) FIELD(#member, kind, output_spec, member), .reads = (bits)
static const field output_rows[] = {
    {ROW(width, integer, READS_VIEW), .initial = "1280", RANGE(1, 16384), .unit = "pixels",
     .help = "Width times height is also bounded by the limit `pixels`."},
    {ROW(height, integer, READS_VIEW), .initial = "720", RANGE(1, 16384), .unit = "pixels",
     .help = "The picture's height."},
    {ROW(samples, integer, READS_VIEW), .initial = "6", RANGE(1, 1e6), .limit = "samples",
     .help = "Jittered frames accumulated into the picture; 1 is a single real-time frame. For the `reference` "
             "renderer they are paths a pixel, and the default is 64."},
    {ROW(seed, integer, READS_VIEW), .initial = "0", RANGE(0, UINT32_MAX),
     .help = "Chooses the random numbers. No bake uses it."},
    {.name = "images", .type = &field_images, .initial = "[\"color\"]", .choices = image_names, .reads = READS_DISPLAY,
     .help = "The pictures to return, each at most once."},
    {FIELD("format", formats, output_spec, formats), .initial = "\"png\"", CHOICES("png", "png16", "exr"),
     .reads = READS_DISPLAY,
     .help = "EXR is linear and unclipped. An image that the object leaves out is PNG."},
    {ROW(renderer, choice, READS_VIEW), .initial = "\"raster\"", CHOICES("raster", "reference"),
     .help = "What draws the picture: the rasteriser, or the slow but exact path tracer."},
    {ROW(cache, flag, 0), .initial = "true", .help = "False recomputes every pass, bakes included."},
    {ROW(repeat, integer, 0), .initial = "1", RANGE(1, 1e6), .limit = "repeat",
     .help = "Runs the per-view passes this many times, for timing statistics."},
    {0},
};

static const field_group output_group = {.rows = output_rows};

/* The members of /scene and /shading_environment lie in the request itself, at offset 0. */
static const field request_rows[] = {
    {.name = "$schema", .type = &field_note, .help = "Ignored; it lets an editor find the schema."},
    {.name = "scene", .type = &field_section, .group = &scene_group, .help = "What there is to see."},
    {.name = "shading_environment", .type = &field_section, .group = &shading_group,
     .help = "How it is lit, reflected and shown."},
    {FIELD("output", section, glisk_request, output), .group = &output_group, .help = "The pictures that come back."},
    {0},
};
// clang-format on

/* Runs on the whole request, since a limit may be lower than the default of an absent /output. */
static bool check_request(request_reader *reader, const json_place *at, void *record)
{
    enum { REFERENCE_SAMPLES = 64 };
    output_spec *spec = &((glisk_request *)record)->output;
    json_place output = json_member(at, "output"), samples = json_member(&output, "samples");
    if (spec->renderer == RENDERER_REFERENCE && !samples.value)
        spec->samples = reader->limits->samples < REFERENCE_SAMPLES ? (int)reader->limits->samples : REFERENCE_SAMPLES;
    return read_within_limit(reader, &output, "pixels", (double)spec->width * spec->height, "width times height") &&
           read_within_limit(reader, &samples, "samples", spec->samples, "samples");
}

const field_group request_group = {request_rows, .check = check_request};
