/* Affine maps in double precision. */
#ifndef GLISK_ASSETS_MODEL_MATRIX_H
#define GLISK_ASSETS_MODEL_MATRIX_H

#include "assets/model/model.h"
#include "base/dvec3.h"

static const model_trs TRS_IDENTITY = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};

/* The rotation need not have length 1; zero does not turn. */
model_matrix matrix_from_trs(const model_trs *trs);
/* Loses any shear. */
model_trs matrix_to_trs(const model_matrix *matrix);
/* From 16 numbers by columns, whose last row is taken to be 0, 0, 0, 1. */
model_matrix matrix_from_columns(const double columns[16]);

dvec3 matrix_transform_vector(const model_matrix *matrix, dvec3 direction);
dvec3 matrix_transform_point(const model_matrix *matrix, dvec3 point);
/* By the inverse transpose, to some positive length. */
dvec3 matrix_transform_normal(const model_matrix *matrix, dvec3 normal);
bool matrix_mirrors(const model_matrix *matrix);

#endif
