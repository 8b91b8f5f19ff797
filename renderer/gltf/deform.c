/* Morphs a primitive's vertices, and then skins them. */
#include <string.h>

#include "gltf/matrix.h"

static void add_offset(float *to, const float *offsets, size_t index, float weight)
{
    for (size_t axis = 0; offsets && axis < 3; axis++)
        to[axis] += weight * offsets[3 * index + axis];
}

/* A normal or tangent that the mesh lacks stays zero, to be derived from the moved triangle. */
static void apply_morph(const model_primitive *primitive, const model_morph *morph, float weight, vertex *vertices,
                        vertex_extra *extras)
{
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        add_offset(vertices[i].position.raw, morph->positions, i, weight);
        if (glms_vec3_norm2(primitive->vertices[i].normal) > 0)
            add_offset(vertices[i].normal.raw, morph->normals, i, weight);
        if (extras && extras[i].tangent[3] != 0)
            add_offset(extras[i].tangent, morph->tangents, i, weight);
    }
}

static void add_matrix(model_matrix *sum, const model_matrix *joint, double weight)
{
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3; axis++)
            sum->axes[axis][row] += weight * joint->axes[axis][row];
        sum->origin[row] += weight * joint->origin[row];
    }
}

/* Quantized weights seldom add up to 1, so they are scaled to. A vertex without any follows the first joint. */
static model_matrix blend_joints(const model_primitive *primitive, size_t index, const model_matrix *joints)
{
    model_matrix sum = {0}, blend = {0};
    double total = 0;
    for (size_t set = 0; set < primitive->influence_sets; set++) {
        const model_influence *influence = &primitive->influences[set * primitive->vertex_count + index];
        for (int i = 0; i < 4; i++) {
            if (influence->weights[i] > 0)
                add_matrix(&sum, &joints[influence->joints[i]], influence->weights[i]);
            total += influence->weights[i];
        }
    }
    if (total == 0)
        return joints[0];
    add_matrix(&blend, &sum, 1 / total);
    return blend;
}

/* Zero, and so derived, if it has overflowed. */
static vec3s direction_of(dvec3 v)
{
    return isfinite(dvec3_length(v)) ? dvec3_narrow(dvec3_unit(v)) : (vec3s){{0}};
}

static void transform_vertex(const model_matrix *matrix, vertex *corner, vertex_extra *extra)
{
    corner->position = dvec3_narrow(matrix_move(matrix, dvec3_widen(corner->position)));
    corner->normal = direction_of(matrix_turn_normal(matrix, dvec3_widen(corner->normal)));
    if (!extra)
        return;
    vec3s tangent =
        direction_of(matrix_turn(matrix, (dvec3){{extra->tangent[0], extra->tangent[1], extra->tangent[2]}}));
    memcpy(extra->tangent, tangent.raw, sizeof tangent.raw);
    extra->tangent[3] *= glms_vec3_norm2(tangent) == 0 ? 0 : matrix_mirrors(matrix) ? -1 : 1;
}

void model_deform(const model *source, const model_pose *pose, uint32_t node, const model_primitive *primitive,
                  vertex *vertices, vertex_extra *extras)
{
    memcpy(vertices, primitive->vertices, primitive->vertex_count * sizeof *vertices);
    extras = primitive->extras ? memcpy(extras, primitive->extras, primitive->vertex_count * sizeof *extras) : NULL;
    const float *weights = pose->nodes[node].weights;
    for (size_t i = 0; i < primitive->morph_count; i++)
        if (weights[i] != 0)
            apply_morph(primitive, &primitive->morphs[i], weights[i], vertices, extras);

    uint32_t skin = source->nodes[node].skin;
    model_matrix matrix = matrix_from_trs(&TRS_IDENTITY);
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        if (skin != MODEL_NONE)
            matrix = blend_joints(primitive, i, pose->skins[skin].joints);
        transform_vertex(&matrix, &vertices[i], extras ? &extras[i] : NULL);
    }
}
