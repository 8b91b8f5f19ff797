#include "check/check.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "check/expect.h"
#include "check/scene.h"
#include "common/embed.h"
#include "common/log.h"

EMBED(check_scenes_text, "check/scenes.json");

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
    bool right = check_scene_render(workers, scene, limits, &answer);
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
    cJSON *scenes = cJSON_Parse(check_scenes_text);
    if (!scenes) {
        log_line("out of memory");
        return false;
    }
    glisk_error error;
    pool *workers = pool_create(desc, &error);
    if (!workers)
        log_error(NULL, &error);
    bool right = workers && check_scenes(workers, scenes, desc);
    pool_destroy(&workers);
    cJSON_Delete(scenes);
    return right;
}
