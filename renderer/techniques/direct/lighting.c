#include "techniques/direct/lighting.h"

#include "gpu/program.h"

/* One dispatch looks at a slice of each texel's lights. The longest stays within llvmpipe's 65,535 loop iterations, of
 * which a light can take 35, or with a shadow ray several hundred; a shorter one keeps a large dispatch near so many
 * pairs of texel and light. */
enum {
    SHORTEST_SLICE = 32,
    LONGEST_SLICE = 1024,
    LONGEST_TRACED_SLICE = 64,
    PAIRS_PER_DISPATCH = 1 << 26,
    TILE_TEXELS = 32
};

/* With more slices than this to go, it pays to wait and learn how few tiles are left. */
enum { FEW_SLICES = 32 };

static bool traces_shadows(const gpu_scene *s, const quality *picture)
{
    return picture && picture->shadow_rays && s->lights.any_shadowed;
}

static void use_lighting(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const gbuffer *surfaces,
                         const quality *picture, int index, bool sliced)
{
    bool traced = traces_shadows(s, picture);
    program_use(g, "lighting", picture ? "PICTURE" : "", lighting_macros(&s->lights, shadows).text,
                sliced ? "SLICED" : "", traced ? "SHADOW_RAYS" : "", traced ? bvh_macro(&s->tlas) : "",
                traced ? maps_macro(&s->maps) : "",
                traced ? materials_macro(s->world, (selection){.with = INSTANCE_BLENDED}) : "", NULL);
    uniform_number(g, "baking", false);
    gpu_scene_bind(g, s);
    gbuffer_bind(g, surfaces);
    gbuffer_bind_as(g, surfaces, "out_");
    if (picture)
        shadow_maps_bind(g, shadows, picture->shadow_taps, index, picture->samples, picture->frame);
    else
        shadow_maps_bind(g, shadows, 3, 0, 1, 0);
}

static size_t slice_length(int tile_count, bool traced)
{
    size_t longest = traced ? LONGEST_TRACED_SLICE : LONGEST_SLICE;
    size_t fits = PAIRS_PER_DISPATCH / TILE_TEXELS / ((size_t)tile_count + 1);
    return fits < SHORTEST_SLICE ? SHORTEST_SLICE : fits > longest ? longest : fits;
}

/* Each dispatch visits only the tiles that have lights left, so a crowd of them in one corner costs only there. */
static void light_in_slices(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const gbuffer *surfaces,
                            const quality *picture, int index)
{
    static const char *const names[] = {"sum_irradiance", "sum_highlights", "sum_strongest"};
    texture_mark mark = textures_mark(g);
    texture sums[3], unfinished = texture_create_zeroed(g, GL_RGBA32F, surfaces->width, surfaces->height);
    for (size_t i = 0; i < 3; i++)
        sums[i] = texture_create(g, GL_RGBA32F, surfaces->width, surfaces->height);
    texture_mark before_list = textures_mark(g);
    tile_list tiles = surfaces->shown;
    bool traced = traces_shadows(s, picture);
    size_t length = slice_length(tiles.most, traced), walk = s->lights.grid.longest_walk;
    for (size_t first = 0; first < walk && !tiles_known_empty(g, &tiles) && gpu_ok(g);) {
        if (walk - first > FEW_SLICES * length && length < slice_length(0, traced))
            length = slice_length(tiles_count(g, &tiles), traced);
        use_lighting(g, s, shadows, surfaces, picture, index, true);
        for (size_t i = 0; i < 3; i++)
            uniform_texture(g, names[i], sums[i]);
        uniform_texture(g, "out_unfinished", unfinished);
        uniform_number(g, "slice_first", (double)first);
        uniform_number(g, "slice_length", (double)length);
        tiles_dispatch(g, &tiles);
        textures_release(g, before_list);
        tiles = tiles_with_light(g, unfinished);
        first += length;
    }
    textures_release(g, mark);
}

void lighting_run(gpu *g, const gpu_scene *s, const shadow_maps *shadows, const gbuffer *surfaces,
                  const quality *picture, int index)
{
    if (s->lights.grid.longest_walk > slice_length(surfaces->shown.most, traces_shadows(s, picture))) {
        light_in_slices(g, s, shadows, surfaces, picture, index);
        return;
    }
    use_lighting(g, s, shadows, surfaces, picture, index, false);
    tiles_dispatch(g, &surfaces->shown);
}
