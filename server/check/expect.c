#include "check/expect.h"

#include <math.h>
#include <string.h>

enum { CHANNELS = 4 };

typedef struct {
    const char *image, *why;
    uint32_t x, y, width, height;
    double value[CHANNELS], tolerance;
    int channels;
    bool mean;
} expectation;

typedef struct {
    uint32_t x, y;
    double value[CHANNELS];
} reading;

static expectation read_expectation(const cJSON *json)
{
    const cJSON *region = cJSON_GetObjectItem(json, "region"), *value = cJSON_GetObjectItem(json, "value");
    expectation wanted = {.image = cJSON_GetStringValue(cJSON_GetObjectItem(json, "image")),
                          .why = cJSON_GetStringValue(cJSON_GetObjectItem(json, "why")),
                          .x = (uint32_t)cJSON_GetArrayItem(region, 0)->valueint,
                          .y = (uint32_t)cJSON_GetArrayItem(region, 1)->valueint,
                          .width = (uint32_t)cJSON_GetArrayItem(region, 2)->valueint,
                          .height = (uint32_t)cJSON_GetArrayItem(region, 3)->valueint,
                          .tolerance = cJSON_GetNumberValue(cJSON_GetObjectItem(json, "tolerance")),
                          .mean = cJSON_IsTrue(cJSON_GetObjectItem(json, "mean"))};
    for (const cJSON *number = value->child; number && wanted.channels < CHANNELS; number = number->next)
        wanted.value[wanted.channels++] = number->valuedouble;
    return wanted;
}

static reading read_pixel(const glisk_image *image, uint32_t x, uint32_t y)
{
    reading pixel = {.x = x, .y = y};
    size_t at = ((size_t)y * image->width + x) * CHANNELS, bytes = glisk_format_describe(image->format)->sample_bytes;
    for (int c = 0; c < CHANNELS; c++)
        pixel.value[c] = bytes == 4   ? (double)((const float *)image->pixels)[at + c]
                         : bytes == 2 ? ((const uint16_t *)image->pixels)[at + c]
                                      : ((const uint8_t *)image->pixels)[at + c];
    return pixel;
}

static double difference(const expectation *wanted, const reading *got)
{
    double most = 0;
    for (int c = 0; c < wanted->channels; c++)
        most = isnan(got->value[c]) ? INFINITY : fmax(most, fabs(got->value[c] - wanted->value[c]));
    return most;
}

/* The region's mean, or its pixel that is farthest from the value. */
static reading measure(const expectation *wanted, const glisk_image *image)
{
    reading mean = {0}, worst = read_pixel(image, wanted->x, wanted->y);
    for (uint32_t y = wanted->y; y < wanted->y + wanted->height; y++)
        for (uint32_t x = wanted->x; x < wanted->x + wanted->width; x++) {
            reading pixel = read_pixel(image, x, y);
            for (int c = 0; c < CHANNELS; c++)
                mean.value[c] += pixel.value[c] / wanted->width / wanted->height;
            if (difference(wanted, &pixel) > difference(wanted, &worst))
                worst = pixel;
        }
    return wanted->mean ? mean : worst;
}

static void print_values(const double *values, int count, FILE *out)
{
    for (int c = 0; c < count; c++)
        fprintf(out, "%s%.4g", c ? ", " : "[", values[c]);
    fputc(']', out);
}

static void print_difference(const expectation *wanted, const reading *got, FILE *out)
{
    if (wanted->mean)
        fprintf(out, "%s, mean of %u by %u pixels at (%u, %u): expected ", wanted->image, wanted->width, wanted->height,
                wanted->x, wanted->y);
    else
        fprintf(out, "%s at (%u, %u): expected ", wanted->image, got->x, got->y);
    print_values(wanted->value, wanted->channels, out);
    fprintf(out, " within %g, got ", wanted->tolerance);
    print_values(got->value, wanted->channels, out);
    fprintf(out, ". %s\n", wanted->why);
}

static bool is_met(const expectation *wanted, const glisk_result *result, FILE *out)
{
    for (size_t i = 0; i < result->image_count; i++) {
        const glisk_image *image = &result->images[i];
        if (strcmp(glisk_image_name(image->kind), wanted->image) != 0 || wanted->x + wanted->width > image->width ||
            wanted->y + wanted->height > image->height)
            continue;
        reading got = measure(wanted, image);
        if (difference(wanted, &got) <= wanted->tolerance)
            return true;
        print_difference(wanted, &got, out);
        return false;
    }
    fprintf(out, "%s: the image is missing or too small\n", wanted->image);
    return false;
}

static bool is_finite(const glisk_image *image, FILE *out)
{
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++) {
            reading pixel = read_pixel(image, x, y);
            for (uint32_t c = 0; c < image->channels; c++)
                if (!isfinite(pixel.value[c])) {
                    fprintf(out, "%s at (%u, %u): expected a finite number, got %g\n", glisk_image_name(image->kind), x,
                            y, pixel.value[c]);
                    return false;
                }
        }
    return true;
}

int expect_compare(const cJSON *expected, const glisk_result *result, FILE *out)
{
    int differences = 0;
    for (size_t i = 0; i < result->image_count; i++)
        differences += !is_finite(&result->images[i], out);
    for (const cJSON *item = expected->child; item; item = item->next) {
        expectation wanted = read_expectation(item);
        differences += !is_met(&wanted, result, out);
    }
    return differences;
}
