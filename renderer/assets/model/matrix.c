#include "assets/model/matrix.h"

#include <string.h>

static dvec3 axis_of(const model_matrix *matrix, int axis)
{
    return dvec3_load(matrix->axes[axis % 3]);
}

model_matrix matrix_from_trs(const model_trs *trs)
{
    const double *q = trs->rotation;
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]), unit[4] = {0, 0, 0, 1};
    for (int i = 0; length > 0 && i < 4; i++)
        unit[i] = q[i] / length;
    model_matrix out;
    for (int axis = 0; axis < 3; axis++) {
        dvec3 scaled = {{0}};
        scaled.raw[axis] = trs->scale[axis];
        dvec3 turned = dvec3_rotate(scaled, unit);
        memcpy(out.axes[axis], turned.raw, sizeof turned.raw);
    }
    memcpy(out.origin, trs->translation, sizeof out.origin);
    return out;
}

model_trs matrix_to_trs(const model_matrix *matrix)
{
    model_trs out;
    mat3s turn;
    for (int axis = 0; axis < 3; axis++) {
        double sign = axis == 0 && matrix_mirrors(matrix) ? -1 : 1;
        out.scale[axis] = sign * dvec3_length(axis_of(matrix, axis));
        turn.col[axis] = dvec3_narrow(dvec3_scale(dvec3_unit(axis_of(matrix, axis)), sign));
    }
    versors rotation = glms_mat3_quat(turn);
    for (int i = 0; i < 4; i++)
        out.rotation[i] = rotation.raw[i];
    memcpy(out.translation, matrix->origin, sizeof out.translation);
    return out;
}

model_matrix matrix_from_columns(const double columns[16])
{
    model_matrix out;
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(out.axes[axis], columns + 4 * axis, sizeof out.axes[axis]);
    memcpy(out.origin, columns + 12, sizeof out.origin);
    return out;
}

dvec3 matrix_transform_vector(const model_matrix *matrix, dvec3 direction)
{
    dvec3 sum = {{0}};
    for (int axis = 0; axis < 3; axis++)
        sum = dvec3_add(sum, dvec3_scale(axis_of(matrix, axis), direction.raw[axis]));
    return sum;
}

dvec3 matrix_transform_point(const model_matrix *matrix, dvec3 point)
{
    return dvec3_add(matrix_transform_vector(matrix, point), dvec3_load(matrix->origin));
}

dvec3 matrix_transform_normal(const model_matrix *matrix, dvec3 normal)
{
    dvec3 sum = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        dvec3 cofactors = dvec3_cross(axis_of(matrix, axis + 1), axis_of(matrix, axis + 2));
        sum = dvec3_add(sum, dvec3_scale(cofactors, normal.raw[axis]));
    }
    return dvec3_scale(sum, matrix_mirrors(matrix) ? -1 : 1);
}

bool matrix_mirrors(const model_matrix *matrix)
{
    return dvec3_dot(axis_of(matrix, 0), dvec3_cross(axis_of(matrix, 1), axis_of(matrix, 2))) < 0;
}

model_matrix model_matrix_multiply(const model_matrix *outer, const model_matrix *inner)
{
    model_matrix out;
    for (int axis = 0; axis < 3; axis++) {
        dvec3 turned = matrix_transform_vector(outer, axis_of(inner, axis));
        memcpy(out.axes[axis], turned.raw, sizeof turned.raw);
    }
    dvec3 moved = matrix_transform_point(outer, dvec3_load(inner->origin));
    memcpy(out.origin, moved.raw, sizeof moved.raw);
    return out;
}
