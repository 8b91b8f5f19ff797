#include "techniques/pathtrace/guide.h"

#include "tables/paths.h"

enum { FEWEST_PATHS = 40000, USUAL_PATHS = 300000, MOST_PATHS = 1000000 };

/* A tenth of the picture's, but for a large one not much more than the two samples that no time limit stops. */
static double paths_to_learn_from(const view *v, const quality *q)
{
    double pixels = (double)v->width * v->height;
    double paths = fmin(0.1 * pixels * q->samples, fmin(fmax(4 * pixels, USUAL_PATHS), MOST_PATHS));
    return paths < FEWEST_PATHS ? 0 : paths;
}

/* An image reads as zeros beyond its edge. */
texture guide_trees_create(gpu *g, const view *v, const quality *q)
{
    return texture_create_zeroed(g, GL_RGBA32F, GUIDE_TEXELS, paths_to_learn_from(v, q) > 0 ? GUIDE_CELLS : 1);
}

/* The more paths, the smaller the cells. Each is split further by the way that surfaces face. */
path_guide guide_of(texture trees, const view *v, const quality *q)
{
    const double paths_in_a_cell = 30000;
    return (path_guide){
        trees, sqrt(paths_in_a_cell / fmax(paths_to_learn_from(v, q), paths_in_a_cell) * v->width * v->height)};
}

static void tally(gpu *g, const wavefront *w, const path_batch *batch, texture tallies)
{
    wavefront_trace(g, w, batch);
    program_use(g, "guide_tally", NULL);
    uniform_texture(g, "tallies", tallies);
    wavefront_run(g, w, batch, batch->pixel_count * batch->run_length);
}

/* Tallies about so many paths, spread over the picture, and makes the guide anew. Returns the next sample's number. */
static int learn_round(gpu *g, const wavefront *w, texture tallies, double paths, int first_sample)
{
    int pixels = w->view->width * w->view->height, stride = (int)fmax(round(pixels / paths), 1);
    while (stride > 1 && w->view->width % stride == 0)
        stride++;
    path_batch batch = {.pixel_stride = stride, .first_sample = first_sample, .learning = true};
    batch.run_length = (int)fmin(fmax(round(paths / pixels), 1), SAMPLE_SPAN);
    for (; batch.first_pixel < pixels && gpu_ok(g); batch.first_pixel += batch.pixel_count * stride) {
        int left = (pixels - batch.first_pixel - 1) / stride + 1, fitting = w->capacity / batch.run_length;
        batch.pixel_count = left < fitting ? left : fitting;
        tally(g, w, &batch, tallies);
    }
    program_use(g, "guide_build", NULL);
    uniform_texture(g, "tallies", tallies);
    /* Only a path's own rays teach where the sky is, so shadow rays take it over after the last round. */
    uniform_number(g, "windows", first_sample > 0 && !w->has.flagged);
    uniform_texture(g, "out_guide", w->guide.trees);
    wavefront_run(g, w, &batch, GUIDE_CELLS);
    return first_sample + batch.run_length;
}

void guide_learn(gpu *g, const wavefront *w)
{
    double paths = paths_to_learn_from(w->view, w->quality);
    if (paths == 0)
        return;
    texture_mark mark = textures_mark(g);
    texture tallies = texture_create_zeroed(g, GL_R32UI, GUIDE_BINS * GUIDE_TALLY_WORDS, GUIDE_CELLS);
    /* The second round is guided by the first, and so looks closer at what is bright. */
    int next_sample = learn_round(g, w, tallies, paths / 3, 0);
    learn_round(g, w, tallies, paths * 2 / 3, next_sample);
    textures_release(g, mark);
}
