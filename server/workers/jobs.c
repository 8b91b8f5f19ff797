#include "workers/jobs.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "common/error.h"
#include "glisk/material.h"
#include "glisk/store.h"
#include "glisk/sweep.h"

glisk_renderer_desc job_renderer_desc(const worker_setup *setup)
{
    return (glisk_renderer_desc){.device = setup->device.index,
                                 .library = *setup->library ? setup->library : NULL,
                                 .data_dir = *setup->data_dir ? setup->data_dir : NULL,
                                 .trusted_paths = setup->trusted_paths,
                                 .limits = setup->limits};
}

/* Frees the file. Returns whether there was one. */
static bool send_file(void *file, size_t size)
{
    bool made = file != NULL;
    if (made)
        channel_send(CHANNEL_WORKER_FD, MESSAGE_FILE, file, size);
    free(file);
    return made;
}

static bool render(const job_input *input, const glisk_request *request, double begun, glisk_error *error)
{
    double parsed = clock_ms();
    glisk_result result = {0};
    bool ok = glisk_renderer_render(input->renderer, request, input->options, &input->progress, &result, error);
    if (ok)
        channel_send_result(CHANNEL_WORKER_FD, &result, &(worker_times){parsed - begun, clock_ms() - parsed});
    glisk_result_release(&result);
    return ok;
}

static bool bake_or_inspect(const job_input *input, const glisk_request *request, glisk_error *error)
{
    if (input->kind == MESSAGE_INSPECT) {
        char *text = glisk_renderer_inspect(input->renderer, request, error);
        return send_file(text, text ? strlen(text) : 0);
    }
    uint8_t *file;
    size_t size;
    return glisk_renderer_bake(input->renderer, request, input->argument, &input->progress, &file, &size, error) &&
           send_file(file, size);
}

static bool decode(const job_input *input, glisk_error *error)
{
    glisk_renderer_desc where = job_renderer_desc(input->setup);
    glisk_result result = {.image_count = 1, .facts = "{}"};
    bool ok = glisk_sweep_read_image(&where, input->body, &result.images[0], error);
    if (ok)
        channel_send_result(CHANNEL_WORKER_FD, &result, &(worker_times){0});
    free(result.images[0].pixels);
    return ok;
}

static bool store_map(const job_input *input, const glisk_material_map *map, glisk_asset_id *id, glisk_error *error)
{
    if (!input->progress.keep_going(input->progress.user))
        return glisk_error_set(error, GLISK_ERROR_CANCELLED, NULL, "cancelled");
    const worker_setup *setup = input->setup;
    glisk_upload *upload = glisk_upload_begin(*setup->data_dir ? setup->data_dir : NULL, &setup->limits, error);
    bool ok = upload && glisk_upload_add(upload, map->bytes, map->size, error) &&
              glisk_upload_finish(upload, NULL, id, error);
    glisk_upload_destroy(&upload);
    return ok;
}

static bool send_material(const glisk_material *material, const char *const *references, glisk_error *error)
{
    char *fields = glisk_material_json(material, references);
    cJSON *answer = cJSON_CreateObject();
    if (fields)
        cJSON_Minify(fields);
    bool whole = fields && cJSON_AddRawToObject(answer, "material", fields) &&
                 cJSON_AddRawToObject(answer, "warnings", material->warnings);
    char *text = whole ? cJSON_PrintUnformatted(answer) : NULL;
    cJSON_Delete(answer);
    free(fields);
    return send_file(text, text ? strlen(text) : 0) || fail_memory(error);
}

static bool make_material(const job_input *input, glisk_error *error)
{
    glisk_material_desc desc = {.zip = (const uint8_t *)input->body,
                                .zip_size = input->size,
                                .suffixes = *input->argument ? input->argument : NULL,
                                .suffixes_size = strlen(input->argument),
                                .limits = input->setup->limits};
    glisk_material material;
    glisk_asset_id ids[GLISK_MAX_MATERIAL_MAPS];
    const char *references[GLISK_MAX_MATERIAL_MAPS];
    bool ok = glisk_material_generate(&desc, &input->progress, &material, error);
    for (size_t i = 0; ok && i < material.map_count; i++) {
        ok = store_map(input, &material.maps[i], &ids[i], error);
        references[i] = ids[i].text;
    }
    ok = ok && send_material(&material, references, error);
    glisk_material_release(&material);
    return ok;
}

bool job_run(const job_input *input, glisk_error *error)
{
    if (input->kind == MESSAGE_MATERIAL || input->kind == MESSAGE_DECODE)
        return (input->kind == MESSAGE_MATERIAL ? make_material : decode)(input, error);
    double begun = clock_ms();
    glisk_request *request =
        glisk_request_parse_cached(input->parsed, input->body, input->size, &input->setup->limits, error);
    bool ok = request && (input->kind == MESSAGE_RENDER ? render(input, request, begun, error)
                                                        : bake_or_inspect(input, request, error));
    /* Whatever the job missed first, the client hears of every absent file. */
    if (!ok && !input->setup->trusted_paths)
        glisk_library_add_missing(job_renderer_desc(input->setup).library, request, error);
    glisk_request_destroy(&request);
    return ok;
}
