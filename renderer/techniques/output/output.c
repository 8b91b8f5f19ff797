#include "techniques/output/output.h"

#include <stdio.h>

#include "gpu_scene/environment.h"
#include "techniques/direct/area_lights.h"
#include "techniques/gbuffer/gbuffer.h"

/* Where automatic exposure puts the typical surface. */
static const double MIDDLE_GREY = 0.18;

static const struct {
    GLenum storage, sample;
    int bits;
} formats_by_sample_bytes[] = {
    [1] = {GL_RGBA8, GL_UNSIGNED_BYTE, 8},
    [2] = {GL_RGBA16, GL_UNSIGNED_SHORT, 16},
    [4] = {GL_RGBA32F, GL_FLOAT, 0},
};

static bool holds_floats(const glisk_image *image)
{
    return glisk_format_describe(image->format)->sample_bytes == sizeof(float);
}

bool image_is_data(glisk_image_kind kind)
{
    return kind != GLISK_IMAGE_COLOR && kind != GLISK_IMAGE_REFLECTION;
}

bool image_is_shaded(glisk_image_kind kind)
{
    /* The light of screens is shown at the picture's exposure. */
    return !image_is_data(kind) || kind == GLISK_IMAGE_REFLECTION_SOURCE || kind == GLISK_IMAGE_SCREEN_SPECULAR ||
           kind == GLISK_IMAGE_SCREEN_DIFFUSE;
}

double output_exposure(const job *j)
{
    const exposure_spec *exposure = &j->request->exposure;
    if (exposure->kind == EXPOSURE_STOPS)
        return exposure->stops;
    bool automatic = exposure->kind == EXPOSURE_AUTO || j->world.lit_by_model;
    return automatic && j->picture.typical_light > 0 ? log2(MIDDLE_GREY / j->picture.typical_light) : 0;
}

static void display_bind(const job *j, const glisk_image *image)
{
    uniform_number(j->gpu, "gain", exp2(output_exposure(j)));
    uniform_number(j->gpu, "tonemap_kind", j->request->tonemap);
    uniform_number(j->gpu, "linear", holds_floats(image));
}

static void use_screen_image(const job *j, glisk_image *image, const surface_buffer *centres)
{
    screens_use_image(j, image->kind, centres);
    display_bind(j, image);
    image->channels = image->kind == GLISK_IMAGE_SCREEN_SPECULAR ? 4 : 3;
}

static void use_tonemap(const job *j, glisk_image *image)
{
    gpu *g = j->gpu;
    const glisk_request *request = j->request;
    bool color = image->kind == GLISK_IMAGE_COLOR;
    background_spec background = color ? request->background : (background_spec){.kind = BACKGROUND_COLOR};
    vec4s backdrop = {{0}};
    if (background.kind == BACKGROUND_COLOR)
        backdrop = (vec4s){{(float)background.color[0], (float)background.color[1], (float)background.color[2], 1}};
    image->channels = background.kind == BACKGROUND_TRANSPARENT ? 4 : 3;

    view v = view_of(j->eye, request->output.width, request->output.height);
    char curve[32];
    snprintf(curve, sizeof curve, "TONEMAP_KIND %d", holds_floats(image) ? 0 : request->tonemap);
    program_use(g, "tonemap", curve, background.kind == BACKGROUND_ENVIRONMENT ? "SKY" : "", NULL);
    environment_bind(j, SKY_BACKGROUND);
    uniform_texture(g, "cover", j->picture.cover);
    view_bind(g, &v);
    uniform_texture(g, "picture", color ? j->picture.color : j->picture.reflection);
    display_bind(j, image);

    uniform_floats(g, "backdrop", backdrop.raw);
}

/* Floats hold true values; integers span the ranges that `stats` reports. */
static void scale_bind(const job *j, const glisk_image *image)
{
    const scene *world = &j->world;
    vec3s offset = {{0}}, scale = {{1, 1, 1}};
    if (!holds_floats(image)) {
        bounds range = {glms_vec3_broadcast(j->eye.near), glms_vec3_broadcast(j->eye.far)};
        if (image->kind == GLISK_IMAGE_POSITION)
            range = world->box;
        if (image->kind == GLISK_IMAGE_MOTION)
            range = (bounds){glms_vec3_broadcast(-(float)j->motion.range), glms_vec3_broadcast((float)j->motion.range)};
        offset = glms_vec3_negate(range.min);
        for (int i = 0; i < 3; i++)
            scale.raw[i] = range.max.raw[i] > range.min.raw[i] ? 1 / (range.max.raw[i] - range.min.raw[i]) : 0;
    } else if (image->kind == GLISK_IMAGE_POSITION) {
        offset = (vec3s){{(float)world->origin[0], (float)world->origin[1], (float)world->origin[2]}};
    }
    uniform_floats(j->gpu, "offset", offset.raw);
    uniform_floats(j->gpu, "scale", scale.raw);
}

static void use_data_image(const job *j, const glisk_image *image, const surface_buffer *centres)
{
    gpu *g = j->gpu;
    vec4s depth_plane = glms_vec4(j->eye.forward, -glms_vec3_dot(j->eye.forward, j->eye.position));
    program_use(g, "data_image", NULL);
    surface_buffer_bind(j, centres);
    scale_bind(j, image);
    uniform_number(g, "kind", image->kind);
    uniform_number(g, "bits", formats_by_sample_bytes[glisk_format_describe(image->format)->sample_bytes].bits);
    uniform_texture(g, "sources", j->picture.sources);
    uniform_texture(g, "shifts", j->motion.shifts);
    uniform_number(g, "in_sequence", j->record != NULL);
    uniform_floats(g, "depth_plane", depth_plane.raw);
}

glisk_image output_image(const job *j, glisk_image_kind kind, glisk_format format, const surface_buffer *centres)
{
    gpu *g = j->gpu;
    const output_spec *output = &j->request->output;
    glisk_image image = {.kind = kind,
                         .format = format,
                         .width = (uint32_t)output->width,
                         .height = (uint32_t)output->height,
                         .channels = 3};
    texture_mark mark = textures_mark(g);
    texture target =
        texture_create(g, formats_by_sample_bytes[glisk_format_describe(image.format)->sample_bytes].storage,
                       output->width, output->height);
    if (image_is_of_screens(kind))
        use_screen_image(j, &image, centres);
    else if (image_is_data(kind))
        use_data_image(j, &image, centres);
    else
        use_tonemap(j, &image);
    uniform_texture(g, "out_image", target);
    program_dispatch(g, output->width, output->height);
    image.pixels =
        texture_read(g, target, formats_by_sample_bytes[glisk_format_describe(image.format)->sample_bytes].sample);
    textures_release(g, mark);
    return image;
}
