#include "glisk/renderer.h"

#include <stdlib.h>

#include "pipeline/history.h"
#include "pipeline/pipeline.h"

struct glisk_renderer {
    gpu gpu;
    glisk_limits limits;
    asset_source *assets;
    asset_cache *decoded;
    cache results;
    history_list histories;
    int recent_layers;
    texture brdf_table;
    texture_set constants;
};

glisk_renderer *glisk_renderer_create(const glisk_renderer_desc *desc, glisk_error *error)
{
    glisk_renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
        return NULL;
    }
    renderer->limits = desc->limits;
    renderer->assets =
        asset_source_create(desc->library, desc->data_dir, desc->trusted_paths, &renderer->limits, error);
    renderer->decoded = asset_cache_create(renderer->assets, &renderer->limits);
    if (!renderer->decoded)
        glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    bool ready = renderer->assets && renderer->decoded && gpu_open(&renderer->gpu, desc->device, error);
    if (ready) {
        gpu_begin(&renderer->gpu, NULL);
        renderer->brdf_table = brdf_table_create(&renderer->gpu);
        textures_keep(&renderer->gpu, NULL, &renderer->constants);
        ready = gpu_end(&renderer->gpu, error);
    }
    if (!ready)
        glisk_renderer_destroy(&renderer);
    return renderer;
}

void glisk_renderer_destroy(glisk_renderer **renderer)
{
    glisk_renderer *r = *renderer;
    if (!r)
        return;
    histories_release(&r->histories, &r->gpu);
    cache_trim(&r->results, &r->gpu, 0);
    texture_set_release(&r->gpu, &r->constants);
    gpu_close(&r->gpu);
    asset_cache_destroy(&r->decoded);
    asset_source_destroy(&r->assets);
    free(r);
    *renderer = NULL;
}

const glisk_device *glisk_renderer_device(const glisk_renderer *renderer)
{
    return &renderer->gpu.device;
}

bool glisk_renderer_check(glisk_renderer *renderer, glisk_error *error)
{
    gpu *g = &renderer->gpu;
    gpu_begin(g, NULL);
    gpu_wait(g);
    if (g->error.code != GLISK_ERROR_DEVICE)
        return true;
    *error = g->error;
    return false;
}

static void count_held(glisk_renderer *renderer, uint64_t held[GLISK_HELD_KINDS])
{
    gpu *g = &renderer->gpu;
    held[GLISK_HELD_CACHE_BYTES] = cache_trim(&renderer->results, g, SIZE_MAX) + asset_cache_bytes(renderer->decoded);
    held[GLISK_HELD_DEVICE_BYTES] = g->texture_bytes;
    held[GLISK_HELD_GL_OBJECTS] = g->texture_objects + g->first_runs;
    held[GLISK_HELD_UNCACHED_OBJECTS] = g->texture_objects - cache_objects(&renderer->results) -
                                        textures_idle_objects(g) - texture_set_objects(&renderer->constants);
}

static job job_create(glisk_renderer *renderer, const glisk_request *request, const glisk_progress *progress)
{
    gpu_begin(&renderer->gpu, progress);
    return (job){.gpu = &renderer->gpu,
                 .request = request,
                 .limits = &renderer->limits,
                 .assets = renderer->assets,
                 .decoded = renderer->decoded,
                 .results = &renderer->results,
                 .recent_layers = &renderer->recent_layers,
                 .scene.brdf_table = renderer->brdf_table};
}

bool glisk_renderer_render(glisk_renderer *renderer, const glisk_request *request, const glisk_render_options *options,
                           const glisk_progress *progress, glisk_result *result, glisk_error *error)
{
    job j = job_create(renderer, request, progress);
    j.options = options ? *options : (glisk_render_options){0};
    *result = (glisk_result){0};
    history_open(&renderer->histories, &j);
    pipeline_render(&j, result);
    bool succeeded = gpu_end(j.gpu, error);
    history_close(&renderer->histories, &j, succeeded);
    count_held(renderer, result->held);
    if (!succeeded)
        glisk_result_release(result);
    return succeeded;
}

bool glisk_renderer_bake(glisk_renderer *renderer, const glisk_request *request, const char *probe,
                         const glisk_progress *progress, uint8_t **file, size_t *size, glisk_error *error)
{
    job j = job_create(renderer, request, progress);
    *file = NULL;
    pipeline_bake(&j, probe, file, size);
    if (gpu_end(j.gpu, error))
        return true;
    free(*file);
    *file = NULL;
    return false;
}

char *glisk_renderer_inspect(glisk_renderer *renderer, const glisk_request *request, glisk_error *error)
{
    job j = job_create(renderer, request, NULL);
    char *text = pipeline_inspect(&j);
    if (gpu_end(j.gpu, error))
        return text;
    free(text);
    return NULL;
}

void glisk_renderer_forget(glisk_renderer *renderer)
{
    cache_trim(&renderer->results, &renderer->gpu, 0);
    asset_cache_trim(renderer->decoded, 0);
    textures_trim(&renderer->gpu, true);
}

void glisk_result_release(glisk_result *result)
{
    for (size_t i = 0; i < result->image_count; i++)
        free(result->images[i].pixels);
    free(result->displayed.pixels);
    free(result->facts);
    *result = (glisk_result){0};
}
