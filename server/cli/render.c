/* `glisk render`: one request, rendered in this process. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "api/report.h"
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "log.h"

static bool ends_with(const char *path, const char *extension)
{
    size_t size = strlen(path), tail = strlen(extension);
    return size >= tail && strcasecmp(path + size - tail, extension) == 0;
}

static const char *extension_of(glisk_format format)
{
    return format == GLISK_FORMAT_EXR ? ".exr" : ".png";
}

static bool has_image_extension(const char *path)
{
    return ends_with(path, ".png") || ends_with(path, ".exr");
}

/* Whether it is JSON with room for a format, and names none. Anything wrong with it is the parser's to report. */
static bool lacks_format(const char *text, size_t size)
{
    cJSON *request = cJSON_ParseWithLength(text, size);
    const cJSON *output = cJSON_GetObjectItemCaseSensitive(request, "output");
    bool lacks = cJSON_IsObject(request) &&
                 (!output || (cJSON_IsObject(output) && !cJSON_GetObjectItemCaseSensitive(output, "format")));
    cJSON_Delete(request);
    return lacks;
}

/* Replaces `*text`, with NULL on failure. */
static void edit(char **text, size_t *size, const text_list *changes, const glisk_limits *limits, glisk_error *error)
{
    char *edited = glisk_request_edit(*text, *size, changes->items, changes->count, limits, error);
    free(*text);
    *text = edited;
    *size = edited ? strlen(edited) : 0;
}

static glisk_request *load_request(const options *given, glisk_error *error)
{
    size_t size = 0;
    char *text = file_read(given->operands.items[0], given->limits.body_bytes, &size, error);
    if (text && size > given->limits.body_bytes) {
        free(text);
        glisk_error_set(error, GLISK_ERROR_TOO_LARGE, NULL, "the file is over the limit body_bytes, which is %" PRIu64,
                        given->limits.body_bytes);
        return NULL;
    }
    if (text && given->assignments.count > 0)
        edit(&text, &size, &given->assignments, &given->limits, error);
    if (text && ends_with(given->output, ".exr") && lacks_format(text, size))
        edit(&text, &size, &(text_list){(const char *[]){"/output/format=exr"}, 1}, &given->limits, error);
    glisk_request *request = text ? glisk_request_parse(text, size, &given->limits, error) : NULL;
    free(text);
    return request;
}

static glisk_renderer *open_renderer(const options *given, glisk_error *error)
{
    device_set found, chosen;
    if (!glisk_device_list(found.devices, &found.count, error) ||
        !devices_choose(&found, &given->devices, &chosen, error))
        return NULL;
    char folder[PATH_MAX];
    file_folder(given->operands.items[0], folder);
    glisk_renderer_desc desc = {
        .device = chosen.devices[0].index, .library = folder, .trusted_paths = true, .limits = given->limits};
    return glisk_renderer_create(&desc, error);
}

/* `*total_ms` leaves out opening and closing the device, which a daemon's request does not pay for either. */
static bool render(const options *given, glisk_result *result, double *total_ms, glisk_error *error)
{
    double began = clock_ms();
    glisk_request *request = load_request(given, error);
    double parse_ms = clock_ms() - began;
    glisk_renderer *renderer = request ? open_renderer(given, error) : NULL;
    began = clock_ms();
    bool ok = renderer && glisk_renderer_render(renderer, request, NULL, result, error);
    *total_ms = parse_ms + clock_ms() - began;
    if (ok)
        report_add_step(result, STEP_BEFORE, "parse", parse_ms);
    glisk_renderer_destroy(&renderer);
    glisk_request_destroy(&request);
    return ok;
}

static bool name_image(const char *output, const glisk_result *result, size_t index, char path[PATH_MAX],
                       glisk_error *error)
{
    const glisk_image *image = &result->images[index];
    const char *extension = extension_of(image->format);
    int size;
    if (result->image_count == 1) {
        if (has_image_extension(output) && !ends_with(output, extension))
            log_line("warning: the request sets the format, so %s holds %s data", output, extension);
        size = snprintf(path, PATH_MAX, "%s", output);
    } else if (strcmp(output, "-") == 0) {
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "several images cannot go to standard output");
    } else {
        size_t stem = strlen(output) - (has_image_extension(output) ? strlen(extension) : 0);
        size = snprintf(path, PATH_MAX, "%.*s.%s%s", (int)stem, output, glisk_image_name(image->kind), extension);
    }
    return size < PATH_MAX || glisk_error_set(error, GLISK_ERROR_IO, NULL, "the output's name is too long");
}

static bool write_all(const options *given, const glisk_result *result, const image_file *images, const cJSON *stats,
                      glisk_error *error)
{
    output_file files[GLISK_IMAGE_KINDS + 1];
    size_t count = 0;
    for (; count < result->image_count; count++) {
        files[count] = (output_file){.bytes = images[count].bytes, .size = images[count].size};
        if (!name_image(given->output, result, count, files[count].path, error))
            return false;
    }
    char *text = cJSON_Print(stats);
    if (!text)
        return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory");
    if (given->stats) {
        size_t size = strlen(text);
        text[size] = '\n';
        files[count] = (output_file){.bytes = text, .size = size + 1};
        snprintf(files[count++].path, PATH_MAX, "%s", given->stats);
    }
    bool ok = files_write(files, count, error);
    free(text);
    return ok;
}

static void log_warnings(const cJSON *stats)
{
    const cJSON *warnings = cJSON_GetObjectItemCaseSensitive(stats, "warnings");
    for (const cJSON *warning = warnings ? warnings->child : NULL; warning; warning = warning->next)
        if (cJSON_IsString(warning))
            log_line("warning: %s", warning->valuestring);
}

static bool save(const options *given, glisk_result *result, double render_ms, glisk_error *error)
{
    image_file images[GLISK_IMAGE_KINDS] = {0};
    double began = clock_ms();
    bool ok = report_encode(result, images, error);
    double encode_ms = clock_ms() - began;
    report_add_step(result, STEP_AFTER, "encode", encode_ms);
    cJSON *stats = report_stats(result, render_ms + encode_ms, 0);
    log_warnings(stats);
    ok = ok && write_all(given, result, images, stats, error);
    cJSON_Delete(stats);
    report_free_files(images);
    return ok;
}

static const char *usage_fault(const options *given)
{
    const char *request = given->operands.items[0];
    if (!given->output)
        return "name the picture with -o OUT.png";
    if (file_same(request, given->output) || (given->stats && file_same(request, given->stats)))
        return "the output would overwrite the request";
    if (given->stats && (strcmp(given->stats, given->output) == 0 || file_same(given->stats, given->output)))
        return "-o and --stats name the same file";
    for (size_t i = 0; i < given->assignments.count; i++)
        if (given->assignments.items[i][0] != '/' || !strchr(given->assignments.items[i], '='))
            return "--set takes /pointer=value, such as /output/width=640";
    return NULL;
}

int command_render(const options *given)
{
    const char *fault = usage_fault(given);
    if (fault) {
        log_line("%s; see `glisk render --help`", fault);
        return STATUS_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN); /* past a file size limit, fail the write and clean up */
    glisk_error error = {0};
    glisk_result result = {0};
    double render_ms = 0;
    bool ok = file_check_writable(given->output, &error) &&
              (!given->stats || file_check_writable(given->stats, &error)) &&
              render(given, &result, &render_ms, &error) && save(given, &result, render_ms, &error);
    glisk_result_release(&result);
    bool about_request = error.code != GLISK_ERROR_IO && error.code != GLISK_ERROR_DEVICE;
    if (!ok)
        log_error(about_request ? given->operands.items[0] : NULL, &error);
    return ok ? STATUS_DONE : STATUS_FAILED;
}
