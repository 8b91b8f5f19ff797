#include "sweep/references.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/result.h"

enum {
    KEPT_BYTES = 256 << 20,
    ENTRY_BYTES = 64 << 10, /* counted for each beside its pixels, which bounds their number too */
};

typedef struct entry {
    reference_image made; /* first, so that it leads back to its entry */
    glisk_reference_keys keys;
    enum { ENTRY_MAKING, ENTRY_READY, ENTRY_FAILED } state;
    sweep_fault fault;
    const supervisor *worker; /* that made it, and has its linear picture cached */
    size_t users;
    TAILQ_ENTRY(entry) link;
} entry;

static size_t entry_bytes(const entry *each)
{
    return ENTRY_BYTES + glisk_image_bytes(&each->made.image) + (each->made.png ? strlen(each->made.png) : 0);
}

static void forget(reference_cache *all, entry *old)
{
    TAILQ_REMOVE(&all->entries, old, link);
    all->bytes -= entry_bytes(old);
    free(old->made.image.pixels);
    free(old->made.png);
    cJSON_Delete(old->made.facts);
    free(old);
}

/* Those in use stay. */
static void trim(reference_cache *all, size_t bytes)
{
    for (entry *each = TAILQ_FIRST(&all->entries), *next; each && all->bytes > bytes; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->users == 0)
            forget(all, each);
    }
    budget_resize(&all->memory, all->bytes);
}

void references_clear(reference_cache *all)
{
    trim(all, 0);
}

/* The entry with these keys, or else one that was traced alike and only shown otherwise. */
static entry *find(const reference_cache *all, const glisk_reference_keys *keys)
{
    entry *relative = NULL;
    for (entry *each = TAILQ_FIRST(&all->entries); each; each = TAILQ_NEXT(each, link)) {
        if (memcmp(&each->keys, keys, sizeof *keys) == 0)
            return each;
        if (each->state != ENTRY_FAILED && memcmp(each->keys.traced, keys->traced, sizeof keys->traced) == 0)
            relative = each;
    }
    return relative;
}

/* Returns the finished entry, or a new one that the caller is to make. Needs the lock. */
static entry *claim(reference_cache *all, const glisk_reference_keys *keys)
{
    entry *found;
    while ((found = find(all, keys)) ? found->state == ENTRY_MAKING : all->making >= all->desc->workers->size)
        pthread_cond_wait(&all->changed, &all->lock);
    if (found && memcmp(&found->keys, keys, sizeof *keys) == 0) {
        TAILQ_REMOVE(&all->entries, found, link);
    } else {
        const supervisor *worker = found && supervisor_state(found->worker) != WORKER_FAILED ? found->worker : NULL;
        found = calloc(1, sizeof *found);
        if (!found)
            return NULL;
        found->keys = *keys;
        found->worker = worker;
        all->making++;
    }
    TAILQ_INSERT_TAIL(&all->entries, found, link);
    found->users++;
    return found;
}

static job_order order_for(const reference_cache *all, const entry *wanted)
{
    const glisk_sweep_settings *settings = glisk_sweep_settings_of(all->desc->sweep);
    job_order order = sweep_order(all->desc, all->cancel);
    if (settings->compare_image) {
        order.task.kind = MESSAGE_DECODE;
        return order;
    }
    double seconds = all->desc->reference_seconds;
    if (settings->reference_seconds > 0)
        seconds = fmin(seconds, settings->reference_seconds);
    order.task.options.reference_seconds = seconds;
    order.task.options.in_turns = true;
    order.task.worker = wanted->worker;
    order.seconds += seconds; /* the rest is for loading the scene, and the last sample */
    order.ends_at_drain = true;
    return order;
}

/* Between a reference's turns, its worker serves whatever else is waiting. */
static bool ask_in_turns(const reference_cache *all, job_order order, const char *text, job_answer *answer,
                         sweep_fault *fault)
{
    for (int samples = 0;;) {
        char *copy = strdup(text);
        if (!copy)
            return fail_memory(&fault->error);
        if (!sweep_ask(all->desc, order, copy, answer, fault))
            return false;
        if (answer->result.paused_at <= 0)
            return true;
        /* A worker whose cache cannot keep the sums would start afresh for ever. */
        order.task.options.in_turns = answer->result.paused_at > samples;
        samples = answer->result.paused_at;
        order.task.worker = answer->worker;
        job_answer_release(answer);
    }
}

static bool encode(const glisk_image *image, char **base64, glisk_error *error)
{
    image_file file = {0};
    bool ok = glisk_image_encode(image, &file.bytes, &file.size, error);
    *base64 = ok ? allocated(picture_in_base64("", file.bytes, file.size), error) : NULL;
    free(file.bytes);
    return *base64 != NULL;
}

static bool make(const reference_cache *all, entry *wanted, const char *text, reference_image *made, sweep_fault *fault)
{
    job_answer answer = {0};
    char *png = NULL;
    bool ok = ask_in_turns(all, order_for(all, wanted), text, &answer, fault) &&
              (!glisk_sweep_settings_of(all->desc->sweep)->error_maps ||
               encode(&answer.result.images[0], &png, &fault->error));
    if (ok) {
        cJSON *facts = cJSON_Parse(answer.result.facts);
        *made = (reference_image){.image = answer.result.images[0],
                                  .png = png,
                                  .facts = cJSON_DetachItemFromObjectCaseSensitive(facts, "reference")};
        if (glisk_sweep_settings_of(all->desc->sweep)->compare_image)
            made->pixels_id = glisk_asset_id_of(made->image.pixels, glisk_image_bytes(&made->image));
        answer.result.images[0].pixels = NULL;
        wanted->worker = answer.worker;
        cJSON_Delete(facts);
    } else if (!fault->stopped) {
        glisk_error cause = fault->error;
        if (!glisk_sweep_settings_of(all->desc->sweep)->compare_image && cause.code != GLISK_ERROR_MISSING)
            glisk_error_set(&fault->error, cause.code, cause.pointer, "the reference failed: %s", cause.detail);
    }
    job_answer_release(&answer);
    return ok;
}

/* A fault that would only come again is remembered. A lost worker costs just the point that asked. */
static void settle(reference_cache *all, entry *wanted, const reference_image *made, const sweep_fault *fault)
{
    pthread_mutex_lock(&all->lock);
    all->making--;
    wanted->state = made ? ENTRY_READY : ENTRY_FAILED;
    if (made)
        wanted->made = *made;
    else
        wanted->fault = *fault;
    all->bytes += entry_bytes(wanted);
    size_t share = all->desc->memory->capacity / 8;
    trim(all, share < KEPT_BYTES ? share : KEPT_BYTES);
    wanted->users -= !made;
    if (!made && (fault->error.code == GLISK_ERROR_DEVICE || fault->error.code == GLISK_ERROR_MEMORY))
        forget(all, wanted);
    pthread_cond_broadcast(&all->changed);
    pthread_mutex_unlock(&all->lock);
}

const reference_image *references_acquire(reference_cache *all, uint64_t index, sweep_fault *fault)
{
    const char *image = glisk_sweep_settings_of(all->desc->sweep)->compare_image;
    glisk_reference_keys keys = {0};
    fail_memory(&fault->error);
    char *text = image ? strdup(image) : glisk_sweep_reference(all->desc->sweep, index, &keys, &fault->error);
    if (!text)
        return NULL;
    pthread_mutex_lock(&all->lock);
    entry *wanted = claim(all, &keys);
    if (wanted && wanted->state == ENTRY_FAILED) {
        *fault = wanted->fault;
        wanted->users--;
        wanted = NULL;
    }
    pthread_mutex_unlock(&all->lock);
    if (!wanted || wanted->state == ENTRY_READY) {
        free(text);
        return wanted ? &wanted->made : NULL;
    }
    reference_image made;
    bool ok = make(all, wanted, text, &made, fault);
    free(text);
    settle(all, wanted, ok ? &made : NULL, fault);
    return ok ? &wanted->made : NULL;
}

void references_release(reference_cache *all, const reference_image *taken)
{
    pthread_mutex_lock(&all->lock);
    ((entry *)taken)->users--;
    pthread_mutex_unlock(&all->lock);
}
