#include "sweep/line.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "common/result.h"
#include "glisk/score.h"
#include "http/call.h"

/* Stands for the infinite PSNR of equal pictures, which JSON cannot hold. */
static const double MOST_PSNR = 100;

/* cJSON would print a large one with an exponent. */
static cJSON *whole_number(uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return cJSON_CreateRaw(text);
}

/* Deletes `json`. With files, they become its member `images`. */
static char *print_line(cJSON *json, const image_file *files, size_t count)
{
    char *head = cJSON_PrintUnformatted(json), *line = NULL;
    cJSON_Delete(json);
    if (head && count > 0) {
        head[strlen(head) - 1] = ',';
        line = result_json_with_images(head, files, count, "}\n");
    } else if (head && asprintf(&line, "%s\n", head) < 0) {
        line = NULL;
    }
    free(head);
    return line;
}

static cJSON *begin_line(const glisk_sweep *sweep, const sweep_point *point)
{
    cJSON *json = cJSON_CreateObject();
    char *values = glisk_sweep_values(sweep, point->index);
    bool whole = json && cJSON_AddItemToObjectCS(json, "index", whole_number(point->index)) &&
                 cJSON_AddRawToObject(json, "values", values) &&
                 cJSON_AddStringToObject(json, "status", point->ok ? "ok" : "error");
    free(values);
    if (whole)
        return json;
    cJSON_Delete(json);
    return NULL;
}

/* `map` may be NULL. */
static bool score_point(sweep_point *point, const reference_image *against, glisk_score *score, image_file *map)
{
    const glisk_result *result = &point->answer.result;
    const glisk_image *shown = &result->displayed, *other = &against->image;
    for (size_t i = 0; !result->displayed.pixels && i < result->image_count; i++)
        if (result->images[i].kind == GLISK_IMAGE_COLOR)
            shown = &result->images[i];
    glisk_error *error = &point->fault.error;
    if (shown->width != other->width || shown->height != other->height)
        return glisk_error_set(error, GLISK_ERROR_INVALID, "/compare",
                               "the sizes differ: this point is %ux%u, and the image to compare it with is %ux%u",
                               shown->width, shown->height, other->width, other->height);
    glisk_image errors = {0};
    bool ok = glisk_score_images(other, shown, score, map ? &errors : NULL, error) &&
              (!map || glisk_image_encode(&errors, &map->bytes, &map->size, error));
    free(errors.pixels);
    return ok;
}

/* The front is found from the numbers as they are printed, so that a reader finds the same one. */
static void add_figures(cJSON *json, sweep_point *point, const reference_image *against, const glisk_score *score)
{
    point->rank = (glisk_pareto_point){point->index, round(point->answer.result.cost_ms * 1e3) / 1e3,
                                       round(score->flip * 1e9) / 1e9};
    cJSON_AddNumberToObject(json, "cost_ms", point->rank.cost);
    if (!against)
        return;
    cJSON *figures = cJSON_AddObjectToObject(json, "score");
    cJSON_AddNumberToObject(figures, "flip", point->rank.error);
    cJSON_AddNumberToObject(figures, "psnr", round(fmin(score->psnr, MOST_PSNR) * 1e6) / 1e6);
    if (against->pixels_id.text[0])
        cJSON_AddStringToObject(json, "compared", against->pixels_id.text);
    if (json && against->png)
        cJSON_AddItemToObjectCS(json, "reference_png", cJSON_CreateStringReference(against->png));
    if (json && against->facts)
        cJSON_AddItemToObjectCS(json, "reference", cJSON_Duplicate(against->facts, true));
}

static void add_stats(cJSON *json, sweep_point *point, double encode_ms)
{
    job_answer *answer = &point->answer;
    double parse_ms = point->asked_at - point->began + answer->times.parse_ms;
    double in_worker = answer->times.parse_ms + answer->times.work_ms;
    result_add_step(&answer->result, STEP_BEFORE, "parse", parse_ms);
    result_add_step(&answer->result, STEP_AFTER, "transfer", answer->finished_at - answer->taken_at - in_worker);
    if (encode_ms > 0)
        result_add_step(&answer->result, STEP_AFTER, "encode", encode_ms);
    double total_ms = answer->finished_at - point->began + encode_ms;
    if (json)
        cJSON_AddItemToObjectCS(json, "stats",
                                result_stats(&answer->result, total_ms, answer->taken_at - point->asked_at));
}

/* NULL if the point fails after all. */
static char *line_of_success(const glisk_sweep *sweep, sweep_point *point, const reference_image *against)
{
    const glisk_sweep_settings *settings = glisk_sweep_settings_of(sweep);
    glisk_result *result = &point->answer.result;
    image_file files[GLISK_IMAGE_KINDS + 1] = {0}, map = {.name = "flip"};
    glisk_score score = {0};
    point->ok = !against || score_point(point, against, &score, settings->error_maps ? &map : NULL);
    double began = clock_ms();
    point->ok = point->ok && (!settings->images || result_encode(result, files, &point->fault.error));
    double encode_ms = settings->images ? clock_ms() - began : 0;
    char *line = NULL;
    if (point->ok) {
        size_t count = settings->images ? result->image_count : 0;
        cJSON *json = begin_line(sweep, point);
        add_stats(json, point, encode_ms);
        add_figures(json, point, against, &score);
        files[count] = map;
        line = print_line(json, files, count + (map.bytes != NULL));
        files[count] = (image_file){0};
        point->ok =
            line || glisk_error_set(&point->fault.error, GLISK_ERROR_MEMORY, NULL, "out of memory for the line");
    }
    result_free_files(files);
    free(map.bytes);
    return line;
}

char *line_of_point(const glisk_sweep *sweep, sweep_point *point, const reference_image *against)
{
    char *line = point->ok ? line_of_success(sweep, point, against) : NULL;
    if (line)
        return line;
    cJSON *json = begin_line(sweep, point);
    if (json)
        cJSON_AddItemToObjectCS(json, "problem", http_problem(point->fault.status, &point->fault.error));
    return print_line(json, NULL, 0);
}

char *line_of_end(bool done, uint64_t count, uint64_t failed, const glisk_pareto *front)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "done", done);
    cJSON_AddNumberToObject(json, "count", (double)count);
    cJSON_AddNumberToObject(json, "failed", (double)failed);
    cJSON *pareto = cJSON_AddArrayToObject(json, "pareto");
    for (size_t i = 0; pareto && i < front->count; i++)
        cJSON_AddItemToArray(pareto, whole_number(front->points[i].index));
    return print_line(json, NULL, 0);
}
