/* Where a model's nodes and joints are at a time. */
#include "assets/model/curve.h"
#include "assets/model/matrix.h"

static bool apply_weights(const model_channel *channel, double time, model_pose *pose)
{
    double *exact = arena_allocate(&pose->memory, channel->width, sizeof *exact);
    float *weights = arena_allocate(&pose->memory, channel->width, sizeof *weights);
    if (!exact || !weights)
        return false;
    curve_sample(channel, time, exact);
    for (size_t i = 0; i < channel->width; i++)
        weights[i] = (float)exact[i];
    pose->nodes[channel->node].weights = weights;
    return true;
}

/* Leaves the transform of each node that it moves in `moved`. */
static bool apply_animation(const model *source, const model_animation *animation, double time, model_trs *moved,
                            model_pose *pose)
{
    time = animation->duration > 0 ? fmod(time, animation->duration) : 0;
    time += time < 0 ? animation->duration : 0;
    for (size_t i = 0; i < animation->channel_count; i++) {
        const model_channel *channel = &animation->channels[i];
        if (channel->path == PATH_WEIGHTS) {
            if (!apply_weights(channel, time, pose))
                return false;
            continue;
        }
        model_trs *trs = &moved[channel->node];
        if (!pose->nodes[channel->node].animated)
            *trs = source->nodes[channel->node].trs;
        pose->nodes[channel->node].animated = true;
        double *parts[] = {
            [PATH_TRANSLATION] = trs->translation, [PATH_ROTATION] = trs->rotation, [PATH_SCALE] = trs->scale};
        curve_sample(channel, time, parts[channel->path]);
    }
    return true;
}

static void place_nodes(const model *source, const model_trs *moved, model_pose *pose)
{
    for (size_t i = 0; i < source->node_count; i++) {
        uint32_t index = source->order[i], parent = source->nodes[index].parent;
        model_posed_node *node = &pose->nodes[index];
        node->world = node->animated ? matrix_from_trs(&moved[index]) : source->nodes[index].local;
        if (parent == MODEL_NONE)
            continue;
        node->world = model_matrix_multiply(&pose->nodes[parent].world, &node->world);
        node->animated |= pose->nodes[parent].animated;
    }
}

static model_matrix joint_matrix(const model_skin *skin, size_t joint, const model_pose *pose)
{
    const model_matrix *world = &pose->nodes[skin->joints[joint]].world;
    if (!skin->inverse_binds)
        return *world;
    double columns[16];
    for (size_t i = 0; i < 16; i++)
        columns[i] = skin->inverse_binds[16 * joint + i];
    model_matrix inverse_bind = matrix_from_columns(columns);
    return model_matrix_multiply(world, &inverse_bind);
}

/* Skinned vertices are floats, so they are left near their first joint. If that mirrors, so does the place, which is
 * how whoever draws the mesh knows that its triangles have turned over. */
static bool pose_skin(const model_skin *skin, model_pose *pose, model_posed_skin *out)
{
    model_matrix *joints = arena_allocate(&pose->memory, skin->joint_count, sizeof *joints);
    out->joints = joints;
    if (!joints || skin->joint_count == 0)
        return joints != NULL;
    model_matrix first = joint_matrix(skin, 0, pose);
    model_matrix back = {.axes = {{matrix_mirrors(&first) ? -1 : 1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    out->place = back;
    for (int axis = 0; axis < 3; axis++) {
        out->place.origin[axis] = pose->nodes[skin->joints[0]].world.origin[axis];
        back.origin[axis] = -back.axes[axis][axis] * out->place.origin[axis];
    }
    for (size_t i = 0; i < skin->joint_count; i++) {
        model_matrix joint = joint_matrix(skin, i, pose);
        joints[i] = model_matrix_multiply(&back, &joint);
        out->animated |= pose->nodes[skin->joints[i]].animated;
    }
    return true;
}

static void mark_deformed(const model *source, const model_node *node, const model_pose *pose, model_posed_node *out)
{
    out->animated |= out->weights != NULL;
    out->weights = out->weights ? out->weights : node->weights;
    if (!node->in_scene || node->mesh == MODEL_NONE)
        return;
    for (size_t i = 0; i < source->meshes[node->mesh].morph_count; i++)
        out->deformed |= out->weights[i] != 0;
    if (node->skin != MODEL_NONE) {
        out->deformed = true;
        out->animated |= pose->skins[node->skin].animated;
    }
}

static bool fill_pose(const model *source, uint32_t animation, double time, model_pose *pose)
{
    pose->nodes = arena_allocate(&pose->memory, source->node_count, sizeof *pose->nodes);
    pose->skins = arena_allocate(&pose->memory, source->skin_count, sizeof *pose->skins);
    model_trs *moved = arena_allocate(&pose->memory, source->node_count, sizeof *moved);
    if (!pose->nodes || !pose->skins || !moved)
        return false;
    if (animation != MODEL_NONE && !apply_animation(source, &source->animations[animation], time, moved, pose))
        return false;
    place_nodes(source, moved, pose);
    for (size_t i = 0; i < source->skin_count; i++)
        if (!pose_skin(&source->skins[i], pose, &pose->skins[i]))
            return false;
    for (size_t i = 0; i < source->node_count; i++)
        mark_deformed(source, &source->nodes[i], pose, &pose->nodes[i]);
    return true;
}

bool model_pose_make(const model *source, uint32_t animation, double time, model_pose *out)
{
    *out = (model_pose){0};
    if (fill_pose(source, animation, time, out))
        return true;
    model_pose_release(out);
    return false;
}

void model_pose_release(model_pose *pose)
{
    arena_free(&pose->memory);
    *pose = (model_pose){0};
}

model_matrix model_pose_place(const model *source, const model_pose *pose, uint32_t node, size_t instance)
{
    const model_node *drawn = &source->nodes[node];
    const model_matrix *place = drawn->skin == MODEL_NONE ? &pose->nodes[node].world : &pose->skins[drawn->skin].place;
    return drawn->instances ? model_matrix_multiply(place, &drawn->instances[instance]) : *place;
}
