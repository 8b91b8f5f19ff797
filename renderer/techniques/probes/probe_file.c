#include "techniques/probes/probe_file.h"

#include <stdlib.h>
#include <string.h>

#include "assets/image/exr_channels.h"
#include "resources/rays.h"
#include "techniques/probes/probes.h"

enum { FORMAT_VERSION = 1, GROUPS = 9, CHANNELS = 4 * GROUPS };

/* In the order of shaders/probes/probe_file.glsl. */
// clang-format off
static const char *const channel_names[CHANNELS] = {
    "R", "G", "B", "Z",
    "plane.x", "plane.y", "plane.z", "plane.back",
    "normal.x", "normal.y", "normal.z", "material.roughness",
    "color.r", "color.g", "color.b", "material.metallic",
    "f0.r", "f0.g", "f0.b", "material.f90",
    "emission.r", "emission.g", "emission.b", "material.lit",
    "direct.r", "direct.g", "direct.b", "light.share",
    "light.x", "light.y", "light.z", "light.sun",
    "ambient.r", "ambient.g", "ambient.b", "material.occlusion",
};
// clang-format on

static loaded_probe load_plain(gpu *g, const glisk_limits *limits, const asset_bytes *file, const asset_ref *asset)
{
    hdr_image picture = {0};
    loaded_probe loaded = {0};
    if (hdr_image_decode(file, asset, limits, &picture, &g->error))
        loaded.content = texture_create_map(g, picture.width, picture.height, picture.rgb);
    free(picture.rgb);
    return loaded;
}

static loaded_probe load_exported(gpu *g, const scene *world, const exr_channels *image, probe *p)
{
    const asset_ref *asset = &p->spec->map;
    if (image->version != FORMAT_VERSION)
        glisk_error_set(&g->error, GLISK_ERROR_INVALID, asset->pointer,
                        "\"%s\" has probe format version %d, and this glisk reads version %d", asset_label(asset),
                        image->version, FORMAT_VERSION);
    else if (image->width != 2 * image->height)
        glisk_error_set(&g->error, GLISK_ERROR_INVALID, asset->pointer,
                        "\"%s\" is %d by %d, but an exported probe is twice as wide as high", asset_label(asset),
                        image->width, image->height);
    p->position = scene_point(world, image->position);
    size_t texels = (size_t)GROUPS * image->width * image->height;
    return (loaded_probe){texture_create_table(g, GL_RGBA32F, texels, image->samples), image->height};
}

loaded_probe probe_file_load(gpu *g, const scene *world, asset_source *assets, const glisk_limits *limits, probe *p)
{
    const asset_ref *asset = &p->spec->map;
    glisk_error *error = &g->error;
    asset_bytes file;
    loaded_probe loaded = {0};
    if (!asset->reference || !gpu_ok(g) || !asset_source_read(assets, asset, &file, error))
        return loaded;
    exr_channels image = {.names = channel_names, .count = CHANNELS};
    if (exr_channels_decode(&file, asset, limits, &image, error))
        loaded = image.version ? load_exported(g, world, &image, p) : load_plain(g, limits, &file, asset);
    free(image.samples);
    free(file.bytes);
    return loaded;
}

void probe_file_unfold(gpu *g, const loaded_probe *file, vec3s centre, const probe_set *probes, int index)
{
    const gbuffer *atlas = &probes->atlas;
    region square = probe_square(probes, index);
    program_use(g, "probe_import", file->side ? "" : "PLAIN", NULL);
    uniform_texture(g, "file", file->content);
    uniform_number(g, "file_side", file->side);
    uniform_pair(g, "corner", square.x, square.y);
    uniform_floats(g, "centre", centre.raw);
    gbuffer_bind_as(g, atlas, "out_");
    program_dispatch(g, square.width, square.height);
}

static void read_group(gpu *g, const gpu_scene *s, const probe_set *probes, int index, int group, texture target,
                       float *samples)
{
    program_use(g, "probe_export", NULL);
    rays_bind(g, s, &(ray_batch){.senders = &probes->atlas, .quality = &(quality){.pooled_frames = 1}, .count = 1});
    probe_set_bind(g, probes);
    uniform_number(g, "probes_everywhere", false);
    uniform_number(g, "exported", index);
    uniform_number(g, "group", group);
    uniform_texture(g, "out_group", target);
    program_dispatch(g, target.width, target.height);
    float *texels = texture_read(g, target, GL_FLOAT);
    for (size_t i = 0; texels && i < (size_t)target.width * target.height; i++)
        memcpy(&samples[CHANNELS * i + (size_t)4 * group], &texels[4 * i], 4 * sizeof *texels);
    free(texels);
}

void probe_file_export(gpu *g, const gpu_scene *s, const probe_set *probes, int index, uint8_t **file, size_t *size)
{
    int side = probes->side;
    exr_channels image = {.width = 2 * side,
                          .height = side,
                          .names = channel_names,
                          .count = CHANNELS,
                          .samples = gpu_host_memory(g, (size_t)2 * side * side, CHANNELS * sizeof(float)),
                          .version = FORMAT_VERSION};
    texture target = texture_create(g, GL_RGBA32F, image.width, image.height);
    for (int group = 0; group < GROUPS; group++)
        read_group(g, s, probes, index, group, target, image.samples);
    /* As the probe's table has it, since a loaded probe stands where its file says. */
    vec3s centre = probe_centre(g, probes, index);
    for (int i = 0; i < 3; i++)
        image.position[i] = s->world->origin[i] + centre.raw[i];
    gpu_wait(g);
    if (gpu_ok(g))
        exr_channels_encode(&image, file, size, &g->error);
    free(image.samples);
}
