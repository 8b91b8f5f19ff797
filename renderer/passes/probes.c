#include "passes/probes.h"

#include <stdlib.h>

#include "passes/gbuffer.h"

/* A probe is outdoors when the sky takes more than this share of its view. */
static const double OUTDOOR_SKY = 0.2;

/* As volume_fetch() in shaders/lib/probe_volumes.glsl reads it. */
typedef struct {
    vec4s centre, half_size, axes[3], trace_min, trace_max;
} volume_row;

probe_set probes_create(gpu *g, int count, int side)
{
    probe_set probes = {.count = count, .columns = count ? (int)ceil(sqrt(count)) : 1, .side = count ? side : 1};
    int rows = count ? (count - 1) / probes.columns + 1 : 1;
    probes.atlas = surface_buffer_create(g, probes.columns * probes.side, rows * probes.side, false);
    texture_clear(g, probes.atlas.position);
    texture_clear(g, probes.atlas.shape);
    texture_clear(g, probes.atlas.ambient);
    probes.centres = texture_create_table(g, GL_RGBA32F, (size_t)count, NULL);
    return probes;
}

static bool is_outdoors(const probe_set *probes, const vec4s *positions, int index)
{
    region square = probe_square(probes, index);
    int sky = 0;
    for (int y = square.y; y < square.y + square.height; y++)
        for (int x = square.x; x < square.x + square.width; x++)
            sky += positions[y * probes->atlas.width + x].w == 0;
    return sky > OUTDOOR_SKY * square.width * square.height;
}

void probes_describe(gpu *g, const probe_set *probes, const vec3s *centres, const probe_set *coarse)
{
    vec4s *positions = texture_read(g, coarse->atlas.position, GL_FLOAT);
    for (int i = 0; positions && i < probes->count; i++) {
        int place = i % probes->columns + 256 * (i / probes->columns) + 65536 * is_outdoors(coarse, positions, i);
        vec4s row = glms_vec4(centres[i], (float)place);
        texture_fill_table(g, probes->centres, (size_t)i, 1, &row);
    }
    free(positions);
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
