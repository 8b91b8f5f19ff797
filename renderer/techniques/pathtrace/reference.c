#include "techniques/pathtrace/reference.h"

#include <stdlib.h>

#include "gpu_scene/acceleration.h"
#include "gpu_scene/emitters.h"
#include "gpu_scene/maps.h"
#include "gpu_scene/materials.h"
#include "gpu_scene/screens.h"
#include "techniques/accumulation/resolve.h"
#include "techniques/direct/lighting.h"
#include "techniques/output/output.h"
#include "techniques/pathtrace/reference_sky.h"

/* A step traces two rays, and through glass up to 17. shaders/gpu_scene/bvh.glsl says how many a dispatch may have. */
enum { STEPS = 32, STEPS_WITH_GLASS = 6 };
enum { SOFTWARE_TILE = 96, HARDWARE_TILE = 512, PATH_TEXELS = 4, NOISE_BLOCK = 8 };

static traced_features features_of(const scene *world)
{
    const unsigned usual = INSTANCE_CASTS_SHADOW | INSTANCE_IN_REFLECTIONS;
    traced_features has = {0};
    for (size_t i = 0; i < world->instance_count; i++) {
        const instance *placed = &world->instances[i];
        const material *m = &world->materials[placed->material];
        has.maps |= instance_is_mapped(world, placed);
        has.sheer |= m->one_sided || placed->flags & (INSTANCE_BLENDED | INSTANCE_ALPHA_VARIES);
        has.glass |= m->transmission > 0;
        has.coats |= m->clearcoat > 0;
        has.catchers |= (placed->flags & INSTANCE_CATCHER) != 0;
        has.flagged |= has.catchers || (placed->flags & usual) != usual;
    }
    return has;
}

/* The last row is that of all lights of type `points`. */
static texture shadowed_lights(const job *j)
{
    uint32_t *rows = gpu_host_memory(j->gpu, j->lights.count + 1, sizeof *rows);
    for (size_t i = 0; rows && i < j->lights.count; i++)
        rows[i] = j->lights.all[i].shadows;
    texture table = texture_create_table(j->gpu, GL_R32UI, j->lights.count + 1, rows);
    free(rows);
    return table;
}

static texture reflected_instances(const job *j)
{
    uint32_t *rows = gpu_host_memory(j->gpu, j->world.instance_count, sizeof *rows);
    for (size_t i = 0; rows && i < j->world.instance_count; i++)
        rows[i] = j->world.instances[i].flags & INSTANCE_IN_REFLECTIONS;
    texture table = texture_create_table(j->gpu, GL_R32UI, j->world.instance_count, rows);
    free(rows);
    return table;
}

static void sums_bind(gpu *g, const picture *sums)
{
    uniform_texture(g, "sum_color", sums->color);
    uniform_texture(g, "sum_odd", sums->odd);
    uniform_texture(g, "sum_reflection", sums->reflection);
    uniform_texture(g, "sum_cover", sums->cover);
    uniform_texture(g, "sum_caught", sums->sources);
}

static void use_tracer(const job *j, const tracing *work)
{
    traced_features has = work->has;
    bool culled = j->lights.grid.level_count > 0;
    program_use(j->gpu, "reference", trees_macro(j), maps_macro(j), frames_macro(j), has.maps ? "MAPS" : "",
                culled || j->world.light_count > 0 ? "LIGHTS" : "", culled ? "CULLED" : "",
                j->lights.any_box ? "BOXES" : "", reference_sky_plain(j) ? "" : "SKY_MAP",
                reference_skies_apart(j) ? "SKIES_APART" : "", work->emitters.count > 0 ? "EMITTERS" : "",
                has.sheer ? "SHEER" : "", has.glass ? "GLASS" : "", has.coats ? "COATS" : "",
                has.flagged ? "FLAGGED" : "", has.catchers ? "CATCHERS" : "", NULL);
}

static void tracer_bind(const job *j, const tracing *work)
{
    gpu *g = j->gpu;
    const output_spec *output = &j->request->output;
    view v = view_of(j->eye, output->width, output->height);
    use_tracer(j, work);
    trees_bind(j);
    lights_bind(j);
    frames_bind(j);
    reference_sky_bind(j);
    view_bind(g, &v);
    sums_bind(g, &j->picture);
    uniform_texture(g, "brdf_table", j->brdf_table);
    uniform_texture(g, "light_shadowed", work->light_shadowed);
    uniform_texture(g, "instance_reflected", work->instance_reflected);
    uniform_texture(g, "emitter_table", work->emitters.table);
    uniform_number(g, "emitter_count", work->emitters.count);
    uniform_number(g, "emitter_power", work->emitters.power);
    uniform_texture(g, "paths", work->paths);
    uniform_texture(g, "out_unfinished", work->unfinished);
    uniform_number(g, "near", j->eye.near);
    uniform_number(g, "seed", output->seed);
    uniform_number(g, "run_bits", ceil(log2(ceil(output->samples / 2.0))));
    uniform_number(g, "steps", work->has.glass ? STEPS_WITH_GLASS : STEPS);
    uniform_number(g, "first_sample", work->samples);
}

static void trace_tile(const job *j, const tracing *work, region tile, int samples)
{
    gpu *g = j->gpu;
    bool unfinished = true;
    for (bool resumed = false; unfinished && gpu_ok(g); resumed = true) {
        texture_clear(g, work->unfinished);
        tracer_bind(j, work);
        uniform_pair(g, "corner", tile.x, tile.y);
        uniform_number(g, "end_sample", samples);
        uniform_number(g, "resumed", resumed);
        program_dispatch(g, tile.width, tile.height);
        gpu_wait(g);
        float *mark = texture_read(g, work->unfinished, GL_FLOAT);
        unfinished = mark && mark[0] > 0;
        free(mark);
    }
}

static picture sums_create(gpu *g, int width, int height)
{
    picture sums = picture_create(g, width, height);
    sums.odd = texture_create_zeroed(g, GL_RGBA32F, width, height);
    texture_clear(g, sums.color);
    texture_clear(g, sums.reflection);
    texture_clear(g, sums.cover);
    texture_clear(g, sums.sources);
    return sums;
}

tracing tracing_begin(job *j, texture_mark *scratch)
{
    gpu *g = j->gpu;
    if (!j->picture.paused)
        j->picture = sums_create(g, j->request->output.width, j->request->output.height);
    *scratch = textures_mark(g);
    int side = g->device.software ? SOFTWARE_TILE : HARDWARE_TILE;
    tracing work = {.has = features_of(&j->world)};
    work.paths = texture_create_zeroed(g, GL_RGBA32F, PATH_TEXELS * side, side);
    work.unfinished = texture_create(g, GL_RGBA32F, 1, 1);
    work.light_shadowed = shadowed_lights(j);
    work.instance_reflected = reflected_instances(j);
    work.emitters = emitters_upload(j, 0);
    /* A driver may compile only at the first dispatch. */
    trace_tile(j, &work, (region){0, 0, 1, 1}, 0);
    work.samples = j->picture.traced_samples;
    return work;
}

void tracing_advance(const job *j, tracing *work, int samples)
{
    int width = j->request->output.width, height = j->request->output.height, side = work->paths.height;
    for (int y = 0; y < height; y += side)
        for (int x = 0; x < width; x += side)
            trace_tile(j, work, (region){x, y, (int)fmin(side, width - x), (int)fmin(side, height - y)}, samples);
    work->samples = samples;
}

void tracing_resolve(job *j, const tracing *work)
{
    gpu *g = j->gpu;
    picture *made = &j->picture;
    program_use(g, "reference_resolve", NULL);
    sums_bind(g, made);
    uniform_number(g, "samples", work->samples);
    program_dispatch(g, made->color.width, made->color.height);
    resolve_figures(g, made);
    made->traced_samples = work->samples;
}

void tracing_measure_noise(job *j)
{
    gpu *g = j->gpu;
    picture *made = &j->picture;
    made->noise = NAN;
    if (made->traced_samples < 2 || made->paused)
        return;
    int width = made->color.width, height = made->color.height;
    texture_mark mark = textures_mark(g);
    texture errors = texture_create(g, GL_RGBA32F, (width - 1) / NOISE_BLOCK + 1, (height - 1) / NOISE_BLOCK + 1);
    program_use(g, "reference_noise", NULL);
    uniform_texture(g, "color", made->color);
    uniform_texture(g, "odd", made->odd);
    uniform_pair(g, "picture_size", width, height);
    uniform_number(g, "block", NOISE_BLOCK);
    uniform_number(g, "tonemap_kind", j->request->tonemap);
    uniform_number(g, "gain", exp2(output_exposure(j)));
    uniform_number(g, "odd_share", floor(made->traced_samples / 2.0) / made->traced_samples);
    uniform_texture(g, "out_errors", errors);
    program_dispatch(g, errors.width, errors.height);
    float *squares = texture_read(g, errors, GL_FLOAT);
    double total = 0;
    for (size_t i = 0; squares && i < (size_t)errors.width * errors.height; i++)
        total += squares[4 * i];
    made->noise = sqrt(total / width / height);
    free(squares);
    textures_release(g, mark);
}
