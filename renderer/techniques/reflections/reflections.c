#include "techniques/reflections/reflections.h"

#include "gpu_scene/screens.h"

void reflections_add(const job *j, const ray_batch *rays, const screen_answers *screen, const frame_sums *sums)
{
    gpu *g = j->gpu;

    program_use(g, "reflections", hierarchy_macro(j, rays), frames_macro(j), NULL);
    hierarchy_bind(j, rays, screen);
    frame_sums_bind(g, sums);

    uniform_number(g, "frame_share", (double)j->request->output.samples / rays->count);
    blocks_dispatch(g, &rays->blocks);
}
