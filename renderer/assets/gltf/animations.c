/* Animations, checked so that posing needs no checks of its own. */
#include <math.h>

#include "assets/gltf/accessors.h"
#include "assets/gltf/fields.h"
#include "assets/gltf/parts.h"

typedef struct {
    gltf_accessor *times, *values;
    model_curve curve;
} sampler;

static void check_times(gltf_reader *reader, gltf_accessor *times)
{
    const float *keys = accessor_kept_floats(reader, times);
    if (!keys || times->ascending)
        return;
    if (times->count == 0)
        gltf_fail(reader, times->place, "an animation needs at least one key");
    for (size_t i = 1; !reader->failed && i < times->count; i++)
        if (keys[i] < keys[i - 1])
            gltf_fail(reader, times->place, "the time of key %zu is before that of the key before it", i);
    times->ascending = true;
}

static sampler read_sampler(gltf_reader *reader, const json_place *place)
{
    static const char *const curves[] = {
        [CURVE_LINEAR] = "LINEAR", [CURVE_STEP] = "STEP", [CURVE_CUBIC] = "CUBICSPLINE", NULL};
    gltf_require(reader, place, "input");
    gltf_require(reader, place, "output");
    sampler out = {.curve = (model_curve)gltf_word(reader, place, "interpolation", curves)};
    out.times = accessor_of(reader, place, "input", 1, 1);
    out.values = accessor_of(reader, place, "output", 1, 16);
    check_times(reader, out.times);
    return out;
}

static size_t width_of(const model *out, const model_channel *channel)
{
    uint32_t mesh = out->nodes[channel->node].mesh;
    if (channel->path == PATH_WEIGHTS)
        return mesh == MODEL_NONE || !out->nodes[channel->node].in_scene ? 0 : out->meshes[mesh].morph_count;
    return channel->path == PATH_ROTATION ? 4 : 3;
}

/* False also for a channel that moves nothing. One without a node belongs to an extension. */
static bool read_channel(gltf_reader *reader, const json_place *place, const sampler *samplers, size_t sampler_count,
                         model_channel *out)
{
    static const char *const paths[] = {[PATH_TRANSLATION] = "translation",
                                        [PATH_ROTATION] = "rotation",
                                        [PATH_SCALE] = "scale",
                                        [PATH_WEIGHTS] = "weights",
                                        NULL};
    json_place target = gltf_object(reader, place, "target");
    out->node = gltf_index(reader, &target, "node", reader->out->node_count);
    uint32_t index = gltf_required_index(reader, place, "sampler", sampler_count);
    if (out->node == MODEL_NONE || index == MODEL_NONE || !gltf_require(reader, &target, "path"))
        return false;
    const sampler *keys = &samplers[index];
    out->path = (model_path)gltf_word(reader, &target, "path", paths);
    out->width = width_of(reader->out, out);
    if (out->width == 0)
        return false;
    size_t needed = keys->times->count * out->width * (keys->curve == CURVE_CUBIC ? 3 : 1);
    size_t given = keys->values->count * keys->values->width;
    if (given != needed)
        return gltf_fail(reader, place, "its %zu keys need %zu numbers, but its sampler has %zu", keys->times->count,
                         needed, given);
    out->curve = keys->curve;
    out->key_count = keys->times->count;
    out->times = keys->times->kept;
    out->values = accessor_kept_floats(reader, keys->values);
    return gltf_spend(reader, place, out->width, sizeof(double));
}

static void read_animation(gltf_reader *reader, const json_place *place, model_animation *out)
{
    gltf_list sampler_list, channel_list;
    gltf_list_of(reader, place, "samplers", &sampler_list);
    gltf_list_of(reader, place, "channels", &channel_list);
    sampler *samplers = gltf_borrow(reader, place, sampler_list.count, sizeof *samplers);
    model_channel *channels = gltf_keep(reader, place, channel_list.count, sizeof *channels);
    *out = (model_animation){.name = gltf_name(reader, place), .channels = channels};
    for (size_t i = 0; !reader->failed && i < sampler_list.count; i++) {
        samplers[i] = read_sampler(reader, &sampler_list.items[i]);
        if (!reader->failed)
            out->duration = fmax(out->duration, samplers[i].times->kept[samplers[i].times->count - 1]);
    }
    for (size_t i = 0; !reader->failed && i < channel_list.count; i++)
        if (read_channel(reader, &channel_list.items[i], samplers, sampler_list.count, &channels[out->channel_count]))
            out->channel_count++;
}

void gltf_read_animations(gltf_reader *reader)
{
    model *out = reader->out;
    gltf_list list;
    gltf_list_of(reader, &reader->root, "animations", &list);
    out->animation_count = list.count;
    out->animations = gltf_keep(reader, &list.place, list.count, sizeof *out->animations);
    for (size_t i = 0; !reader->failed && i < list.count; i++)
        read_animation(reader, &list.items[i], &out->animations[i]);
}
