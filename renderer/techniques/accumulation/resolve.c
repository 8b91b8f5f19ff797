#include "techniques/accumulation/resolve.h"

#include "gpu/program.h"

void resolve_picture(gpu *g, const accumulation *sums, filtered_light filtered, layer_blend blend, region part,
                     region kept, const picture *out)
{
    /* A later layer changes nothing in the tiles where it had no frame. */
    static const float SHADED[] = {-1, -1, 0, -1};
    tile_list tiles = blend == BLEND_FIRST ? tiles_all(g, part.width, part.height)
                                           : tiles_above(g, part.width, part.height, sums->states, SHADED);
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
    uniform_pair(g, "whole_corner", -part.x, -part.y);
    uniform_pair(g, "kept_first", kept.x - part.x, kept.y - part.y);
    uniform_pair(g, "kept_last", kept.x - part.x + kept.width - 1, kept.y - part.y + kept.height - 1);
    tiles_dispatch(g, &tiles);
}
