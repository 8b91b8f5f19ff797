#include "resources/gbuffer.h"

#include "gpu/program.h"
#include "gpu_scene/materials.h"
#include "resources/hiz.h"
#include "tables/geometry.h"

gbuffer gbuffer_create(gpu *g, int width, int height, const scene *viewed)
{
    return (gbuffer){
        .width = width,
        .height = height,
        .whole = {0, 0, width, height},
        .position = texture_create(g, GL_RGBA32F, width, height),
        .normal = texture_create(g, GL_RGBA32UI, width, height),
        .color = texture_create(g, GL_RGBA32UI, width, height),
        .material = texture_create(g, GL_RGBA32UI, width, height),
        .lobes = viewed && materials_have_lobes(viewed) ? texture_create(g, GL_RGBA32UI, width, height) : (texture){0},
        .planes = viewed ? hiz_create(g, width, height) : texture_create(g, GL_RGBA32F, width, height),
        .irradiance = texture_create(g, GL_RGBA32F, width, height),
        .direct = viewed ? texture_create(g, GL_RGBA32F, width, height) : (texture){0},
        .ambient = texture_create(g, GL_RGBA32F, width, height),
    };
}

void gbuffer_clear(gpu *g, const gbuffer *surfaces)
{
    /* NO_DEPTH in shaders/resources/hiz.glsl. */
    static const float no_depth[] = {-1, 0, 0, 2};
    texture_clear(g, surfaces->position);
    texture_clear(g, surfaces->normal);
    if (gpu_ok(g))
        glClearTexSubImage(surfaces->planes.id, 0, 0, 0, 0, surfaces->width, surfaces->height, 1, GL_RGBA, GL_FLOAT,
                           no_depth);
}

void gbuffer_bind_as(gpu *g, const gbuffer *surfaces, const char *prefix)
{
    static const char *const names[] = {"position",   "normal", "color",   "material", "planes",
                                        "irradiance", "direct", "ambient", "lobes"};
    const texture members[] = {surfaces->position, surfaces->normal,  surfaces->color,
                               surfaces->material, surfaces->planes,  surfaces->irradiance,
                               surfaces->direct,   surfaces->ambient, surfaces->lobes};
    uniform_textures(g, prefix, names, members, sizeof names / sizeof *names);
}

void gbuffer_bind(gpu *g, const gbuffer *surfaces)
{
    gbuffer_bind_as(g, surfaces, "gbuffer_");
    uniform_floats(g, "eye", surfaces->eye.raw);
}

tile_list gbuffer_tiles_traced(gpu *g, const gbuffer *surfaces, int mirror, const texture *allowed)
{
    return tiles_with_flags(g, surfaces->normal, SURFACE_TRACED | MAX_MIRRORS << SURFACE_MIRROR_SHIFT,
                            SURFACE_TRACED | mirror << SURFACE_MIRROR_SHIFT, allowed);
}
