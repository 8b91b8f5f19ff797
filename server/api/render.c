/* POST /v1/render: validate here, render in a worker, encode here. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/job.h"
#include "base/clock.h"
#include "common/output_format.h"
#include "common/result.h"

/* The highest quality that an Accept header gives to a media type that begins with `type`; -1 if it names none. */
static double accept_quality(const char *accept, const char *type)
{
    double best = -1;
    for (const char *item = accept; *(item += strspn(item, ", \t"));) {
        size_t size = strcspn(item, ",");
        const char *quality = memmem(item, size, "q=", 2);
        if (strncasecmp(item, type, strlen(type)) == 0)
            best = fmax(best, quality ? fmax(strtod(quality + 2, NULL), 0) : 1);
        item += size;
    }
    return best;
}

/* The most specific range counts, as in RFC 9110. */
static double format_quality(const char *accept, glisk_format format)
{
    double quality = accept_quality(accept, glisk_format_describe(format)->media_type);
    quality = quality < 0 ? accept_quality(accept, "image/*") : quality;
    return fmax(quality < 0 ? accept_quality(accept, "*/*") : quality, 0);
}

/* A bit for each glisk_format. */
typedef unsigned format_set;

/* The first wins a tie, so PNG stays the answer to a client that takes anything. */
static glisk_format best_format(const char *accept, format_set unfit)
{
    glisk_format best = GLISK_FORMAT_PNG;
    for (glisk_format format = 0; glisk_format_describe(format); format++)
        if (!(unfit & 1U << format) && format_quality(accept, format) > format_quality(accept, best))
            best = format;
    return best;
}

static bool wants_json(const http_call *call)
{
    const char *accept = http_call_header(call, "Accept");
    if (!accept)
        return false;
    double json = accept_quality(accept, "application/json");
    return json > 0 && json >= accept_quality(accept, "image/");
}

/* A header that names text/html is a browser's or Java's default, which lists lossy formats that nobody chose. A format
 * that does not suit the image is taken only when the client accepts no other, so that it is told why. */
static bool negotiate_format(const api *service, http_call *call, glisk_error *error)
{
    const char *accept = http_call_header(call, "Accept");
    if (!accept || accept_quality(accept, "text/html") > 0 || wants_json(call) ||
        best_format(accept, 0) == GLISK_FORMAT_PNG)
        return true;
    format_wishes wishes = format_wishes_of(call->body, call->body_size);
    if (!wishes.sound || wishes.several || wishes.format)
        return true;
    bool color = strcmp(wishes.image, glisk_image_name(GLISK_IMAGE_COLOR)) == 0;
    format_set unfit =
        (!color || wishes.transparent ? 1U << GLISK_FORMAT_JPEG : 0) | (color ? 0 : 1U << GLISK_FORMAT_WEBP);
    glisk_format format = best_format(accept, unfit);
    format = format_quality(accept, format) > 0 ? format : best_format(accept, 0);
    format_assignment edit = format_assign(wishes.image, glisk_format_describe(format));
    char *body =
        glisk_request_edit(call->body, call->body_size, (const char *[]){edit.text}, 1, &service->limits, error);
    if (!body)
        return false;
    free(call->body);
    call->body = body;
    call->body_size = strlen(body);
    return true;
}

static void finish_timing(job_call *render, double encode_began)
{
    glisk_result *result = &render->answer.result;
    result_add_step(result, STEP_AFTER, "encode", clock_ms() - encode_began);
    char timing[sizeof render->reply->headers->value];
    result_server_timing(result, timing, sizeof timing);
    http_reply_header(render->reply, "Server-Timing", timing);
}

static void reply_with_json(job_call *render, const image_file *files, double encode_began)
{
    static const char END[] = "}\n";
    char *begun = result_json_with_images("{", files, render->answer.result.image_count, ",\"stats\":");
    size_t size = begun ? strlen(begun) : 0;
    finish_timing(render, encode_began);
    cJSON *json = result_stats(&render->answer.result, clock_ms() - render->call->received_at, render->queue_ms);
    char *stats = cJSON_PrintUnformatted(json);
    char *body = begun && stats ? realloc(begun, size + strlen(stats) + sizeof END) : NULL;
    if (body) {
        char *end = stpcpy(stpcpy(body + size, stats), END);
        http_reply_bytes(render->reply, "application/json", body, (size_t)(end - body));
    } else {
        free(begun);
        http_reply_problem(render->reply, 500, "out of memory for the reply");
    }
    free(stats);
    cJSON_Delete(json);
}

static void reply_with_images(job_call *render)
{
    job_answer *answer = &render->answer;
    glisk_result *result = &answer->result;
    double in_worker = answer->times.parse_ms + answer->times.work_ms;
    double encode_began = clock_ms();
    result_add_step(result, STEP_BEFORE, "parse", render->parse_ms + answer->times.parse_ms);
    result_add_step(result, STEP_AFTER, "transfer", encode_began - answer->taken_at - in_worker);
    image_file files[GLISK_IMAGE_KINDS] = {0};
    if (!result_encode(result, files, &answer->error)) {
        http_reply_error(render->reply, &answer->error);
    } else if (result->image_count != 1 || wants_json(render->call)) {
        reply_with_json(render, files, encode_began);
    } else {
        finish_timing(render, encode_began);
        http_reply_bytes(render->reply, glisk_format_describe(result->images[0].format)->media_type, files[0].bytes,
                         files[0].size);
        files[0].bytes = NULL;
    }
    result_free_files(files);
}

void api_render(void *user, http_call *call, http_reply *reply)
{
    job_call_run(user, &(job_call){MESSAGE_RENDER, NULL, reply_with_images, .call = call, .reply = reply,
                                   .amend = negotiate_format});
}
