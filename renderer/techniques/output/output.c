#include "techniques/output/output.h"

#include <stdio.h>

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

static void display_bind(gpu *g, const output_sources *from, const glisk_image *image)
{
    uniform_number(g, "gain", exp2(from->exposure));
    uniform_number(g, "tonemap_kind", from->tonemap);
    uniform_number(g, "linear", holds_floats(image));
}

static void use_screen_image(gpu *g, const gpu_scene *s, const output_sources *from, glisk_image *image)
{
    program_use(g, "screen_image", NULL);
    gpu_scene_bind(g, s);
    gbuffer_bind(g, from->centres);
    display_bind(g, from, image);
    uniform_number(g, "faint_roughness", from->quality->faint_roughness);
    uniform_number(g, "ray_fresnel", from->quality->fresnel);
    uniform_number(g, "kind", image->kind);
    uniform_texture(g, "mean_screens", from->screens_diffuse);
    uniform_texture(g, "mean_lobe", from->screens_specular);
    image->channels = image->kind == GLISK_IMAGE_SCREEN_SPECULAR ? 4 : 3;
}

static void use_tonemap(gpu *g, const gpu_scene *s, const output_sources *from, const char *macro, texture target,
                        glisk_image *image)
{
    bool color = image->kind == GLISK_IMAGE_COLOR;
    background_spec background = color ? from->background : (background_spec){.kind = BACKGROUND_COLOR};
    vec4s backdrop = {{0}};
    if (background.kind == BACKGROUND_COLOR)
        backdrop = (vec4s){{(float)background.color[0], (float)background.color[1], (float)background.color[2], 1}};
    image->channels = background.kind == BACKGROUND_TRANSPARENT ? 4 : 3;

    char curve[32];
    snprintf(curve, sizeof curve, "TONEMAP_KIND %d", holds_floats(image) ? 0 : from->tonemap);
    program_use(g, "tonemap", curve, background.kind == BACKGROUND_ENVIRONMENT ? "SKY" : "",
                color && from->shaded->unlit.id ? "UNLIT" : "", from->view.camera.aperture > 0 ? "DEFOCUSED" : "",
                macro, NULL);
    environment_bind(g, &s->environment, SKY_BACKGROUND);
    uniform_texture(g, "cover", from->shaded->cover);
    uniform_texture(g, "unlit", from->shaded->unlit);
    view_bind(g, &from->view);
    uniform_texture(g, "picture", color ? from->shaded->color : from->shaded->reflection);
    display_bind(g, from, image);
    uniform_floats(g, "backdrop", backdrop.raw);
    uniform_texture(g, "out_image", target);
}

/* One sample mixes nothing within a pixel, and the tone map `none` promises the clipped mean. */
static void draw_light(gpu *g, const gpu_scene *s, const output_sources *from, texture target, glisk_image *image)
{
    bool smooth_edges = !holds_floats(image) && from->tonemap != TONEMAP_NONE && from->quality->pooled_samples > 1;
    tile_list all = tiles_all(g, target.width, target.height);
    use_tonemap(g, s, from, smooth_edges ? "MARKS" : "", target, image);
    if (!smooth_edges) {
        tiles_dispatch(g, &all);
        return;
    }
    tile_list around = tiles_around(g, target.width, target.height, tiles_dispatch_marking(g, &all));
    if (tiles_known_empty(g, &around))
        return;
    use_tonemap(g, s, from, "EDGES", target, image);
    tiles_dispatch(g, &around);
}

/* Floats hold true values; integers span the ranges that `stats` reports. */
static void scale_bind(gpu *g, const scene *world, const output_sources *from, const glisk_image *image)
{
    vec3s offset = {{0}}, scale = {{1, 1, 1}};
    if (!holds_floats(image)) {
        bounds range = {glms_vec3_broadcast(from->view.camera.near), glms_vec3_broadcast(from->view.camera.far)};
        if (from->depth_unit > 0)
            range = (bounds){glms_vec3_zero(), glms_vec3_broadcast((float)(UINT16_MAX * from->depth_unit))};
        if (image->kind == GLISK_IMAGE_POSITION)
            range = world->box;
        if (image->kind == GLISK_IMAGE_MOTION)
            range = (bounds){glms_vec3_broadcast(-(float)from->motion_range),
                             glms_vec3_broadcast((float)from->motion_range)};
        offset = glms_vec3_negate(range.min);
        for (int i = 0; i < 3; i++)
            scale.raw[i] = range.max.raw[i] > range.min.raw[i] ? 1 / (range.max.raw[i] - range.min.raw[i]) : 0;
    } else if (image->kind == GLISK_IMAGE_POSITION) {
        offset = (vec3s){{(float)world->origin[0], (float)world->origin[1], (float)world->origin[2]}};
    }
    uniform_floats(g, "offset", offset.raw);
    uniform_floats(g, "scale", scale.raw);
}

static void use_data_image(gpu *g, const gpu_scene *s, const output_sources *from, const glisk_image *image)
{
    vec4s depth_plane =
        glms_vec4(from->view.camera.forward, -glms_vec3_dot(from->view.camera.forward, from->view.camera.position));
    program_use(g, "data_image", NULL);
    gbuffer_bind(g, from->centres);
    scale_bind(g, s->world, from, image);
    uniform_number(g, "kind", image->kind);
    uniform_number(g, "bits", formats_by_sample_bytes[glisk_format_describe(image->format)->sample_bytes].bits);
    uniform_texture(g, "sources", from->shaded->sources);
    uniform_texture(g, "shifts", from->motion);
    uniform_number(g, "in_sequence", from->motion.id != 0);
    uniform_number(g, "fixed_depth_unit", from->depth_unit > 0 && !holds_floats(image));
    uniform_floats(g, "depth_plane", depth_plane.raw);
}

static void draw_data(gpu *g, const gpu_scene *s, const output_sources *from, texture target, glisk_image *image)
{
    if (image->kind >= GLISK_IMAGE_SCREEN_SPECULAR && image->kind <= GLISK_IMAGE_ATTENUATION_UV)
        use_screen_image(g, s, from, image);
    else
        use_data_image(g, s, from, image);
    uniform_texture(g, "out_image", target);
    program_dispatch(g, target.width, target.height);
}

glisk_image output_image(gpu *g, const gpu_scene *s, const output_sources *from, glisk_image_kind kind,
                         glisk_format format, readback *later)
{
    const view *output = &from->view;
    glisk_image image = {.kind = kind,
                         .format = format,
                         .width = (uint32_t)output->width,
                         .height = (uint32_t)output->height,
                         .channels = 3};
    texture_mark mark = textures_mark(g);
    texture target =
        texture_create(g, formats_by_sample_bytes[glisk_format_describe(image.format)->sample_bytes].storage,
                       output->width, output->height);
    (image_is_data(kind) ? draw_data : draw_light)(g, s, from, target, &image);
    GLenum sample = formats_by_sample_bytes[glisk_format_describe(image.format)->sample_bytes].sample;
    if (later)
        *later = readback_begin(g, target, sample);
    else
        image.pixels = texture_read(g, target, sample);
    textures_release(g, mark);
    return image;
}
