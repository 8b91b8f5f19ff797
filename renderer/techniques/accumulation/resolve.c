#include "techniques/accumulation/resolve.h"

#include "gpu/program.h"

void resolve_picture(gpu *g, const accumulation *sums, filtered_light filtered, layer_blend blend, const picture *out)
{
    program_use(g, "resolve", sums->cover.id ? "TRANSLUCENT" : "", (const char *[]){"", "OVER", "ADDED"}[blend],
                filtered.uncovered.id ? "UNCOVERS" : "", sums->weights.id ? "WEIGHTED" : "",
                out->unlit.id ? "UNLIT" : "", NULL);
    accumulation_bind(g, sums);
    uniform_texture(g, "filtered", filtered.light);
    uniform_texture(g, "uncovered", filtered.uncovered);
    uniform_texture(g, "caught", filtered.caught);
    uniform_texture(g, "out_cover", out->cover);
    uniform_texture(g, "out_unlit", out->unlit);
    uniform_texture(g, "out_color", out->color);
    uniform_texture(g, "out_reflection", out->reflection);
    uniform_texture(g, "out_sources", out->sources);
    program_dispatch(g, out->color.width, out->color.height);
}
