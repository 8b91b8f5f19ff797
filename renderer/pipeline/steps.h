/* Runs a step only if the cache lacks its result. */
#ifndef GLISK_PIPELINE_STEPS_H
#define GLISK_PIPELINE_STEPS_H

#include "pipeline/keys.h"

typedef struct {
    step_id id;
    void *result;
    size_t size;
    bool cached; /* the cache is in use */
    digest key;
    texture_mark mark;
    cache_entry *entry;
} step;

/* True if the result was found, and copied; also after a failure. */
bool step_find(job *j, step *s);

/* Stores the result, with the textures made since step_find(). */
void step_keep(job *j, step *s);

/* Sets `target` to `expression`, timed as `pass`. With PASS_SCENE it is not reported: the step is switched off. */
#define RUN_STEP(j, step_id, pass, target, expression)                                                                 \
    do {                                                                                                               \
        step current = {step_id, &(target), sizeof(target), .cached = (j)->request->output.cache};                     \
        if (!step_find(j, &current)) {                                                                                 \
            timer_start(&(j)->timer, pass);                                                                            \
            (target) = (expression);                                                                                   \
            step_keep(j, &current);                                                                                    \
        }                                                                                                              \
    } while (0)

/* Frees old pictures before the step makes a new one. */
void steps_make_room(job *j, step *s);

/* After a request, with the bytes of its decoded maps: brings the caches within their budgets. */
void steps_trim(const job *j, size_t image_bytes);

#endif
