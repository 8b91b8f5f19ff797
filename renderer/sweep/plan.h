/* What a glisk_sweep holds. */
#ifndef GLISK_SWEEP_PLAN_H
#define GLISK_SWEEP_PLAN_H

#include "glisk/sweep.h"
#include "request/json.h"

typedef enum { SOURCE_FIXED, SOURCE_LIST, SOURCE_STEPS, SOURCE_CHOICE, SOURCE_UNIFORM, SOURCE_LOG_UNIFORM } source_kind;

/* A pointer, and where its values come from. */
typedef struct {
    source_kind kind;
    json_place at;          /* in the sweep; its key is the pointer */
    const cJSON **items;    /* FIXED, LIST and CHOICE */
    const cJSON *from, *to; /* the others: two numbers, or two arrays of as many numbers */
    uint64_t count;         /* of items or steps */
    uint64_t stride;        /* LIST and STEPS: how many points in a row share a value */
    bool whole;             /* the field takes only whole numbers */
} source;

/* Sorted by pointer, so that an object is set before what is inside it. */
typedef struct {
    json_place at;
    source *sources;
    size_t count;
} source_set;

struct glisk_sweep {
    cJSON *document;
    json_place root, base, variants_at, random_at; /* the parents of the places in the sets */
    glisk_limits limits;
    glisk_sweep_settings settings;

    source_set *variants; /* at least one, which may be empty */
    size_t variant_count;
    source_set grid, random;
    uint64_t seed, total;

    cJSON *id_orders; /* `object_order` and `label_order`, with the names of every point */

    uint64_t *indices; /* NULL for every point */
    uint64_t count;
};

/* sources.c: reads `variants`, `grid` and `random`, and counts the points. */
bool sources_read(glisk_sweep *sweep, glisk_error *error);
void sources_release(glisk_sweep *sweep);
/* Steps through every set: the variants, the grid, the random values, then NULL. */
source_set *sources_set(const glisk_sweep *sweep, size_t nth);

/* pointers.c: refuses a pointer that names nothing, and finds which sources are `whole`. */
bool pointers_check(glisk_sweep *sweep, glisk_error *error);

/* base.c: refuses a fault of `base` that no point mends. */
bool base_check(const glisk_sweep *sweep, glisk_error *error);

/* id_order.c: finds `id_orders`, and adds them to a request. That may be NULL, and is deleted on failure. */
bool id_order_find(glisk_sweep *sweep, glisk_error *error);
cJSON *id_order_apply(const glisk_sweep *sweep, cJSON *request, glisk_error *error);

/* point.c: a point's request as a tree, whose numbers may be raw text. */
cJSON *point_tree(const glisk_sweep *sweep, uint64_t index, glisk_error *error);
/* Deletes the tree, which may be NULL if `error` is set. */
char *point_print(cJSON *tree, glisk_error *error);
/* Frees the text, which may be NULL if `error` is set. */
glisk_request *point_parse(const glisk_sweep *sweep, char *text, glisk_error *error);

/* expect.c. Each accepts a member that is absent, and leaves its result as it was. `keys` ends with NULL. */
bool expect_object(const json_place *at, const char *const *keys, glisk_error *error);
bool expect_whole(const json_place *at, double least, double most, uint64_t *number, glisk_error *error);
bool expect_flag(const json_place *at, bool *flag, glisk_error *error);

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Up to here, a JSON number holds every whole number exactly. */
#define MOST_WHOLE 9007199254740992.0

#endif
