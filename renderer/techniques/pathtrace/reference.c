#include "techniques/pathtrace/reference.h"

#include <stdlib.h>

#include "base/clock.h"
#include "gpu_scene/selection.h"

/* A step traces two rays, and through glass up to 17. shaders/gpu_scene/bvh.glsl says how many a dispatch may have. */
enum { STEPS = 32, STEPS_WITH_GLASS = 6 };
enum { SOFTWARE_TILE = 96, HARDWARE_TILE = 512, PATH_TEXELS = 5, NOISE_TILE = 8 };

/* Noise cannot be measured with fewer samples. A round multiplies them by at most GROWTH, so that a poor guess at the
 * speed does little harm. */
enum { FEWEST_SAMPLES = 2, GROWTH = 4, TURN_MS = 1000 };

/* What the scene has that the shader can be compiled without. */
typedef struct {
    bool maps, translucent, glass, coats, flagged, catchers;
} traced_features;

typedef struct {
    const view *view;
    const quality *quality;
    const picture *sums;
    traced_features has;
    texture paths, unfinished;
    texture instance_reflected;
    int samples; /* that every pixel has */
} tracing;

static traced_features features_of(const scene *world)
{
    const unsigned usual = INSTANCE_CASTS_SHADOW | INSTANCE_IN_REFLECTIONS;
    traced_features has = {0};
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        const material *m = &world->materials[placed->material];
        if (placed->flags & INSTANCE_HAIRLINE)
            continue;
        has.maps |= instance_is_mapped(world, placed);
        has.translucent |= m->one_sided || placed->flags & (INSTANCE_BLENDED | INSTANCE_ALPHA_VARIES);
        has.glass |= m->transmission > 0;
        has.coats |= m->clearcoat > 0;
        has.catchers |= (placed->flags & INSTANCE_CATCHER) != 0;
        has.flagged |= has.catchers || (placed->flags & usual) != usual;
    }
    return has;
}

static texture reflected_instances(gpu *g, const gpu_scene *s)
{
    uint32_t *rows = gpu_host_memory(g, s->world->instance_count, sizeof *rows);
    for (size_t i = 0; rows && i < s->world->instance_count; i++)
        rows[i] = s->world->instances[i].flags & INSTANCE_IN_REFLECTIONS;
    texture table = texture_create_table(g, GL_R32UI, s->world->instance_count, rows);
    free(rows);
    return table;
}

static void sums_bind(gpu *g, const picture *sums)
{
    uniform_texture(g, "sum_color", sums->color);
    uniform_texture(g, "sum_odd", sums->odd);
    uniform_texture(g, "sum_reflection", sums->reflection);
    uniform_texture(g, "sum_cover", sums->cover);
    uniform_texture(g, "sum_caught", sums->sources);
    uniform_texture(g, "sum_unlit", sums->unlit);
}

static void use_tracer(gpu *g, const gpu_scene *s, const tracing *work)
{
    traced_features has = work->has;
    bool culled = s->lights.grid.level_count > 0;
    program_use(g, "reference", bvh_macro(&s->tlas), maps_macro(&s->maps), screens_macro(s->world),
                has.maps ? "MAPS" : "", culled || s->world->light_count > 0 ? "LIGHTS" : "", culled ? "CULLED" : "",
                s->lights.any_box ? "BOXES" : "", s->sky_distribution.rows > 0 ? "SKY_MAP" : "",
                environment_is_split(&s->environment) ? "SKIES_APART" : "", s->emitters.count > 0 ? "EMITTERS" : "",
                has.translucent ? "TRANSLUCENT" : "", has.coats ? "COATS" : "",
                work->view->camera.aperture > 0 ? "DEFOCUSED" : "", has.flagged ? "FLAGGED" : "",
                has.catchers ? "CATCHERS" : "", work->sums->unlit.id ? "UNLIT" : "", NULL);
}

static void tracer_bind(gpu *g, const gpu_scene *s, const tracing *work)
{
    use_tracer(g, s, work);
    gpu_scene_bind(g, s);
    view_bind(g, work->view);
    sums_bind(g, work->sums);
    uniform_number(g, "faint_roughness", work->quality->faint_roughness);
    uniform_texture(g, "instance_reflected", work->instance_reflected);
    uniform_texture(g, "paths", work->paths);
    uniform_texture(g, "out_unfinished", work->unfinished);
    uniform_number(g, "backdrop", work->quality->backdrop);
    uniform_number(g, "near", work->view->camera.near);
    uniform_number(g, "seed", work->quality->seed);
    uniform_number(g, "run_bits", ceil(log2(ceil(work->quality->samples / 2.0))));
    uniform_number(g, "steps", work->has.glass ? STEPS_WITH_GLASS : STEPS);
    uniform_number(g, "first_sample", work->samples);
}

static void trace_tile(gpu *g, const gpu_scene *s, const tracing *work, region tile, int samples)
{
    bool unfinished = true;
    for (bool resumed = false; unfinished && gpu_ok(g); resumed = true) {
        texture_clear(g, work->unfinished);
        tracer_bind(g, s, work);
        uniform_pair(g, "corner", tile.x, tile.y);
        uniform_number(g, "end_sample", samples);
        uniform_number(g, "resumed", resumed);
        program_dispatch(g, tile.width, tile.height);
        gpu_wait(g);
        float *mark = texture_read(g, work->unfinished, GL_FLOAT);
        unfinished = mark && mark[0] > 0;
        free(mark);
    }
}

static picture sums_create(gpu *g, int width, int height, bool with_unlit)
{
    picture sums = picture_create(g, width, height, with_unlit);
    sums.odd = texture_create_zeroed(g, GL_RGBA32F, width, height);
    texture_clear(g, sums.color);
    texture_clear(g, sums.reflection);
    texture_clear(g, sums.cover);
    texture_clear(g, sums.sources);
    return sums;
}

static tracing tracing_begin(gpu *g, const gpu_scene *s, const view *v, const quality *q, const picture *sums)
{
    int side = g->device.software ? SOFTWARE_TILE : HARDWARE_TILE;
    tracing work = {v,
                    q,
                    sums,
                    features_of(s->world),
                    .paths = texture_create_zeroed(g, GL_RGBA32F, PATH_TEXELS * side, side),
                    .unfinished = texture_create(g, GL_RGBA32F, 1, 1),
                    .instance_reflected = reflected_instances(g, s)};
    /* A driver may compile only at the first dispatch. */
    trace_tile(g, s, &work, (region){0, 0, 1, 1}, 0);
    work.samples = sums->traced_samples;
    return work;
}

/* Brings every pixel up to `samples`. */
static void tracing_advance(gpu *g, const gpu_scene *s, tracing *work, int samples)
{
    int width = work->view->width, height = work->view->height, side = work->paths.height;
    for (int y = 0; y < height; y += side)
        for (int x = 0; x < width; x += side)
            trace_tile(g, s, work, (region){x, y, (int)fmin(side, width - x), (int)fmin(side, height - y)}, samples);
    work->samples = samples;
}

/* Each round gives every pixel the same number of samples: as many as the last round's speed says will fit. */
static void trace_until(gpu *g, const gpu_scene *s, tracing *work, double deadline)
{
    int wanted = work->quality->samples, next = (int)fmin(fmax(FEWEST_SAMPLES, work->samples + 1), wanted);
    while (next > work->samples && gpu_ok(g)) {
        double began = clock_ms(), added = next - work->samples;
        tracing_advance(g, s, work, next);
        double now = clock_ms(), fitting = fmax(deadline - now, 0) * added / fmax(now - began, 1e-3);
        next = (int)fmin(fmin(next + fitting, (double)GROWTH * next), wanted);
    }
}

static void resolve(gpu *g, const quality *q, picture *made)
{
    program_use(g, "reference_resolve", made->unlit.id ? "UNLIT" : "", NULL);
    sums_bind(g, made);
    uniform_number(g, "backdrop", q->backdrop);
    uniform_number(g, "samples", made->traced_samples);
    program_dispatch(g, made->color.width, made->color.height);
    picture_measure(g, made);
}

void reference_trace(gpu *g, const gpu_scene *s, const view *v, const quality *q, time_limit limit, picture *made)
{
    if (!made->paused)
        *made = sums_create(g, v->width, v->height, scene_has(s->world, INSTANCE_UNLIT));
    texture_mark mark = textures_mark(g);
    tracing work = tracing_begin(g, s, v, q, made);
    double began = clock_ms(), allowed_ms = 1000 * limit.seconds, left_ms = allowed_ms - made->cost_ms;
    if (allowed_ms > 0)
        trace_until(g, s, &work, began + (limit.in_turns ? fmin(left_ms, TURN_MS) : left_ms));
    else
        tracing_advance(g, s, &work, q->samples);
    made->cost_ms += clock_ms() - began;
    made->traced_samples = work.samples;
    bool another_fits = made->cost_ms * (work.samples + 1) < allowed_ms * work.samples;
    made->paused = limit.in_turns && left_ms > TURN_MS && another_fits && work.samples < q->samples;
    if (!made->paused)
        resolve(g, q, made);
    textures_release(g, mark);
}

double reference_noise(gpu *g, const picture *made, double exposure, tonemap_kind tonemap)
{
    if (made->traced_samples < 2 || made->paused)
        return NAN;
    int width = made->color.width, height = made->color.height;
    texture_mark mark = textures_mark(g);
    texture errors = texture_create(g, GL_RGBA32F, (width - 1) / NOISE_TILE + 1, (height - 1) / NOISE_TILE + 1);
    program_use(g, "reference_noise", NULL);
    uniform_texture(g, "color", made->color);
    uniform_texture(g, "odd", made->odd);
    uniform_pair(g, "picture_size", width, height);
    uniform_number(g, "tile", NOISE_TILE);
    uniform_number(g, "tonemap_kind", tonemap);
    uniform_number(g, "gain", exp2(exposure));
    uniform_number(g, "odd_share", floor(made->traced_samples / 2.0) / made->traced_samples);
    uniform_texture(g, "out_errors", errors);
    program_dispatch(g, errors.width, errors.height);
    float *squares = texture_read(g, errors, GL_FLOAT);
    double total = 0;
    for (size_t i = 0; squares && i < (size_t)errors.width * errors.height; i++)
        total += squares[4 * i];
    free(squares);
    textures_release(g, mark);
    return sqrt(total / width / height);
}
