#include "scene/builder/posing.h"

#include <stdlib.h>
#include <string.h>

#include "scene/model_keys.h"

/* Tools write either alternatives for the same nodes (walk, run) or one animation for each moving thing. Taking every
 * animation that is alone on its nodes plays the first of the former, and all of the latter. */
static model_animation join_animations(const model *source, bool *taken, model_channel *channels)
{
    model_animation joined = {.name = "", .channels = channels};
    for (size_t i = 0; i < source->animation_count; i++) {
        const model_animation *next = &source->animations[i];
        bool alone = true;
        for (size_t c = 0; c < next->channel_count; c++)
            alone &= !taken[next->channels[c].node];
        for (size_t c = 0; alone && c < next->channel_count; c++) {
            taken[next->channels[c].node] = true;
            channels[joined.channel_count++] = next->channels[c];
        }
        joined.duration = alone ? fmax(joined.duration, next->duration) : joined.duration;
    }
    return joined;
}

static size_t count_channels(const model *source)
{
    size_t count = 0;
    for (size_t i = 0; i < source->animation_count; i++)
        count += source->animations[i].channel_count;
    return count;
}

static bool pose_by_default(const model *source, double time, model_pose *out)
{
    if (source->animation_count < 2)
        return model_pose_make(source, source->animation_count ? 0 : MODEL_NONE, time, out);
    bool *taken = calloc(source->node_count + 1, sizeof *taken);
    model_channel *channels = calloc(count_channels(source) + 1, sizeof *channels);
    bool done = taken && channels;
    if (done) {
        model_animation joined = join_animations(source, taken, channels);
        model playing = *source;
        playing.animations = &joined;
        playing.animation_count = 1;
        done = model_pose_make(&playing, 0, time, out);
    }
    free(taken);
    free(channels);
    return done;
}

bool posing_make(builder *b, const object_spec *object, double time, posed_model *out)
{
    *out = (posed_model){.file = asset_set_entry(&b->assets, &object->asset)};
    const model *source = out->file->model;
    uint32_t animation = 0;
    if (!builder_count_nodes(b, source->node_count + count_channels(source)) ||
        !model_variant_find(object, source, &out->variant, b->error) ||
        (object->animation && !model_animation_find(object, source, &animation, b->error)))
        return false;
    double moment[] = {object->animation ? (double)animation : -1, time};
    out->moment = asset_cache_key("moment", &out->file->content, moment, sizeof moment);
    bool made = object->animation ? model_pose_make(source, animation, time, &out->pose)
                                  : pose_by_default(source, time, &out->pose);
    return made || builder_fail_memory(b);
}

const model_primitive *posing_primitive(const posed_model *posed, uint32_t node, size_t primitive)
{
    const model *source = posed->file->model;
    const model_primitive *own = &source->meshes[source->nodes[node].mesh].primitives[primitive];
    bool varies = own->variants && posed->variant != MODEL_NONE && own->variants[posed->variant];
    return varies ? own->variants[posed->variant] : own;
}

static mesh mesh_of_primitive(const model_primitive *primitive)
{
    return (mesh){.vertices = (vertex *)primitive->vertices,
                  .extras = (vertex_extra *)primitive->extras,
                  .indices = (uint32_t *)primitive->indices,
                  .vertex_count = primitive->vertex_count,
                  .triangle_count = primitive->triangle_count,
                  .borrowed = true};
}

/* Primitives may each use a little of one large array, which would then be drawn from once for each. */
static bool make_mesh(const posed_model *posed, uint32_t node, const model_primitive *primitive, mesh *shape)
{
    const mesh at_rest = *shape = mesh_of_primitive(primitive);
    if (posed->pose.nodes[node].deformed) {
        if (!mesh_copy(&at_rest, 0, shape))
            return false;
        model_deform(posed->file->model, &posed->pose, node, primitive, shape->vertices, shape->extras);
    }
    if (shape->vertex_count > 3 * shape->triangle_count && !mesh_drop_unused(shape))
        return false;
    return mesh_measure(shape);
}

static digest mesh_key(const posed_model *posed, uint32_t node, size_t primitive)
{
    const model_posed_node *state = &posed->pose.nodes[node];
    uint64_t which[] = {posed->file->model->nodes[node].mesh, primitive, state->deformed ? node : MODEL_NONE,
                        posing_primitive(posed, node, primitive)->uvs_for};
    return asset_cache_key("primitive", state->deformed && state->animated ? &posed->moment : &posed->file->content,
                           which, sizeof which);
}

bool posing_mesh(builder *b, const posed_model *posed, uint32_t node, size_t primitive, mesh *out)
{
    const model_primitive *chosen = posing_primitive(posed, node, primitive);
    digest key = mesh_key(posed, node, primitive);
    const mesh *kept = asset_cache_find(b->cache, &key);
    if (!kept) {
        mesh made;
        if (!make_mesh(posed, node, chosen, &made)) {
            mesh_release(&made);
            return builder_fail_memory(b);
        }
        made.key = key;
        kept = mesh_keep(b->cache, &made);
    }
    if (!kept)
        return builder_fail_memory(b);
    /* The arrays that a kept mesh borrowed are gone if its model has been dropped and read again since. */
    *out = kept->borrowed ? mesh_of_primitive(chosen) : *kept;
    out->box = kept->box;
    out->closed = kept->closed;
    out->key = key;
    out->borrowed = true;
    return true;
}
