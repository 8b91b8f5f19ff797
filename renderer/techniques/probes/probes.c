#include "techniques/probes/probes.h"

#include <stdlib.h>

#include "gpu/program.h"
#include "gpu/row.h"
#include "tables/lights.h"

/* A probe is outdoors when the sky takes more than this share of its view. */
static const double OUTDOOR_SKY = 0.2;

/* As probe_fetch() in shaders/resources/probe_march.glsl reads it. */
typedef struct {
    vec3s centre;
    uint32_t bits;
} centre_row;

ROW(volume_row, VOLUME_ROW);

probe_set probes_create(gpu *g, int count, int side)
{
    probe_set probes = {.count = count, .columns = count ? (int)ceil(sqrt(count)) : 1, .side = count ? side : 1};
    int rows = count ? (count - 1) / probes.columns + 1 : 1;
    probes.atlas = gbuffer_create(g, probes.columns * probes.side, rows * probes.side, NULL);
    texture_clear(g, probes.atlas.position);
    texture_clear(g, probes.atlas.normal);
    texture_clear(g, probes.atlas.ambient);
    probes.centres = texture_create_zeroed(g, GL_RGBA32UI, count + 1, 1);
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

/* A loaded probe may hold things that the scene no longer has. */
static bounds add_surfaces(bounds box, const probe_set *probes, const vec4s *positions, int index)
{
    region square = probe_square(probes, index);
    for (int y = square.y; y < square.y + square.height; y++) {
        for (int x = square.x; x < square.x + square.width; x++) {
            vec4s texel = positions[y * probes->atlas.width + x];
            box = texel.w > 0 ? bounds_add_point(box, glms_vec3(texel)) : box;
        }
    }
    return box;
}

static void describe(gpu *g, const probe_set *probes, const centre_row *rows)
{
    for (int i = 0; gpu_ok(g) && i < probes->count; i++) {
        centre_row row = rows[i];
        row.bits |= (uint32_t)(i % probes->columns | i / probes->columns << 8);
        glTextureSubImage2D(probes->centres.id, 0, i, 0, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, &row);
    }
}

/* Numbers the groups of probes that open space connects. */
static void number_regions(gpu *g, const probe_set *probes, centre_row *rows)
{
    int count = probes->count;
    texture found = texture_create(g, GL_RGBA8, count, count);
    program_use(g, "probe_links", NULL);
    probe_set_bind(g, probes);
    uniform_texture(g, "out_links", found);
    program_dispatch(g, count, count);
    uint32_t *links = texture_read(g, found, GL_UNSIGNED_BYTE),
             *regions = gpu_host_memory(g, (size_t)count, sizeof *regions);
    for (int i = 0; regions && i < count; i++)
        regions[i] = (uint32_t)i;
    for (int pair = 0; regions && pair < count * count; pair++) {
        uint32_t from = regions[pair / count], to = regions[pair % count];
        for (int i = 0; links[pair] && from != to && i < count; i++)
            regions[i] = regions[i] == from ? to : regions[i];
    }
    for (int i = 0; regions && i < count; i++)
        rows[i].bits |= regions[i] << PROBE_REGION_SHIFT;
    free(links);
    free(regions);
}

void probes_describe(gpu *g, probe_set *probes, probe_set *coarse, const probe_place *places)
{
    vec4s *positions = texture_read(g, coarse->atlas.position, GL_FLOAT);
    centre_row *rows = gpu_host_memory(g, (size_t)probes->count, sizeof *rows);
    if (rows) {
        for (int i = 0; i < probes->count; i++)
            rows[i] = (centre_row){places[i].centre, places[i].plain                     ? PROBE_PLAIN
                                                     : is_outdoors(coarse, positions, i) ? PROBE_OUTDOORS
                                                                                         : 0};
        for (int i = 0; i < probes->count; i++)
            if (places[i].loaded)
                probes->box = add_surfaces(probes->box, coarse, positions, i);
        coarse->box = probes->box;
        describe(g, probes, rows);
        number_regions(g, probes, rows);
        describe(g, probes, rows);
        describe(g, coarse, rows);
    }
    free(positions);
    free(rows);
}

static void copy_square(gpu *g, texture from, texture to, region r)
{
    if (gpu_ok(g))
        glCopyImageSubData(from.id, GL_TEXTURE_2D, 0, r.x, r.y, 0, to.id, GL_TEXTURE_2D, 0, r.x, r.y, 0, r.width,
                           r.height, 1);
}

void probe_copy_light(gpu *g, const probe_set *from, const probe_set *to, int index)
{
    copy_square(g, from->atlas.irradiance, to->atlas.irradiance, probe_square(to, index));
    copy_square(g, from->atlas.ambient, to->atlas.ambient, probe_square(to, index));
}

void probes_measure(gpu *g, probe_set *probes)
{
    vec4s *ambient = texture_read(g, probes->atlas.ambient, GL_FLOAT);
    probes->dimmest = INFINITY;
    for (int i = 0; ambient && i < probes->count; i++) {
        region square = probe_square(probes, i);
        double sum = 0, lit = 0;
        for (int y = square.y; y < square.y + square.height; y++) {
            for (int x = square.x; x < square.x + square.width; x++) {
                vec4s texel = ambient[y * probes->atlas.width + x];
                sum += (texel.x + texel.y + texel.z) / 3;
                lit += texel.x + texel.y + texel.z > 0;
            }
        }
        probes->dimmest = fminf(probes->dimmest, lit > 0 ? (float)(sum / lit) : 0);
    }
    free(ambient);
}

vec3s probe_centre(gpu *g, const probe_set *probes, int index)
{
    centre_row row = {0};
    if (gpu_ok(g))
        glGetTextureSubImage(probes->centres.id, 0, index, 0, 0, 1, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, sizeof row,
                             &row);
    return row.centre;
}

static texture volumes_upload(gpu *g, const scene *world, parallax_kind parallax)
{
    size_t count = world->probe_count;
    volume_row *rows = gpu_host_memory(g, count, sizeof *rows);
    for (size_t i = 0; rows && i < count; i++) {
        const probe *p = &world->probes[i];
        bool ends_nest = i + 1 == count || p[1].depth != p->depth;
        rows[i] = (volume_row){p->centre,          p->falloff, p->half_size,       p->intensity,
                               p->rotation.col[0], p->ball,    p->rotation.col[1], parallax == PARALLAX_DEPTH,
                               p->rotation.col[2], ends_nest,  p->trace_min,       parallax != PARALLAX_NONE,
                               p->trace_max};
    }
    texture table = texture_create_table(g, GL_RGBA32UI, TEXELS(*rows) * count, rows);
    free(rows);
    return table;
}

probe_tier probes_for_camera(gpu *g, probe_set probes, const gpu_scene *s, const probe_settings *settings, vec3s eye)
{
    const scene *world = s->world;
    probe_tier tier = {.set = probes,
                       .volumes = volumes_upload(g, world, settings->parallax),
                       .volume_count = (int)world->probe_count,
                       .everywhere = settings->enabled && settings->automatic,
                       .own_lookups =
                           probes.any_plain || (world->probe_count > 0 && settings->parallax != PARALLAX_DEPTH)};
    for (size_t i = 0; i < world->probe_count; i++)
        tier.any_loaded |= world->probes[i].spec->map.reference != NULL;
    tier.set.centres = texture_create(g, GL_RGBA32UI, probes.centres.width, 1);
    bool automatic = probes.pool > tier.volume_count;
    program_use(g, "probe_visibility", automatic ? "AUTOMATIC" : "", automatic ? bvh_macro(&s->tlas) : "", NULL);
    gpu_scene_bind(g, s);
    uniform_number(g, "first_automatic", tier.volume_count);
    probe_set_bind(g, &probes);
    uniform_floats(g, "camera", eye.raw);
    uniform_texture(g, "out_centres", tier.set.centres);
    program_dispatch(g, tier.set.centres.width, 1);
    return tier;
}
