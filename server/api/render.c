/* POST /v1/render: validate here, render in a worker, encode here. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/job.h"
#include "base/clock.h"
#include "common/result.h"

/* The highest quality that an Accept header gives to a media type that begins with `type`; 0 if it names none. */
static double accept_quality(const char *accept, const char *type)
{
    double best = 0;
    for (const char *item = accept; *(item += strspn(item, ", \t"));) {
        size_t size = strcspn(item, ",");
        const char *quality = memmem(item, size, "q=", 2);
        if (strncasecmp(item, type, strlen(type)) == 0)
            best = fmax(best, quality ? strtod(quality + 2, NULL) : 1);
        item += size;
    }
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
    job_call_run(user, &(job_call){MESSAGE_RENDER, NULL, reply_with_images, .call = call, .reply = reply});
}
