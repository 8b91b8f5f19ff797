#include "pipeline/history.h"

#include <stdlib.h>

#include "gpu_scene/selection.h"
#include "pipeline/keys.h"

struct history {
    history *next;
    uint64_t sequence;
    uint32_t frame;
    frame_record record;
};

static void history_destroy(history *h, gpu *g)
{
    scene_pose_release(&h->record.pose);
    texture_set_release(g, &h->record.textures);
    free(h);
}

static history **history_find(history_list *list, uint64_t sequence)
{
    history **at = &list->first;
    while (*at && (*at)->sequence != sequence)
        at = &(*at)->next;
    return at;
}

static void history_drop(history **at, gpu *g)
{
    history *h = *at;
    if (!h)
        return;
    *at = h->next;
    history_destroy(h, g);
}

/* A frame that went on from any other history would give other bytes than its sequence should. */
static bool follows(const history *last, const glisk_render_options *options, glisk_error *error)
{
    uint32_t wanted = options->frame - options->frames_failed - 1;
    return (last && last->frame == wanted) ||
           glisk_error_set(error, GLISK_ERROR_HISTORY, NULL,
                           "the sequence has lost its history of frame %u, as happens when its worker is replaced; "
                           "send the sweep again",
                           wanted);
}

void history_open(history_list *list, job *j)
{
    for (unsigned i = 0; i < GLISK_MAX_SEQUENCES; i++)
        if (j->options.ended_sequences >> i & 1)
            history_drop(history_find(list, i + 1), j->gpu);
    if (!j->options.sequence)
        return;
    bool first = j->options.frame <= j->options.frames_failed;
    if (first)
        history_drop(history_find(list, j->options.sequence), j->gpu);
    const history *last = *history_find(list, j->options.sequence);
    if (!first && !follows(last, &j->options, &j->gpu->error))
        return;
    const output_spec *output = &j->request->output;
    if (last && last->record.pose.view.width == output->width && last->record.pose.view.height == output->height)
        j->before = &last->record;
    list->open = gpu_host_memory(j->gpu, 1, sizeof *list->open);
    if (!list->open)
        return;
    list->open->sequence = j->options.sequence;
    list->open->frame = j->options.frame;
    j->record = &list->open->record;
}

static bool views_equal(const view *a, const view *b)
{
    mat4s first = view_screen_matrix(a), second = view_screen_matrix(b);
    for (int i = 0; i < 4; i++)
        if (!glms_vec4_eqv(first.col[i], second.col[i]))
            return false;
    return true;
}

static frame_change change_between(const frame_record *before, const frame_record *now)
{
    if (!before || !before->light.surface.id)
        return CHANGED_ALL;
    if (!digest_equal(&before->light_key, &now->light_key))
        return CHANGED_LIGHT;
    if (!digest_equal(&before->shape_key, &now->shape_key))
        return CHANGED_SHAPES;
    return views_equal(&before->pose.view, &now->pose.view) ? CHANGED_NOTHING : CHANGED_CAMERA;
}

void history_record(job *j, bool pooled)
{
    frame_record *now = j->record;
    if (!now || !gpu_ok(j->gpu))
        return;
    texture_mark mark = textures_mark(j->gpu);
    now->pose = scene_pose_take(j->gpu, &j->scene, j->request, &j->view);
    if (pooled) {
        now->light = temporal_history_create(j->gpu, now->pose.view.width, now->pose.view.height);
        if (scene_has(&j->world, INSTANCE_UNLIT))
            now->light.unlit = texture_create_zeroed(j->gpu, GL_RGBA32F, now->pose.view.width, now->pose.view.height);
        now->light_key = sequence_light_key(j);
        now->shape_key = sequence_shape_key(j);
        now->change = change_between(j->before, now);
        now->depth = j->before ? temporal_depth(now->change, j->before->depth) : 0;
    }
    textures_keep(j->gpu, mark, &now->textures);
}

void history_close(history_list *list, const job *j, bool succeeded)
{
    history *made = list->open;
    list->open = NULL;
    if (succeeded)
        history_drop(history_find(list, j->options.sequence), j->gpu);
    if (made && succeeded && !j->options.last_frame) {
        made->next = list->first;
        list->first = made;
    } else if (made) {
        history_destroy(made, j->gpu);
    }
}

void histories_release(history_list *list, gpu *g)
{
    while (list->first)
        history_drop(&list->first, g);
}
