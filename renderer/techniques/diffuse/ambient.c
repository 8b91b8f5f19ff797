#include "techniques/diffuse/ambient.h"

#include "gpu_scene/environment.h"
#include "gpu_scene/screens.h"
#include "techniques/temporal/temporal.h"

void ambient_spread(const job *j, const gathered_light *light, const surface_buffer *surfaces, vec2s jitter,
                    const frame_sums *sums)
{
    gpu *g = j->gpu;
    program_use(g, "ambient", sums ? "PICTURE" : "", sums && sums->cover.id ? "SHEER" : "", frames_macro(j), NULL);
    rays_bind(j, &(ray_batch){.senders = surfaces, .count = 1});
    environment_bind(j, SKY_DIFFUSE);
    gathered_light_bind(g, light);
    uniform_pair(g, "jitter", jitter.x, jitter.y);
    uniform_texture(g, "out_ambient", surfaces->ambient);
    if (sums) {
        frame_sums_bind(g, sums);
        uniform_number(g, "frames", temporal_samples(j));
        uniform_texture(g, "direct", surfaces->direct);
        uniform_texture(g, "arriving", surfaces->arriving);
        uniform_number(g, "screen_roughness", j->request->ssr.max_roughness);
    }
    blocks_dispatch(g, &surfaces->shown);
}
