#include "pipeline/steps.h"

#include <string.h>

#include "tables/geometry.h"

enum {
    /* Every warm request makes a new picture, and only the latest is likely to be tone-mapped again. */
    PICTURES_KEPT = 2,
    LARGE_PICTURE_PIXELS = 1 << 20,
    /* A sweep comes back to each picture when its slower values are of exposure. */
    PICTURES_KEPT_IN_SWEEP = 64,
    /* Every move makes a new one, and it is quick to build. */
    TLASES_KEPT = 4,
};

bool step_find(job *j, step *s)
{
    if (!gpu_ok(j->gpu))
        return true;
    s->key = s->cached ? step_key(j, s->id) : (digest){0};
    s->entry = s->cached ? cache_find(j->results, &s->key) : NULL;
    s->mark = textures_mark(j->gpu);
    j->timer.started = 0;
    if (s->entry) {
        memcpy(s->result, s->entry->value, s->size);
        j->timer.cached |= s->entry->passes;
    }
    return s->entry != NULL;
}

void step_keep(job *j, step *s)
{
    timer_resume(&j->timer, PASS_SCENE);
    s->entry = s->cached ? cache_store(j->results, j->gpu, &s->key, s->result, s->size, s->mark) : NULL;
    if (s->entry) {
        s->entry->kind = s->id;
        s->entry->passes = j->timer.started;
    }
}

/* While the next picture is made, the cache holds this one and has dropped the one before. If that cannot lend it
 * textures, spare ones are set aside now, so that the next request finds them in the pool. */
static void reserve_next_picture(gpu *g, const cache *results, const view *v, bool unlit)
{
    const cache_entry *entry = cache_latest(results, STEP_PICTURE);
    picture before = {0};
    if (entry)
        memcpy(&before, entry->value, sizeof before);
    if (before.color.width != v->width || before.color.height != v->height || (unlit && !before.unlit.id))
        picture_create(g, v->width, v->height, unlit);
}

/* The new picture takes over the textures of an old one. A large one is not worth holding a second beside. */
void steps_make_room(job *j, step *s)
{
    bool large = j->view.width * j->view.height > LARGE_PICTURE_PIXELS;
    cache_trim_kind(j->results, j->gpu, STEP_PICTURE, large ? 0 : PICTURES_KEPT - 1);
    if (s->cached && !large)
        reserve_next_picture(j->gpu, j->results, &j->view, scene_has(&j->world, INSTANCE_UNLIT));
    s->mark = textures_mark(j->gpu);
    /* Nor beside what a bake has just left idle. */
    if (large && j->timer.runs[PASS_PROBES] > 0)
        textures_trim(j->gpu, true);
}

/* Maps that would fill most of a budget stretch it, since making them again is the slowest thing a request can do. */
static size_t stretched(size_t budget, size_t map_bytes)
{
    return budget > 0 && map_bytes > budget / 2 ? map_bytes + budget / 2 : budget;
}

/* What is decoded and what is on the device share `cache_bytes`, unless the device has told of memory of its own. */
void steps_trim(const job *j, size_t image_bytes)
{
    gpu *g = j->gpu;
    for (step_id kind = STEP_PICTURE; kind <= STEP_REFERENCE; kind++)
        cache_trim_kind(j->results, g, kind, j->options.in_sweep ? PICTURES_KEPT_IN_SWEEP : PICTURES_KEPT);
    cache_trim_kind(j->results, g, STEP_TLAS, TLASES_KEPT);
    size_t host = g->error.code == GLISK_ERROR_MEMORY ? 0 : j->limits->cache_bytes;
    size_t percent = j->limits->gpu_cache_percent < 100 ? j->limits->gpu_cache_percent : 100;
    size_t device = host && g->own_bytes ? g->own_bytes / 100 * percent : host - host / 3;
    const cache_entry *maps = cache_latest(j->results, STEP_MAPS);
    size_t with_maps = stretched(device, maps ? maps->textures.bytes : 0);
    if (maps && with_maps > device)
        cache_find(j->results, &maps->key); /* which puts them first */
    size_t used = cache_trim(j->results, g, with_maps);
    size_t left = g->own_bytes ? host : host - (used < device ? used : device);
    asset_cache_trim(j->decoded, stretched(left, image_bytes));
}
