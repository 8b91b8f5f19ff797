/* `glisk render`: one request or model, rendered in this process or by a daemon. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/task.h"
#include "common/error.h"
#include "common/files.h"
#include "common/log.h"
#include "common/output_format.h"
#include "common/result.h"

typedef struct {
    image_file files[GLISK_IMAGE_KINDS];
    size_t count;
    cJSON *stats;
} pictures;

/* Has -o choose a format that the request leaves open. Of several images, each gets its own extension: there .png
 * says nothing, .exr is for all unless the request has formats, and a lossy format is for `color` alone. */
static bool choose_format(task *work, const format_wishes *wishes, glisk_error *error)
{
    const char *output = work->given->output;
    const glisk_format_info *named = glisk_format_of_name(output);
    bool png = named == glisk_format_describe(GLISK_FORMAT_PNG), exr = named == glisk_format_describe(GLISK_FORMAT_EXR);
    if (!named || !wishes->sound || named == wishes->format || (png && (wishes->several || !wishes->format)) ||
        (exr && wishes->several && wishes->has_formats))
        return true;
    if (wishes->format)
        return glisk_error_set(error, GLISK_ERROR_INVALID, "/output/format",
                               "the request asks for a %s file, but the output is named %s; change one of them",
                               wishes->format->extension, output);
    if (!wishes->image && !exr)
        return glisk_error_set(error, GLISK_ERROR_INVALID, "/output/images",
                               "the extension of %s is for the color image, which is not among these", output);
    format_assignment edit = format_assign(exr && wishes->several ? NULL : wishes->image, named);
    return task_edit(work, &(text_list){(const char *[]){edit.text}, 1}, error);
}

/* Checks the outputs before the work of rendering. The names of several images are known, and checked, only after it.
 */
static bool prepare_outputs(task *work, glisk_error *error)
{
    const options *given = work->given;
    format_wishes wishes = format_wishes_of(work->text, work->size);
    if (!choose_format(work, &wishes, error))
        return false;
    return task_list_inputs(work, error) &&
           (wishes.several || inputs_check_output(&work->inputs, given->output, error)) &&
           (!given->stats || inputs_check_output(&work->inputs, given->stats, error));
}

/* The total leaves out opening and closing the device, which a daemon's request does not pay for either. */
static bool render_here(task *work, pictures *out, glisk_error *error)
{
    if (!task_open(work, error))
        return false;
    glisk_result result;
    double began = clock_ms();
    if (!glisk_renderer_render(work->renderer, work->request, NULL, NULL, &result, error))
        return false;
    double rendered = clock_ms();
    bool ok = result_encode(&result, out->files, error);
    result_add_step(&result, STEP_BEFORE, "parse", work->parse_ms);
    result_add_step(&result, STEP_AFTER, "encode", clock_ms() - rendered);
    out->stats = result_stats(&result, work->parse_ms + clock_ms() - began, 0);
    out->count = result.image_count;
    glisk_result_release(&result);
    return ok;
}

static bool take_picture(const cJSON *image, pictures *out)
{
    if (out->count == GLISK_IMAGE_KINDS)
        return false;
    image_file *file = &out->files[out->count++];
    file->name = picture_name(image->string);
    file->bytes = picture_decode(image, &file->size);
    return file->name && file->bytes;
}

static bool render_there(const task *work, pictures *out, glisk_error *error)
{
    size_t size;
    char *text = task_send(work, "/v1/render", NULL, &size, error);
    if (!text)
        return false;
    cJSON *answer = cJSON_ParseWithLength(text, size);
    free(text);
    const cJSON *images = cJSON_GetObjectItemCaseSensitive(answer, "images");
    out->stats = cJSON_DetachItemFromObjectCaseSensitive(answer, "stats");
    bool ok = out->stats && cJSON_IsObject(images) && images->child;
    for (const cJSON *image = ok ? images->child : NULL; ok && image; image = image->next)
        ok = take_picture(image, out);
    cJSON_Delete(answer);
    return ok ||
           glisk_error_set(error, GLISK_ERROR_IO, NULL, "the server's answer holds no pictures that glisk can read");
}

static bool name_image(const char *output, const pictures *made, size_t index, char path[PATH_MAX], glisk_error *error)
{
    const char *extension = glisk_format_of_bytes(made->files[index].bytes, made->files[index].size)->extension;
    int size;
    if (made->count == 1) {
        size = snprintf(path, PATH_MAX, "%s", output);
    } else if (strcmp(output, "-") == 0) {
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "several images cannot go to standard output");
    } else {
        size_t stem = glisk_format_of_name(output) ? (size_t)(strrchr(output, '.') - output) : strlen(output);
        size = snprintf(path, PATH_MAX, "%.*s.%s%s", (int)stem, output, made->files[index].name, extension);
    }
    return size < PATH_MAX || glisk_error_set(error, GLISK_ERROR_IO, NULL, "the output's name is too long");
}

static bool save(const task *work, const pictures *made, glisk_error *error)
{
    const options *given = work->given;
    log_warnings(cJSON_GetObjectItemCaseSensitive(made->stats, "warnings"));
    output_file files[GLISK_IMAGE_KINDS + 1];
    size_t count = 0;
    for (; count < made->count; count++) {
        files[count] = (output_file){.bytes = made->files[count].bytes, .size = made->files[count].size};
        if (!name_image(given->output, made, count, files[count].path, error))
            return false;
    }
    char *text = cJSON_Print(made->stats);
    if (!text)
        return fail_memory(error);
    if (given->stats) {
        size_t size = strlen(text);
        text[size] = '\n';
        files[count] = (output_file){.bytes = text, .size = size + 1};
        snprintf(files[count++].path, PATH_MAX, "%s", given->stats);
    }
    bool ok = inputs_check_outputs(&work->inputs, files, count, error) && files_write(NULL, files, count, error);
    free(text);
    return ok;
}

static const char *usage_fault(const options *given)
{
    if (!given->output)
        return "name the picture with -o OUT.png";
    if (given->stats && (strcmp(given->stats, given->output) == 0 || file_same(given->stats, given->output)))
        return "-o and --stats name the same file";
    return task_usage_fault(given);
}

int command_render(const options *given)
{
    const char *fault = usage_fault(given);
    if (fault)
        return status_of_usage("render", fault);
    glisk_error error = {0};
    task work = {0};
    pictures made = {0};
    bool ok = file_check_writable(given->output, &error) &&
              (!given->stats || file_check_writable(given->stats, &error)) &&
              task_load_any(given, MODEL_AS_PRODUCT_SHOT, &work, &error) && prepare_outputs(&work, &error) &&
              (given->server ? render_there(&work, &made, &error) : render_here(&work, &made, &error));
    glisk_renderer_destroy(&work.renderer);
    ok = ok && save(&work, &made, &error);
    task_release(&work);
    result_free_files(made.files);
    cJSON_Delete(made.stats);
    return ok ? STATUS_DONE : status_of_error(given, &error);
}
