#include "common/result.h"

#include <math.h>
#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/metrics.h"

bool result_encode(glisk_result *result, image_file files[GLISK_IMAGE_KINDS], glisk_error *error)
{
    for (size_t i = 0; i < result->image_count; i++) {
        if (!glisk_image_encode(&result->images[i], &files[i].bytes, &files[i].size, error))
            return false;
        files[i].name = glisk_image_name(result->images[i].kind);
        free(result->images[i].pixels);
        result->images[i].pixels = NULL;
    }
    return true;
}

void result_free_files(image_file files[GLISK_IMAGE_KINDS])
{
    for (size_t i = 0; i < GLISK_IMAGE_KINDS; i++) {
        free(files[i].bytes);
        files[i] = (image_file){0};
    }
}

char *result_json_with_images(const char *before, const image_file *files, size_t count, const char *after)
{
    size_t most = strlen(before) + sizeof "\"images\":{}" + strlen(after);
    for (size_t i = 0; i < count; i++)
        most += sizeof ",\"\":\"\"" + strlen(files[i].name) + BASE64_ENCODE_RAW_LENGTH(files[i].size);
    char *text = malloc(most);
    if (!text)
        return NULL;
    char *end = stpcpy(stpcpy(text, before), "\"images\":{");
    for (size_t i = 0; i < count; i++) {
        end += sprintf(end, "%s\"%s\":\"", i ? "," : "", files[i].name);
        base64_encode_raw(end, files[i].size, files[i].bytes);
        end = stpcpy(end + BASE64_ENCODE_RAW_LENGTH(files[i].size), "\"");
    }
    stpcpy(stpcpy(end, "}"), after);
    return text;
}

void result_add_step(glisk_result *result, step_place place, const char *name, double ms)
{
    metrics_add(METRIC_PASS_SECONDS, name, NULL, ms / 1000);
    if (result->pass_count == GLISK_MAX_PASSES)
        return;
    glisk_pass_time step = {.ms = ms, .runs = 1, .min_ms = ms, .median_ms = ms, .p95_ms = ms, .max_ms = ms};
    snprintf(step.name, sizeof step.name, "%s", name);
    for (size_t i = 0; i < result->pass_count; i++)
        step.has_spread = step.has_spread || result->passes[i].has_spread;
    if (place == STEP_BEFORE)
        memmove(result->passes + 1, result->passes, result->pass_count * sizeof step);
    result->passes[place == STEP_BEFORE ? 0 : result->pass_count] = step;
    result->pass_count++;
}

static void add_ms(cJSON *object, const char *name, double ms)
{
    cJSON_AddNumberToObject(object, name, round(ms * 1000) / 1000);
}

static cJSON *pass_json(const glisk_pass_time *pass)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", pass->name);
    add_ms(json, "ms", pass->ms);
    cJSON_AddNumberToObject(json, "runs", pass->runs);
    cJSON_AddBoolToObject(json, "cached", pass->cached);
    if (pass->compiled)
        cJSON_AddTrueToObject(json, "compiled");
    if (pass->has_spread) {
        add_ms(json, "min_ms", pass->min_ms);
        add_ms(json, "median_ms", pass->median_ms);
        add_ms(json, "p95_ms", pass->p95_ms);
        add_ms(json, "max_ms", pass->max_ms);
    }
    return json;
}

cJSON *result_stats(const glisk_result *result, double total_ms, double queue_ms)
{
    cJSON *stats = cJSON_Parse(result->facts);
    add_ms(stats, "total_ms", total_ms);
    add_ms(stats, "queue_ms", queue_ms);
    cJSON *passes = cJSON_AddArrayToObject(stats, "passes");
    for (size_t i = 0; passes && i < result->pass_count; i++)
        cJSON_AddItemToArray(passes, pass_json(&result->passes[i]));
    return stats;
}

void result_server_timing(const glisk_result *result, char *text, size_t size)
{
    *text = '\0';
    for (size_t i = 0; i < result->pass_count; i++) {
        const glisk_pass_time *pass = &result->passes[i];
        size_t used = strlen(text);
        const char *note = pass->compiled ? ";desc=\"compiled\"" : "";
        snprintf(text + used, size - used, "%s%s;dur=%.3f%s", i ? ", " : "", pass->name, pass->ms,
                 pass->cached ? ";desc=\"cached\"" : note);
    }
}

const char *picture_name(const char *name)
{
    for (glisk_image_kind kind = 0; kind < GLISK_IMAGE_KINDS; kind++)
        if (strcmp(name, glisk_image_name(kind)) == 0)
            return glisk_image_name(kind);
    return NULL;
}

char *picture_in_base64(const char *prefix, const void *file, size_t size)
{
    char *text = calloc(strlen(prefix) + BASE64_ENCODE_RAW_LENGTH(size) + 1, 1);
    if (text)
        base64_encode_raw(stpcpy(text, prefix), size, file);
    return text;
}

uint8_t *picture_decode(const cJSON *image, size_t *size)
{
    if (!cJSON_IsString(image))
        return NULL;
    size_t length = strlen(image->valuestring);
    uint8_t *bytes = malloc(BASE64_DECODE_LENGTH(length) + 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (bytes && base64_decode_update(&decoder, size, bytes, length, image->valuestring) &&
        base64_decode_final(&decoder))
        return bytes;
    free(bytes);
    return NULL;
}
