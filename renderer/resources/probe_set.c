#include "resources/probe_set.h"

#include "gpu/program.h"

region probe_square(const probe_set *probes, int index)
{
    int side = probes->side;
    return (region){index % probes->columns * side, index / probes->columns * side, side, side};
}

void probe_set_bind(gpu *g, const probe_set *probes)
{
    gbuffer_bind_as(g, &probes->atlas, "probe_");
    uniform_texture(g, "probe_centres", probes->centres);
    uniform_number(g, "probe_side", probes->side);
    uniform_pair(g, "probe_jitter", 0, 0);
    uniform_number(g, "probe_pool", probes->pool);
    uniform_number(g, "global_probe", probes->global);
    /* A room's walls lie on its bounds. */
    bounds box = bounds_is_empty(probes->box) ? (bounds){0} : probes->box;
    float pad = 0.01F * bounds_radius(box);
    box = (bounds){glms_vec3_subs(box.min, pad), glms_vec3_adds(box.max, pad)};
    uniform_floats(g, "static_min", box.min.raw);
    uniform_floats(g, "static_max", box.max.raw);
}

void probe_tier_bind(gpu *g, const probe_tier *tier)
{
    probe_set_bind(g, &tier->set);
    uniform_texture(g, "probe_volumes", tier->volumes);
    uniform_number(g, "probe_volume_count", tier->volume_count);
    uniform_number(g, "probes_everywhere", tier->everywhere);
}
