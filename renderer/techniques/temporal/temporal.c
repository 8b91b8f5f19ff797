#include "techniques/temporal/temporal.h"

#include <string.h>

#include "gpu/program.h"

/* How far the frames before are believed, by what has changed since. */
static const struct {
    double frames;                       /* the most that a pixel keeps */
    double tolerance;                    /* a difference of so many times its noise is a change of light */
    int depth;                           /* the most that filters count on, since what comes into view has no past */
    double inner_jitter, outline_jitter; /* as `jitter_allowances` in shaders/temporal/temporal_blend.comp */
} reuse[] = {
    [CHANGED_NOTHING] = {.frames = 1e6, .depth = 511},
    [CHANGED_CAMERA] = {.frames = 24, .tolerance = 4, .depth = 7, .inner_jitter = 1.25, .outline_jitter = 1.25},
    [CHANGED_SHAPES] = {.frames = 12, .tolerance = 2.5, .depth = 3, .inner_jitter = 0.75, .outline_jitter = 1.25},
    [CHANGED_LIGHT] = {.frames = 3, .tolerance = 1, .depth = 1, .inner_jitter = 0.6, .outline_jitter = 0.6},
    [CHANGED_ALL] = {.frames = 0},
};

temporal_history temporal_history_create(gpu *g, int width, int height)
{
    return (temporal_history){.surface = texture_create(g, GL_RGBA32F, width, height),
                              .reflection = texture_create(g, GL_RGBA32F, width, height),
                              .cover = texture_create(g, GL_RGBA32F, width, height),
                              .sources = texture_create(g, GL_RGBA32F, width, height),
                              .noise = texture_create(g, GL_RGBA32F, width, height),
                              .places = texture_create(g, GL_RGBA32F, width, height),
                              .facings = texture_create(g, GL_RGBA32F, width, height)};
}

int temporal_depth(frame_change change, int depth_before)
{
    return depth_before < reuse[change].depth ? depth_before + 1 : reuse[change].depth;
}

static void history_bind(gpu *g, const temporal_history *history, const char *prefix)
{
    static const char *const names[] = {"surface", "reflection", "cover", "sources", "noise", "places", "facings"};
    const texture members[] = {history->surface, history->reflection, history->cover,  history->sources,
                               history->noise,   history->places,     history->facings};
    uniform_textures(g, prefix, names, members, sizeof names / sizeof *names);
}

static void frame_bind(gpu *g, const picture *shaded, frame_change change, int samples)
{
    uniform_texture(g, "new_color", shaded->color);
    uniform_texture(g, "new_reflection", shaded->reflection);
    uniform_texture(g, "new_cover", shaded->cover);
    uniform_texture(g, "new_sources", shaded->sources);
    uniform_number(g, "still", change == CHANGED_NOTHING);
    uniform_number(g, "light_may_change", change > CHANGED_CAMERA);
    uniform_number(g, "frame_samples", samples);
    uniform_number(g, "most_frames", reuse[change].frames);
    uniform_number(g, "tolerance", reuse[change].tolerance);
    uniform_pair(g, "jitter_allowances", reuse[change].inner_jitter, reuse[change].outline_jitter);
}

static void use_reprojection(gpu *g, const frame_record *now, const frame_record *before, const motion_field *motion)
{
    vec4s eye_before = view_eye(&before->pose.view);
    program_use(g, "temporal_reproject", now->change == CHANGED_ALL ? "AFRESH" : "", NULL);
    motion_bind(g, &now->pose, &before->pose);
    history_bind(g, &before->light, "past_");
    uniform_floats(g, "eye_before", eye_before.raw);
    uniform_texture(g, "shifts", motion->shifts);
    uniform_texture(g, "former_places", motion->places);
    uniform_texture(g, "former_facings", motion->facings);
}

static void pool_unlit(gpu *g, const frame_record *now, const frame_record *before, const motion_field *motion,
                       const picture *shaded, int samples)
{
    program_use(g, "temporal_unlit", NULL);
    frame_bind(g, shaded, now->change, samples);
    uniform_texture(g, "new_unlit", shaded->unlit);
    uniform_texture(g, "past_unlit", before != now && before->light.unlit.id ? before->light.unlit : shaded->unlit);
    uniform_texture(g, "shifts", motion->shifts);
    uniform_texture(g, "pooled_surface", now->light.surface);
    uniform_texture(g, "out_unlit", now->light.unlit);
    program_dispatch(g, shaded->unlit.width, shaded->unlit.height);
}

picture temporal_accumulate(gpu *g, const frame_record *now, const frame_record *before, const gbuffer *centres,
                            const motion_field *motion, picture shaded, int samples)
{
    const temporal_history *kept = &now->light;
    picture pooled = {texture_create(g, GL_RGBA32F, centres->width, centres->height), kept->reflection, kept->sources,
                      .cover = kept->cover, .unlit = kept->unlit};
    texture_mark mark = textures_mark(g);
    temporal_history moved = temporal_history_create(g, centres->width, centres->height);
    /* The surfaces that pixels follow need no blending, so they go straight into the record. */
    moved.places = kept->places;
    moved.facings = kept->facings;

    use_reprojection(g, now, before, motion);
    gbuffer_bind(g, centres);
    frame_bind(g, &shaded, now->change, samples);
    history_bind(g, &moved, "out_");
    program_dispatch(g, centres->width, centres->height);

    program_use(g, "temporal_blend", NULL);
    frame_bind(g, &shaded, now->change, samples);
    history_bind(g, &moved, "past_");
    history_bind(g, kept, "out_");
    uniform_texture(g, "out_color", pooled.color);
    program_dispatch(g, centres->width, centres->height);
    textures_release(g, mark);
    if (shaded.unlit.id)
        pool_unlit(g, now, before, motion, &shaded, samples);

    return pooled;
}
