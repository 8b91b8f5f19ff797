#include "check/check.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "check/expect.h"
#include "common/embed.h"
#include "common/error.h"
#include "common/log.h"
#include "common/result.h"

EMBED(check_scenes_text, "check/scenes.json");

enum { JOB_SECONDS = 300 }; /* a first render also compiles its shaders */

/* `assignment` may be NULL. */
static char *request_text(const cJSON *holder, const char *assignment, const glisk_limits *limits, job_answer *answer)
{
    char *text = allocated(cJSON_PrintUnformatted(cJSON_GetObjectItem(holder, "request")), &answer->error);
    if (!text || !assignment)
        return text;
    char *edited = glisk_request_edit(text, strlen(text), &assignment, 1, limits, &answer->error);
    free(text);
    return edited;
}

/* Takes `body` over, which is NULL after a failure. */
static bool run(pool *workers, job_task task, char *body, const char *argument, job_answer *answer)
{
    if (!body)
        return false;
    task.payload = body;
    task.size = strlen(body);
    task.argument = argument;
    job_order order = {.task = task, .seconds = JOB_SECONDS, .client = -1, .cancel = -1};
    if (pool_run(workers, &order, answer) == JOB_LATE)
        return glisk_error_set(&answer->error, GLISK_ERROR_DEVICE, NULL, "no answer in %d s", JOB_SECONDS);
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

static bool render_baked(pool *workers, const cJSON *scene, const glisk_limits *limits, job_answer *answer)
{
    const cJSON *bake = cJSON_GetObjectItem(scene, "bake");
    const char *probe = cJSON_GetStringValue(cJSON_GetObjectItem(bake, "probe"));
    if (!run(workers, (job_task){.kind = MESSAGE_BAKE}, request_text(bake, NULL, limits, answer), probe, answer))
        return false;
    char *assignment =
        picture_in_base64("/shading_environment/global/map=data:image/x-exr;base64,", answer->file, answer->file_size);
    job_answer_release(answer);
    if (!assignment)
        return fail_memory(&answer->error);
    char *body = request_text(scene, assignment, limits, answer);
    free(assignment);
    return run(workers, (job_task){.kind = MESSAGE_RENDER}, body, "", answer);
}

/* `scene` has a `request`, and may have one of these:
 *
 *   frames  an array of "/pointer=value": each edits the request into a frame of a sequence, and the last is returned
 *   bake    an object with a `request` and a `probe`, whose baked file becomes the scene's global map
 *
 * The caller calls job_answer_release, also on failure, when `answer->error` says why. */
static bool render_scene(pool *workers, const cJSON *scene, const glisk_limits *limits, job_answer *answer)
{
    *answer = (job_answer){0};
    if (cJSON_HasObjectItem(scene, "frames"))
        return render_frames(workers, scene, limits, answer);
    if (cJSON_HasObjectItem(scene, "bake"))
        return render_baked(workers, scene, limits, answer);
    return run(workers, (job_task){.kind = MESSAGE_RENDER}, request_text(scene, NULL, limits, answer), "", answer);
}

/* The passes tell which part of the driver a difference comes from. */
static void print_scene(const char *name, bool right, const glisk_result *result, char *faults)
{
    printf("  %-6s  %-18s", right ? "ok" : "FAILED", name);
    for (size_t i = 0; i < result->pass_count; i++)
        if (!result->passes[i].cached)
            printf(" %s", result->passes[i].name);
    putchar('\n');
    for (const char *line; (line = strsep(&faults, "\n"));)
        if (*line)
            printf("          %s: %s\n", name, line);
    fflush(stdout);
}

static bool check_scene(pool *workers, const cJSON *scene, const glisk_limits *limits)
{
    char *faults = NULL;
    size_t size;
    FILE *out = open_memstream(&faults, &size);
    if (!out) {
        log_line("out of memory");
        return false;
    }
    job_answer answer;
    bool right = render_scene(workers, scene, limits, &answer);
    if (right)
        right = expect_compare(cJSON_GetObjectItem(scene, "expect"), &answer.result, out) == 0;
    else
        fputs(answer.error.detail, out);
    fclose(out);
    print_scene(scene->string, right, &answer.result, faults);
    job_answer_release(&answer);
    free(faults);
    return right;
}

static bool check_scenes(pool *workers, const cJSON *scenes, const pool_desc *desc)
{
    const glisk_device *device = &desc->devices->devices[0];
    printf("\nChecking device %d (%s)\n", device->index, device->name);
    fflush(stdout);
    double began = clock_ms();
    int right = 0, count = cJSON_GetArraySize(scenes);
    for (const cJSON *scene = scenes->child; scene && pool_count(workers, WORKER_FAILED) == 0; scene = scene->next)
        right += check_scene(workers, scene, &desc->limits);
    printf("Device %d %s: %d of %d scenes are right, in %.1f s\n", device->index, right == count ? "passed" : "FAILED",
           right, count, (clock_ms() - began) / 1000);
    return right == count;
}

bool check_device(const pool_desc *desc)
{
    glisk_error error;
    cJSON *scenes = allocated(cJSON_Parse(check_scenes_text), &error);
    pool *workers = scenes ? pool_create(desc, &error) : NULL;
    if (!workers)
        log_error(NULL, &error);
    bool right = workers && check_scenes(workers, scenes, desc);
    pool_destroy(&workers);
    cJSON_Delete(scenes);
    return right;
}
