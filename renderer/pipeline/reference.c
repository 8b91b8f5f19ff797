#include "pipeline/reference.h"

#include "base/clock.h"
#include "gpu_scene/screens.h"
#include "pipeline/keys.h"
#include "techniques/pathtrace/reference.h"

/* Noise cannot be measured with fewer samples. A round multiplies them by at most GROWTH, so that a poor guess at the
 * speed does little harm. */
enum { FEWEST_SAMPLES = 2, GROWTH = 4, TURN_MS = 1000 };

void reference_hash(const job *j, hasher *hash)
{
    key_add_sky(j, hash);
    key_add_lights(j, true, hash);
    frames_hash(j, hash);
    hasher_add(hash, &j->world.static_assets, sizeof(digest));
    hasher_add(hash, &j->world.dynamic_assets, sizeof(digest));
    hasher_add(hash, j->world.origin, sizeof j->world.origin);
    mat4s seen = view_screen_matrix(&(view){.camera = j->eye, .width = 1, .height = 1});
    hasher_add(hash, &seen, sizeof seen);
    hasher_add(hash, &j->options.reference_seconds, sizeof j->options.reference_seconds);
}

/* Each round gives every pixel the same number of samples: as many as the last round's speed says will fit. */
static void trace_until(const job *j, tracing *work, double deadline)
{
    int wanted = j->request->output.samples, next = (int)fmin(fmax(FEWEST_SAMPLES, work->samples + 1), wanted);
    while (next > work->samples && gpu_ok(j->gpu)) {
        double began = clock_ms(), added = next - work->samples;
        tracing_advance(j, work, next);
        double now = clock_ms(), fitting = fmax(deadline - now, 0) * added / fmax(now - began, 1e-3);
        next = (int)fmin(fmin(next + fitting, (double)GROWTH * next), wanted);
    }
}

void reference_picture(job *j, timer *t)
{
    timer_start(t, PASS_REFERENCE);
    texture_mark scratch;
    tracing work = tracing_begin(j, &scratch);
    picture *made = &j->picture;
    double began = clock_ms(), allowed_ms = 1000 * j->options.reference_seconds, left_ms = allowed_ms - made->cost_ms;
    if (allowed_ms > 0)
        trace_until(j, &work, began + (j->options.in_turns ? fmin(left_ms, TURN_MS) : left_ms));
    else
        tracing_advance(j, &work, j->request->output.samples);
    made->cost_ms += clock_ms() - began;
    made->traced_samples = work.samples;
    bool another_fits = made->cost_ms * (work.samples + 1) < allowed_ms * work.samples;
    made->paused =
        j->options.in_turns && left_ms > TURN_MS && another_fits && work.samples < j->request->output.samples;
    if (!made->paused)
        tracing_resolve(j, &work);
    textures_release(j->gpu, scratch);
}
