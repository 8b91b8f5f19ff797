#include "techniques/probes/probes.h"

#include <stdlib.h>

#include "techniques/gbuffer/gbuffer.h"

/* A probe is outdoors when the sky takes more than this share of its view. */
static const double OUTDOOR_SKY = 0.2;

/* As probe_fetch() in shaders/resources/probe_march.glsl reads it. */
typedef struct {
    vec3s centre;
    uint32_t bits;
} centre_row;

enum { OUTDOORS = 1 << 16, PLAIN_MAP = 1 << 19, AIR_SHIFT = 20 };

/* As volume_fetch() in shaders/resources/probe_volumes.glsl reads it. */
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

static void use_on_planes(gpu *g, const char *program, const probe_set *probes)
{
    program_use(g, program, NULL);
    uniform_texture(g, "probe_planes", probes->atlas.planes);
    uniform_texture(g, "probe_centres", probes->centres);
    uniform_number(g, "probe_side", probes->side);
    uniform_number(g, "probe_pool", probes->pool);
}

/* Numbers the groups of probes that open space connects. */
static void number_airs(gpu *g, const probe_set *probes, centre_row *rows)
{
    int count = probes->count;
    texture found = texture_create(g, GL_RGBA8, count, count);
    use_on_planes(g, "probe_links", probes);
    uniform_texture(g, "out_links", found);
    program_dispatch(g, count, count);
    uint32_t *links = texture_read(g, found, GL_UNSIGNED_BYTE), *air = gpu_host_memory(g, (size_t)count, sizeof *air);
    for (int i = 0; air && i < count; i++)
        air[i] = (uint32_t)i;
    for (int pair = 0; air && pair < count * count; pair++) {
        uint32_t from = air[pair / count], to = air[pair % count];
        for (int i = 0; links[pair] && from != to && i < count; i++)
            air[i] = air[i] == from ? to : air[i];
    }
    for (int i = 0; air && i < count; i++)
        rows[i].bits |= air[i] << AIR_SHIFT;
    free(links);
    free(air);
}

void probes_describe(gpu *g, probe_set *probes, probe_set *coarse, const probe_place *places)
{
    vec4s *positions = texture_read(g, coarse->atlas.position, GL_FLOAT);
    centre_row *rows = gpu_host_memory(g, (size_t)probes->count, sizeof *rows);
    if (rows) {
        for (int i = 0; i < probes->count; i++)
            rows[i] = (centre_row){places[i].centre, places[i].plain                     ? PLAIN_MAP
                                                     : is_outdoors(coarse, positions, i) ? OUTDOORS
                                                                                         : 0};
        for (int i = 0; i < probes->count; i++)
            if (places[i].loaded)
                probes->box = add_surfaces(probes->box, coarse, positions, i);
        coarse->box = probes->box;
        describe(g, probes, rows);
        number_airs(g, probes, rows);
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
    copy_square(g, from->atlas.arriving, to->atlas.arriving, probe_square(to, index));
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

void probes_find_homes(job *j)
{
    gpu *g = j->gpu;
    texture marked = texture_create(g, GL_RGBA32UI, j->probes.centres.width, 1);
    use_on_planes(g, "probe_visibility", &j->probes);
    uniform_floats(g, "camera", j->eye.position.raw);
    uniform_texture(g, "out_centres", marked);
    program_dispatch(g, marked.width, 1);
    j->probes.centres = marked;
}

vec3s probe_centre(gpu *g, const probe_set *probes, int index)
{
    centre_row row = {0};
    if (gpu_ok(g))
        glGetTextureSubImage(probes->centres.id, 0, index, 0, 0, 1, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, sizeof row,
                             &row);
    return row.centre;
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
                               .trace_min = glms_vec4(p->trace_min, parallax != PARALLAX_NONE),
                               .trace_max = glms_vec4(p->trace_max, 0)};
    }
    j->probe_volumes = texture_create_table(j->gpu, GL_RGBA32F, TEXELS(*rows) * count, rows);
    free(rows);
}
