#include "techniques/pathtrace/reference.h"

#include <stdlib.h>

#include "base/clock.h"
#include "techniques/pathtrace/guide.h"

enum { NOISE_TILE = 8 };

/* Noise cannot be measured with fewer samples. A round multiplies them by at most GROWTH, so that a poor guess at the
 * speed does little harm. */
enum { FEWEST_SAMPLES = 2, GROWTH = 4, TURN_MS = 1000 };

static void sums_bind(gpu *g, const picture *sums)
{
    uniform_texture(g, "sum_color", sums->color);
    uniform_texture(g, "sum_odd", sums->odd);
    uniform_texture(g, "sum_reflection", sums->reflection);
    uniform_texture(g, "sum_cover", sums->cover);
    uniform_texture(g, "sum_caught", sums->sources);
    uniform_texture(g, "sum_unlit", sums->unlit);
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

static void add_batch(gpu *g, const wavefront *w, const path_batch *batch, const picture *sums)
{
    wavefront_trace(g, w, batch);
    program_use(g, "reference_sum", w->has.catchers ? "CATCHERS" : "", w->has.unlit ? "UNLIT" : "", NULL);
    sums_bind(g, sums);
    wavefront_run(g, w, batch, batch->pixel_count);
}

/* Brings every pixel up to `samples`. */
static void trace_to(gpu *g, const wavefront *w, picture *sums, int samples)
{
    int pixels = w->view->width * w->view->height;
    while (sums->traced_samples < samples) {
        path_batch batch = {.pixel_stride = 1, .first_sample = sums->traced_samples};
        batch.run_length = (int)fmin(samples - batch.first_sample, SAMPLE_SPAN - batch.first_sample % SAMPLE_SPAN);
        for (; batch.first_pixel < pixels && gpu_ok(g); batch.first_pixel += batch.pixel_count) {
            batch.pixel_count = (int)fmin(pixels - batch.first_pixel, (double)w->capacity / batch.run_length);
            add_batch(g, w, &batch, sums);
        }
        sums->traced_samples += batch.run_length;
    }
    gpu_wait(g);
}

/* Each round gives every pixel the same number of samples: as many as the last round's speed says will fit. */
static void trace_until(gpu *g, const wavefront *w, picture *sums, double deadline)
{
    int wanted = w->quality->samples, next = (int)fmin(fmax(FEWEST_SAMPLES, sums->traced_samples + 1), wanted);
    while (next > sums->traced_samples && gpu_ok(g)) {
        double began = clock_ms(), added = next - sums->traced_samples;
        trace_to(g, w, sums, next);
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
    bool resumed = made->paused;
    if (!resumed)
        *made = sums_create(g, v->width, v->height, scene_has(s->world, INSTANCE_UNLIT));
    if (!resumed && limit.in_turns)
        made->guide = guide_trees_create(g, v, q);
    texture_mark mark = textures_mark(g);
    texture trees = made->guide.id ? made->guide : guide_trees_create(g, v, q);
    wavefront w = wavefront_create(g, s, v, q, guide_of(trees, v, q));
    /* A driver may compile only at the first dispatch. */
    add_batch(g, &w, &(path_batch){.run_length = 1}, made);
    gpu_wait(g);
    double began = clock_ms(), allowed_ms = 1000 * limit.seconds, left_ms = allowed_ms - made->cost_ms;
    if (!resumed)
        guide_learn(g, &w);
    if (allowed_ms > 0)
        trace_until(g, &w, made, began + (limit.in_turns ? fmin(left_ms, TURN_MS) : left_ms));
    else
        trace_to(g, &w, made, q->samples);
    made->cost_ms += clock_ms() - began;
    int samples = made->traced_samples;
    bool another_fits = made->cost_ms * (samples + 1) < allowed_ms * samples;
    made->paused = limit.in_turns && left_ms > TURN_MS && another_fits && samples < q->samples;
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
