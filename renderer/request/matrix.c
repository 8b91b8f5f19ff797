/* The field type of a 4 by 4 transform. */
#include <math.h>

#include "base/dvec3.h"
#include "request/field.h"

/* The cosine between two axes that still counts as a right angle. It admits a rotation printed to three decimals. */
static const double MOST_SHEAR = 2e-3;

static bool read_matrix(request_reader *reader, const field *row, const json_place *at, void *member)
{
    optional_matrix *matrix = member;
    const double *m = matrix->value;
    matrix->given = true;
    if (!read_numbers(reader, row, at, 16, matrix->value))
        return false;
    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) + fabs(m[15] - 1) > 1e-6)
        return json_fail(reader->error, GLISK_ERROR_INVALID, at,
                         "the matrix's last row is %g, %g, %g, %g, and must be 0, 0, 0, 1; it is written column by "
                         "column, so transpose one that is written in rows",
                         m[3], m[7], m[11], m[15]);
    for (size_t i = 0; i < 3; i++) {
        dvec3 axis = dvec3_load(m + 4 * i), next = dvec3_load(m + 4 * ((i + 1) % 3));
        if (dvec3_length(axis) < 1e-9 || dvec3_length(axis) > 1e6)
            return json_fail(reader->error, GLISK_ERROR_INVALID, at,
                             "the matrix's %c axis has length %g, and must have one from 1e-9 to 1e6", "XYZ"[i],
                             dvec3_length(axis));
        if (fabs(dvec3_dot(axis, next)) > MOST_SHEAR * dvec3_length(axis) * dvec3_length(next))
            return json_fail(reader->error, GLISK_ERROR_INVALID, at,
                             "the matrix's %c and %c axes are not at right angles; it may scale, rotate and move, but "
                             "not shear",
                             "XYZ"[i], "YZX"[i]);
    }
    return true;
}

const field_type field_matrix = {
    "16 numbers, column by column, each <range>",
    "'type': 'array', 'items': {'type': 'number', <range>}, 'minItems': 16, 'maxItems': 16", read_matrix,
    sizeof(optional_matrix), .tag_size = sizeof(bool)};

void matrix_split(const double matrix[16], double scale[3], double rotation[4])
{
    dvec3 axes[3] = {dvec3_load(matrix), dvec3_load(matrix + 4), dvec3_load(matrix + 8)};
    bool mirrors = dvec3_dot(dvec3_cross(axes[0], axes[1]), axes[2]) < 0;
    for (int i = 0; i < 3; i++) {
        scale[i] = dvec3_length(axes[i]) * (i == 0 && mirrors ? -1 : 1);
        axes[i] = dvec3_scale(axes[i], 1 / scale[i]);
    }
    /* Row i is the quaternion times 4 times its component i. The row of the largest component loses least. */
    dvec3 x = axes[0], y = axes[1], z = axes[2];
    const double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                               {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                               {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                               {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    double length = hypot(dvec3_length(dvec3_load(rows[best])), rows[best][3]);
    for (int i = 0; i < 4; i++)
        rotation[i] = rows[best][i] / length;
}
