/* Morphs a primitive's vertices, and then skins them. */
#include <string.h>

#include "assets/model/matrix.h"

static void add_offset(float *to, const float *offsets, size_t width, size_t index, float weight)
{
    for (size_t axis = 0; offsets && axis < width; axis++)
        to[axis] += weight * offsets[width * index + axis];
}

/* A normal or tangent that the mesh lacks stays zero, to be derived from the moved triangle. */
static void apply_morph(const model_primitive *primitive, const model_morph *morph, float weight, vertex *vertices,
                        vertex_extra *extras)
{
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        add_offset(vertices[i].position.raw, morph->positions, 3, i, weight);
        if (glms_vec3_norm2(primitive->vertices[i].normal) > 0)
            add_offset(vertices[i].normal.raw, morph->normals, 3, i, weight);
        if (extras && extras[i].tangent[3] != 0)
            add_offset(extras[i].tangent, morph->tangents, 3, i, weight);
        float uv[2] = {vertices[i].u, vertices[i].v};
        add_offset(uv, morph->uvs[0], 2, i, weight);
        vertices[i].u = uv[0];
        vertices[i].v = uv[1];
        if (extras) {
            add_offset(extras[i].second_uv, morph->uvs[1], 2, i, weight);
            add_offset(extras[i].color, morph->colors, 4, i, weight);
        }
    }
}

static float finite_or_zero(float value)
{
    return isfinite(value) ? value : 0;
}

/* glTF clamps colours once all morphs are added. A UV may have overflowed. */
static void clamp_morphed(vertex *corner, vertex_extra *extra)
{
    corner->u = finite_or_zero(corner->u);
    corner->v = finite_or_zero(corner->v);
    for (int i = 0; extra && i < 4; i++) {
        extra->second_uv[i] = finite_or_zero(extra->second_uv[i]);
        extra->color[i] = fminf(fmaxf(extra->color[i], 0), 1);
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
    corner->position = dvec3_narrow(matrix_transform_point(matrix, dvec3_widen(corner->position)));
    corner->normal = direction_of(matrix_transform_normal(matrix, dvec3_widen(corner->normal)));
    if (!extra)
        return;
    vec3s tangent = direction_of(
        matrix_transform_vector(matrix, (dvec3){{extra->tangent[0], extra->tangent[1], extra->tangent[2]}}));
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
        clamp_morphed(&vertices[i], extras ? &extras[i] : NULL);
        transform_vertex(&matrix, &vertices[i], extras ? &extras[i] : NULL);
    }
}
