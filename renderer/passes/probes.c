#include "passes/probes.h"

#include <stdlib.h>

#include "passes/gbuffer.h"

/* As volume_fetch() in shaders/lib/probe_volumes.glsl reads it. */
typedef struct {
    vec4s centre, half_size, axes[3], trace_min, trace_max;
} volume_row;

probe_set probes_create(gpu *g, const vec3s *centres, int count, int side)
{
    probe_set probes = {.count = count, .columns = count ? (int)ceil(sqrt(count)) : 1, .side = count ? side : 1};
    int rows = count ? (count - 1) / probes.columns + 1 : 1;
    probes.atlas = surface_buffer_create(g, probes.columns * probes.side, rows * probes.side, false);
    texture_clear(g, probes.atlas.position);
    texture_clear(g, probes.atlas.shape);
    texture_clear(g, probes.atlas.ambient);

    vec4s *table = gpu_host_memory(g, (size_t)count, sizeof *table);
    for (int i = 0; table && i < count; i++) {
        int place = i % probes.columns + 256 * (i / probes.columns);
        table[i] = glms_vec4(centres[i], (float)place);
    }
    probes.centres = texture_create_table(g, GL_RGBA32F, (size_t)count, table);
    free(table);
    return probes;
}

region probe_square(const probe_set *probes, int index)
{
    int side = probes->side;
    return (region){index % probes->columns * side, index / probes->columns * side, side, side};
}

void probe_volumes_upload(job *j)
{
    size_t count = j->world.probe_count;
    parallax_kind parallax = j->request->probe_settings.parallax;
    volume_row *rows = gpu_host_memory(j->gpu, count, sizeof *rows);
    for (size_t i = 0; rows && i < count; i++) {
        const probe *p = &j->world.probes[i];
        bool ends_nest = i + 1 == count || p[1].depth != p->depth;
        rows[i] = (volume_row){.centre = glms_vec4(p->centre, p->falloff),
                               .half_size = glms_vec4(p->half_size, p->intensity),
                               .axes = {glms_vec4(p->rotation.col[0], p->ball),
                                        glms_vec4(p->rotation.col[1], parallax == PARALLAX_DEPTH),
                                        glms_vec4(p->rotation.col[2], ends_nest)},
                               .trace_min = glms_vec4(p->trace_min, parallax == PARALLAX_BOX),
                               .trace_max = glms_vec4(p->trace_max, 0)};
    }
    j->probe_volumes = texture_create_table(j->gpu, GL_RGBA32F, TEXELS(*rows) * count, rows);
    free(rows);
}
