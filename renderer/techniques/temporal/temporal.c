#include "techniques/temporal/temporal.h"

#include "techniques/accumulation/resolve.h"
#include "techniques/gbuffer/gbuffer.h"
#include "techniques/temporal/motion.h"

/* How far the frames before are believed, by what has changed since. */
static const struct {
    double frames;                       /* the most that a pixel keeps */
    double tolerance;                    /* a difference of so many times its noise is a change of light */
    int depth;                           /* the most that filters count on, since what comes into view has no past */
    double inner_jitter, outline_jitter; /* as `jitter_allowances` in shaders/temporal/temporal_blend.comp */
} beliefs[] = {
    [CHANGED_NOTHING] = {.frames = 1e6, .depth = 511},
    [CHANGED_CAMERA] = {.frames = 24, .tolerance = 4, .depth = 7, .inner_jitter = 1.25, .outline_jitter = 1.25},
    [CHANGED_SHAPES] = {.frames = 12, .tolerance = 2.5, .depth = 3, .inner_jitter = 0.75, .outline_jitter = 1.25},
    [CHANGED_LIGHT] = {.frames = 3, .tolerance = 1, .depth = 1, .inner_jitter = 0.6, .outline_jitter = 0.6},
    [CHANGED_ALL] = {.frames = 0},
};

pooled_light pooled_light_create(gpu *g, int width, int height)
{
    return (pooled_light){.surface = texture_create(g, GL_RGBA32F, width, height),
                          .reflection = texture_create(g, GL_RGBA32F, width, height),
                          .cover = texture_create(g, GL_RGBA32F, width, height),
                          .sources = texture_create(g, GL_RGBA32F, width, height),
                          .noise = texture_create(g, GL_RGBA32F, width, height),
                          .places = texture_create(g, GL_RGBA32F, width, height),
                          .facings = texture_create(g, GL_RGBA32F, width, height)};
}

int temporal_depth(frame_change change, int depth_before)
{
    return depth_before < beliefs[change].depth ? depth_before + 1 : beliefs[change].depth;
}

bool temporal_pools(const job *j)
{
    return j->record && j->record->light.surface.id;
}

int temporal_frames(const job *j)
{
    return j->record ? j->record->depth + 1 : 1;
}

int temporal_samples(const job *j)
{
    return j->request->output.samples * temporal_frames(j);
}

static void past_bind(gpu *g, const pooled_light *past)
{
    uniform_texture(g, "past_surface", past->surface);
    uniform_texture(g, "past_reflection", past->reflection);
    uniform_texture(g, "past_cover", past->cover);
    uniform_texture(g, "past_sources", past->sources);
    uniform_texture(g, "past_noise", past->noise);
    uniform_texture(g, "past_places", past->places);
    uniform_texture(g, "past_facings", past->facings);
}

static void target_bind(gpu *g, const pooled_light *out)
{
    uniform_texture(g, "out_surface", out->surface);
    uniform_texture(g, "out_reflection", out->reflection);
    uniform_texture(g, "out_cover", out->cover);
    uniform_texture(g, "out_sources", out->sources);
    uniform_texture(g, "out_noise", out->noise);
    uniform_texture(g, "out_places", out->places);
    uniform_texture(g, "out_facings", out->facings);
}

static void reproject(const job *j, const surface_buffer *centres, const pooled_light *out)
{
    gpu *g = j->gpu;
    bool afresh = j->record->change == CHANGED_ALL;
    vec4s eye_before = view_eye(&pose_before(j)->view);
    program_use(g, "temporal_reproject", afresh ? "AFRESH" : "", NULL);
    surface_buffer_bind(j, centres);
    motion_bind(j);
    if (!afresh)
        past_bind(g, &j->before->light);
    uniform_floats(g, "eye_before", eye_before.raw);
    uniform_number(g, "still", j->record->change == CHANGED_NOTHING);
    uniform_number(g, "frame_samples", j->request->output.samples);
    uniform_texture(g, "shifts", j->motion.shifts);
    uniform_texture(g, "former_places", j->motion.places);
    uniform_texture(g, "former_facings", j->motion.facings);
    uniform_texture(g, "new_color", j->picture.color);
    target_bind(g, out);
    program_dispatch(g, centres->width, centres->height);
}

static void blend(const job *j, const pooled_light *past, texture color)
{
    gpu *g = j->gpu;
    frame_change change = j->record->change;
    program_use(g, "temporal_blend", NULL);
    past_bind(g, past);
    uniform_texture(g, "new_color", j->picture.color);
    uniform_texture(g, "new_reflection", j->picture.reflection);
    uniform_texture(g, "new_cover", j->picture.cover);
    uniform_texture(g, "new_sources", j->picture.sources);
    uniform_number(g, "still", change == CHANGED_NOTHING);
    uniform_number(g, "light_may_change", change > CHANGED_CAMERA);
    uniform_number(g, "frame_samples", j->request->output.samples);
    uniform_number(g, "most_frames", beliefs[change].frames);
    uniform_number(g, "tolerance", beliefs[change].tolerance);
    uniform_pair(g, "jitter_allowances", beliefs[change].inner_jitter, beliefs[change].outline_jitter);
    target_bind(g, &j->record->light);
    uniform_texture(g, "out_color", color);
    program_dispatch(g, color.width, color.height);
}

void temporal_pool(job *j, const surface_buffer *centres)
{
    gpu *g = j->gpu;
    const pooled_light *kept = &j->record->light;
    texture color = texture_create(g, GL_RGBA32F, centres->width, centres->height);
    texture_mark mark = textures_mark(g);
    pooled_light moved = pooled_light_create(g, centres->width, centres->height);
    /* The surfaces that pixels follow need no blending, so they go straight into the record. */
    moved.places = kept->places;
    moved.facings = kept->facings;
    reproject(j, centres, &moved);
    blend(j, &moved, color);
    textures_release(g, mark);
    j->picture.color = color;
    j->picture.reflection = kept->reflection;
    j->picture.cover = kept->cover;
    j->picture.sources = kept->sources;
    /* The shares in `stats` stay those of this frame's rays. */
    picture pooled = j->picture;
    resolve_figures(g, &pooled);
    j->picture.typical_light = pooled.typical_light;
}
