/* The field types that are made of numbers. */
#include <math.h>
#include <string.h>

#include "base/dvec3.h"
#include "request/field.h"

#define NUMBER "{'type': 'number', <range>}"
#define NUMBERS(count) "'type': 'array', 'items': " NUMBER ", 'minItems': " #count ", 'maxItems': " #count
#define NOT_ALL_ZERO "'contains': {'not': {'const': 0}}"
#define LIST(type) "'type': 'array', 'items': {'type': '" type "', <range>}, 'minItems': 1"

bool read_number(request_reader *reader, const field *row, const json_place *at, void *number)
{
    double value = at->value->valuedouble;
    if (!cJSON_IsNumber(at->value) || value < row->range.min || value > row->range.max)
        return read_mismatch(reader, row, at);
    *(double *)number = value + 0.0; /* makes -0 into 0, so that the two hash alike */
    return true;
}

bool read_numbers(request_reader *reader, const field *row, const json_place *at, size_t count, double *numbers)
{
    if (!cJSON_IsArray(at->value) || (size_t)cJSON_GetArraySize(at->value) != count)
        return read_mismatch(reader, row, at);
    for (json_place item = json_first(at); item.value; json_next(&item))
        if (!read_number(reader, row, &item, &numbers[item.index]))
            return false;
    return true;
}

const field_type field_number = {"a number <range>", "'type': 'number', <range>", read_number, .size = sizeof(double)};

const field_type field_optional_number = {"a number <range>",      "'type': 'number', <range>", read_optional,
                                          sizeof(optional_number), .tag_size = sizeof(bool),    .inner = &field_number};

/* The member is an int or a uint32_t, as the row's range requires. */
static bool read_integer(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double value = at->value->valuedouble;
    if (value != floor(value))
        return read_mismatch(reader, row, at);
    if (row->limit && !read_within_limit(reader, at, row->limit, value, row->name))
        return false;
    if (!read_number(reader, row, at, &value))
        return false;
    *(uint32_t *)member = (uint32_t)(int64_t)value;
    return true;
}

const field_type field_integer = {"a whole number <range>", "'type': 'integer', <range>", read_integer,
                                  .size = sizeof(uint32_t)};

static bool read_vector(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_numbers(reader, row, at, 3, member);
}

const field_type field_vector = {"[x, y, z], each <range>", NUMBERS(3), read_vector, .size = sizeof(double[3])};

const field_type field_optional_vector = {
    "[x, y, z], each <range>", NUMBERS(3), read_optional, sizeof(optional_vec3), .tag_size = sizeof(bool),
    .inner = &field_vector};

static bool read_unit(request_reader *reader, const field *row, const json_place *at, size_t count, double *numbers)
{
    if (!read_numbers(reader, row, at, count, numbers))
        return false;
    double length = 0;
    for (size_t i = 0; i < count; i++)
        length = hypot(length, numbers[i]);
    if (length == 0)
        return json_fail(reader->error, GLISK_ERROR_INVALID, at, "%s cannot be all zeros%s", row->name,
                         count == 4 ? "; the quaternion that does not turn is [0, 0, 0, 1]" : "");
    for (size_t i = 0; i < count; i++)
        numbers[i] /= length;
    return true;
}

static bool read_direction(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_unit(reader, row, at, 3, member);
}

const field_type field_direction = {"[x, y, z], not all zero, each <range>", NUMBERS(3) ", " NOT_ALL_ZERO,
                                    read_direction, .size = sizeof(double[3])};

static bool read_repeated(request_reader *reader, const field *row, const json_place *at, size_t count, double *numbers)
{
    if (cJSON_IsArray(at->value))
        return read_numbers(reader, row, at, count, numbers);
    for (size_t i = 0; i < count; i++)
        if (!read_number(reader, row, at, &numbers[i]))
            return false;
    return true;
}

static bool read_one_or_all(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_repeated(reader, row, at, row->type->size / sizeof(double), member);
}

const field_type field_size = {"a number or [x, y, z], each <range>", "'anyOf': [" NUMBER ", {" NUMBERS(3) "}]",
                               read_one_or_all, .size = sizeof(double[3])};

static bool read_plane_size(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double sides[2] = {0};
    if (!read_repeated(reader, row, at, 2, sides))
        return false;
    memcpy(member, (double[3]){sides[0], 1, sides[1]}, sizeof(double[3]));
    return true;
}

const field_type field_plane_size = {"a number or [x, z], each <range>", "'anyOf': [" NUMBER ", {" NUMBERS(2) "}]",
                                     read_plane_size, .size = sizeof(double[3])};

const field_type field_uv_scale = {"a number or [u, v], each <range>", "'anyOf': [" NUMBER ", {" NUMBERS(2) "}]",
                                   read_one_or_all, .size = sizeof(double[2])};

static bool read_interval(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_numbers(reader, row, at, 2, member);
}

const field_type field_interval = {"[least, most], each <range>", NUMBERS(2), read_interval, .size = sizeof(double[2])};

/* As in KHR_materials_ior, 0 stands for an index without bound. */
static bool read_ior(request_reader *reader, const field *row, const json_place *at, void *member)
{
    if (!cJSON_IsNumber(at->value) || at->value->valuedouble != 0)
        return read_number(reader, row, at, member);
    *(double *)member = row->range.max;
    return true;
}

const field_type field_ior = {"a number <range>, or 0", "'anyOf': [" NUMBER ", {'const': 0}]", read_ior,
                              .size = sizeof(double)};

static bool read_scale(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double *scale = member;
    if (!read_one_or_all(reader, row, at, scale))
        return false;
    if (fabs(scale[0]) < 1e-9 || fabs(scale[1]) < 1e-9 || fabs(scale[2]) < 1e-9)
        return json_fail(reader->error, GLISK_ERROR_INVALID, at, "%s cannot be zero, or within 1e-9 of it, on any axis",
                         row->name);
    return true;
}

#define FACTOR "{'type': 'number', <range>, 'not': {'exclusiveMinimum': -1e-9, 'exclusiveMaximum': 1e-9}}"

const field_type field_scale = {"a number or [x, y, z], each <range> and not zero",
                                "'anyOf': [" FACTOR ", {'type': 'array', 'items': " FACTOR
                                ", 'minItems': 3, 'maxItems': 3}]",
                                read_scale, .size = sizeof(double[3])};

static bool read_rotation(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double *quaternion = member;
    if (cJSON_GetArraySize(at->value) == 4)
        return read_unit(reader, row, at, 4, quaternion);
    double degrees[3] = {0}, s[3], c[3];
    if (!read_numbers(reader, row, at, 3, degrees))
        return false;
    for (size_t i = 0; i < 3; i++) {
        s[i] = sin(degrees[i] * M_PI / 360);
        c[i] = cos(degrees[i] * M_PI / 360);
    }
    /* The product qz qy qx: about the fixed X axis first, then Y, then Z. */
    quaternion[0] = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
    quaternion[1] = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
    quaternion[2] = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
    quaternion[3] = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
    return true;
}

const field_type field_rotation = {"angles [x, y, z] or a quaternion [x, y, z, w], each <range>",
                                   "'anyOf': [{" NUMBERS(3) "}, {" NUMBERS(4) ", " NOT_ALL_ZERO "}]", read_rotation,
                                   .size = sizeof(double[4])};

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

static bool read_float(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double value = 0;
    bool done = read_number(reader, row, at, &value);
    *(float *)member = (float)value;
    return done;
}

static const field_type field_float = {.read = read_float, .size = sizeof(float)};
const field_type field_doubles = {"a flat array of numbers <range>", LIST("number"), read_list, .inner = &field_number};
const field_type field_floats = {"a flat array of numbers <range>", LIST("number"), read_list, .inner = &field_float};
const field_type field_indices = {"a flat array of whole numbers <range>", LIST("integer"), read_list,
                                  .inner = &field_integer};
