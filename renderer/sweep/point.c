/* Works out one point's values and request from its index alone. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "request/edit.h"
#include "request/request.h"
#include "sweep/plan.h"

typedef struct {
    const glisk_sweep *sweep;
    uint64_t index;
} point;

/* Takes the value over. */
typedef bool value_sink(cJSON *target, const char *pointer, cJSON *value, glisk_error *error);

/* In [0, 1). A hash of text needs no state and no byte order, so every shard on every machine draws alike. */
static double draw(const point *p, const source *from, unsigned component)
{
    char numbers[80];
    (void)snprintf(numbers, sizeof numbers, "%llu %llu %u", (unsigned long long)p->sweep->seed,
                   (unsigned long long)p->index, component);
    hasher hash = hasher_begin();
    hasher_add_text(&hash, numbers);
    hasher_add_text(&hash, from->at.key);
    digest drawn = hasher_end(&hash);
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits; i++)
        bits = bits << 8 | drawn.bytes[i];
    return (double)(bits >> 11) / MOST_WHOLE;
}

/* A step that is a short decimal but for the rounding of the ends becomes that decimal: 0.3, not 0.30000000000000004.
 */
static double step_between(double a, double b, uint64_t step, uint64_t count)
{
    if (step == 0 || step == count - 1)
        return step == 0 ? a : b;
    long double last = count - 1;
    double exact = (double)((a * (last - step) + b * (long double)step) / last);
    double slack = DBL_EPSILON * fmax(fabs(a), fabs(b));
    char text[32];
    (void)snprintf(text, sizeof text, "%.12g", exact);
    double plain = fabs(exact) <= slack ? 0 : strtod(text, NULL);
    return fabs(plain - exact) <= slack ? plain : exact;
}

static double number_between(const point *p, const source *from, double a, double b, unsigned component)
{
    double low = fmin(a, b), high = fmax(a, b), number;
    if (from->kind == SOURCE_STEPS) {
        number = step_between(a, b, p->index / from->stride % from->count, from->count);
    } else {
        double u = draw(p, from, component);
        if (from->kind == SOURCE_LOG_UNIFORM)
            number = exp(log(low) * (1 - u) + log(high) * u);
        else if (from->whole) /* the ends are as likely as the numbers between them */
            number = floor(ceil(low) * (1 - u) + (floor(high) + 1) * u);
        else
            number = low * (1 - u) + high * u;
        number = fmin(fmax(number, low), high);
    }
    /* Adding 0 turns -0 into 0. */
    return (from->whole ? round(number) : number) + 0.0;
}

static cJSON *value_between(const point *p, const source *from)
{
    if (cJSON_IsNumber(from->from))
        return cJSON_CreateNumber(number_between(p, from, from->from->valuedouble, from->to->valuedouble, 0));
    cJSON *vector = cJSON_CreateArray();
    unsigned component = 0;
    for (const cJSON *a = from->from->child, *b = from->to->child; vector && a; a = a->next, b = b->next) {
        double number = number_between(p, from, a->valuedouble, b->valuedouble, component++);
        if (!cJSON_AddItemToArray(vector, cJSON_CreateNumber(number))) {
            cJSON_Delete(vector);
            return NULL;
        }
    }
    return vector;
}

static cJSON *value_of(const point *p, const source *from)
{
    if (!from->items)
        return value_between(p, from);
    uint64_t item = 0;
    if (from->kind == SOURCE_LIST)
        item = p->index / from->stride % from->count;
    else if (from->kind == SOURCE_CHOICE)
        item = (uint64_t)(draw(p, from, 0) * (double)from->count);
    return cJSON_Duplicate(from->items[item], true);
}

/* Deletes `target` on failure. */
static cJSON *apply_values(const point *p, value_sink *sink, cJSON *target, glisk_error *error)
{
    const glisk_sweep *sweep = p->sweep;
    const source_set *sets[] = {&sweep->variants[p->index / (sweep->total / sweep->variant_count)], &sweep->grid,
                                &sweep->random};
    bool ok = target || json_fail_memory(error);
    for (size_t set = 0; set < sizeof sets / sizeof(const source_set *); set++) {
        for (size_t i = 0; ok && i < sets[set]->count; i++) {
            const source *from = &sets[set]->sources[i];
            cJSON *value = value_of(p, from);
            ok = value ? sink(target, from->at.key, value, error) : json_fail_memory(error);
        }
    }
    if (ok)
        return target;
    cJSON_Delete(target);
    return NULL;
}

static bool list_value(cJSON *values, const char *pointer, cJSON *value, glisk_error *error)
{
    cJSON_DeleteItemFromObjectCaseSensitive(values, pointer);
    if (cJSON_AddItemToObject(values, pointer, value))
        return true;
    cJSON_Delete(value);
    return json_fail_memory(error);
}

cJSON *point_tree(const glisk_sweep *sweep, uint64_t index, glisk_error *error)
{
    return apply_values(&(point){sweep, index}, request_assign, cJSON_Duplicate(sweep->base.value, true), error);
}

char *point_print(cJSON *tree, glisk_error *error)
{
    char *text = tree && json_spell_numbers(tree) ? cJSON_PrintUnformatted(tree) : NULL;
    if (tree && !text)
        json_fail_memory(error);
    cJSON_Delete(tree);
    return text;
}

glisk_request *point_parse(const glisk_sweep *sweep, char *text, glisk_error *error)
{
    glisk_request *request = text ? glisk_request_parse(text, strlen(text), &sweep->limits, error) : NULL;
    free(text);
    return request;
}

char *glisk_sweep_request(const glisk_sweep *sweep, uint64_t index, glisk_error *error)
{
    return point_print(id_order_apply(sweep, point_tree(sweep, index, error), error), error);
}

char *glisk_sweep_values(const glisk_sweep *sweep, uint64_t index)
{
    glisk_error error;
    return point_print(apply_values(&(point){sweep, index}, list_value, cJSON_CreateObject(), &error), &error);
}

static bool assign_output(cJSON *root, const char *pointer, cJSON *value, glisk_error *error)
{
    if (strncmp(pointer, "/output", strlen("/output")) == 0)
        return request_assign(root, pointer, value, error);
    cJSON_Delete(value);
    return true;
}

/* Only `output` is worked out, since the scene may be large. */
uint64_t glisk_sweep_image_bytes(const glisk_sweep *sweep, uint64_t index)
{
    enum { SCORING_BYTES = 16 }; /* a pixel as shown, the error map's, and the reference's, also in the line */
    glisk_error error;
    cJSON *tree = cJSON_CreateObject();
    if (tree)
        cJSON_AddItemToObjectCS(tree, "output", cJSON_Duplicate(json_member(&sweep->base, "output").value, true));
    char *text = point_print(apply_values(&(point){sweep, index}, assign_output, tree, &error), &error);
    glisk_request *request = point_parse(sweep, text, &error);
    uint64_t bytes = request ? glisk_request_image_bytes(request) : 0;
    if (request && sweep->settings.compare)
        bytes += (uint64_t)request->output.width * request->output.height * SCORING_BYTES;
    glisk_request_destroy(&request);
    return bytes;
}
