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
    [GLISK_IMAGE_NODE_ID] = "node_id",
    [GLISK_IMAGE_LABEL_ID] = "label_id",
};

const char *glisk_image_name(glisk_image_kind kind)
{
    return image_names[kind];
}

bool glisk_image_holds_ids(glisk_image_kind kind)
{
    return kind == GLISK_IMAGE_OBJECT_ID || kind == GLISK_IMAGE_NODE_ID || kind == GLISK_IMAGE_LABEL_ID;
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
    {FIELD("format", formats, output_spec, formats), .initial = "\"png\"", CHOICES("png", "png16", "exr", "jpeg", "webp"),
     .reads = READS_DISPLAY,
     .help = "EXR is linear and unclipped. An image that the object leaves out is PNG."},
    {ROW(quality, integer, READS_DISPLAY), .initial = "90", RANGE(1, 100), .help = "Of `jpeg` and `webp`."},
    {ROW(depth_unit, optional_number, READS_DISPLAY), LENGTH,
     .help = "What one step of a `png16` depth stands for, such as 0.001. A depth beyond 65535 steps is 0, like the "
             "background. Without it, depth is scaled over `stats.ranges.depth`."},
    {ROW(annotations, flag, READS_DISPLAY), .initial = "false",
     .help = "Adds `stats.annotations`: the box and the mask of each labelled object and node in view."},
    {ROW(object_order, names, READS_DISPLAY),
     .help = "The objects that get the ids 1, 2, 3 and so on, whether the scene has them or not. The others follow, "
             "sorted by name. A sweep adds those of all its points."},
    {ROW(label_order, names, READS_DISPLAY), .help = "The same for labels."},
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

/* The other images hold values to compute with, which a codec made for the eye would change. */
static bool is_for_the_eye(glisk_image_kind kind)
{
    return kind == GLISK_IMAGE_COLOR || kind == GLISK_IMAGE_ALBEDO || kind == GLISK_IMAGE_REFLECTION ||
           kind == GLISK_IMAGE_SCREEN_SPECULAR || kind == GLISK_IMAGE_SCREEN_DIFFUSE;
}

static bool check_format(request_reader *reader, const json_place *at, const glisk_request *request,
                         glisk_image_kind kind)
{
    glisk_format format = request->output.formats[kind];
    if (!is_for_the_eye(kind) && (format == GLISK_FORMAT_JPEG || format == GLISK_FORMAT_WEBP))
        return REFUSE("format",
                      "a lossy format would change the values of %s; give it png, png16 or exr, as in "
                      "{\"color\": \"jpeg\", \"%s\": \"png\"}",
                      image_names[kind], image_names[kind]);
    if (format == GLISK_FORMAT_WEBP &&
        (request->output.width > GLISK_MAX_WEBP_SIDE || request->output.height > GLISK_MAX_WEBP_SIDE))
        return REFUSE("format", "WebP holds at most %d pixels on a side", GLISK_MAX_WEBP_SIDE);
    bool has_alpha = kind == GLISK_IMAGE_SCREEN_SPECULAR ||
                     (kind == GLISK_IMAGE_COLOR && request->background.kind == BACKGROUND_TRANSPARENT);
    if (has_alpha && format == GLISK_FORMAT_JPEG)
        return REFUSE("format", "JPEG has no alpha, so it cannot hold a transparent %s image; use webp or png",
                      image_names[kind]);
    if (kind == GLISK_IMAGE_DEPTH && request->output.depth_unit.given && format != GLISK_FORMAT_PNG16 &&
        format != GLISK_FORMAT_EXR)
        return REFUSE("depth_unit", "depth_unit needs 16 bits; set the format of depth to png16");
    return true;
}

/* Runs on the whole request, since a limit may be lower than the default of an absent /output. */
static bool check_request(request_reader *reader, const json_place *at, void *record)
{
    enum { REFERENCE_SAMPLES = 64 };
    output_spec *spec = &((glisk_request *)record)->output;
    json_place output = json_member(at, "output"), samples = json_member(&output, "samples");
    if (spec->renderer == RENDERER_REFERENCE && !samples.value)
        spec->samples = reader->limits->samples < REFERENCE_SAMPLES ? (int)reader->limits->samples : REFERENCE_SAMPLES;
    for (size_t i = 0; i < spec->image_count; i++)
        if (!check_format(reader, &output, record, spec->images[i]))
            return false;
    return read_within_limit(reader, &output, "pixels", (double)spec->width * spec->height, "width times height") &&
           read_within_limit(reader, &samples, "samples", spec->samples, "samples");
}

const field_group request_group = {request_rows, .check = check_request};
