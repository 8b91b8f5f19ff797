#include "check/scene.h"

#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JOB_SECONDS = 300 }; /* a first render also compiles its shaders */

static bool fail_memory(job_answer *answer)
{
    return glisk_error_set(&answer->error, GLISK_ERROR_MEMORY, NULL, "out of memory");
}

/* `assignment` may be NULL. */
static char *request_text(const cJSON *holder, const char *assignment, const glisk_limits *limits, job_answer *answer)
{
    char *text = cJSON_PrintUnformatted(cJSON_GetObjectItem(holder, "request"));
    if (!text)
        fail_memory(answer);
    if (!text || !assignment)
        return text;
    char *edited = glisk_request_edit(text, strlen(text), &assignment, 1, limits, &answer->error);
    free(text);
    return edited;
}

/* Frees `body`, which is NULL after a failure. */
static bool run(pool *workers, job_task task, char *body, const char *argument, job_answer *answer)
{
    if (!body)
        return false;
    int size = asprintf(&task.payload, "%s%c%s", body, '\0', argument);
    free(body);
    if (size < 0)
        return fail_memory(answer);
    task.size = (size_t)size;
    job_order order = {.task = task, .seconds = JOB_SECONDS, .client = -1, .cancel = -1};
    job_outcome outcome = pool_run(workers, &order, answer);
    if (outcome == JOB_LATE)
        return glisk_error_set(&answer->error, GLISK_ERROR_DEVICE, NULL, "no answer in %d s", JOB_SECONDS);
    if (outcome != JOB_ANSWERED)
        return glisk_error_set(&answer->error, GLISK_ERROR_DEVICE, NULL, "no worker could be started");
    return answer->ok;
}

static bool render_frames(pool *workers, const cJSON *scene, const glisk_limits *limits, job_answer *answer)
{
    job_task task = {.kind = MESSAGE_RENDER, .options.sequence = 1};
    for (const cJSON *frame = cJSON_GetObjectItem(scene, "frames")->child; frame; frame = frame->next) {
        job_answer_release(answer);
        task.options.last_frame = frame->next == NULL;
        if (!run(workers, task, request_text(scene, frame->valuestring, limits, answer), "", answer))
            return false;
        task.options.frame++;
    }
    return true;
}

static char *map_assignment(const char *file, size_t size)
{
    static const char START[] = "/shading_environment/global/map=data:image/x-exr;base64,";
    char *text = calloc(1, sizeof START + BASE64_ENCODE_RAW_LENGTH(size));
    if (text)
        base64_encode_raw(stpcpy(text, START), size, (const uint8_t *)file);
    return text;
}

static bool render_baked(pool *workers, const cJSON *scene, const glisk_limits *limits, job_answer *answer)
{
    const cJSON *bake = cJSON_GetObjectItem(scene, "bake");
    const char *probe = cJSON_GetStringValue(cJSON_GetObjectItem(bake, "probe"));
    if (!run(workers, (job_task){.kind = MESSAGE_BAKE}, request_text(bake, NULL, limits, answer), probe, answer))
        return false;
    char *assignment = map_assignment(answer->file, answer->file_size);
    job_answer_release(answer);
    if (!assignment)
        return fail_memory(answer);
    char *body = request_text(scene, assignment, limits, answer);
    free(assignment);
    return run(workers, (job_task){.kind = MESSAGE_RENDER}, body, "", answer);
}

bool check_scene_render(pool *workers, const cJSON *scene, const glisk_limits *limits, job_answer *answer)
{
    *answer = (job_answer){0};
    if (cJSON_HasObjectItem(scene, "frames"))
        return render_frames(workers, scene, limits, answer);
    if (cJSON_HasObjectItem(scene, "bake"))
        return render_baked(workers, scene, limits, answer);
    return run(workers, (job_task){.kind = MESSAGE_RENDER}, request_text(scene, NULL, limits, answer), "", answer);
}
