#include "techniques/accumulation/hairlines.h"

#include "gpu/program.h"

void hairlines_add(gpu *g, const gpu_scene *s, const gbuffer *surfaces, texture visibility, int frames, texture mean)
{
    program_use(g, "overlay_hairlines", NULL);
    gpu_scene_bind(g, s);
    gbuffer_bind(g, surfaces);
    uniform_texture(g, "visibility", visibility);
    uniform_number(g, "frame_share", 1.0 / frames);
    uniform_texture(g, "mean", mean);
    program_dispatch(g, mean.width, mean.height);
}

void hairlines_lay(gpu *g, texture mean, const picture *out)
{
    program_use(g, "overlay_hairlines", "LAY", NULL);
    uniform_texture(g, "mean", mean);
    uniform_texture(g, "out_color", out->color);
    uniform_texture(g, "out_reflection", out->reflection);
    uniform_texture(g, "out_cover", out->cover);
    uniform_texture(g, "out_unlit", out->unlit);
    program_dispatch(g, mean.width, mean.height);
}
