/* The field types that are made of numbers. */
#include <math.h>
#include <string.h>

#include "request/field.h"

#define NUMBER "{'type': 'number', <range>}"
#define NUMBERS(count) "'type': 'array', 'items': " NUMBER ", 'minItems': " #count ", 'maxItems': " #count
#define NOT_ALL_ZERO "'contains': {'not': {'const': 0}}"
#define LIST(type) "'type': 'array', 'items': {'type': '" type "', <range>}, 'minItems': 1"

bool read_number(request_reader *reader, const field *row, const json_place *at, double *number)
{
    double value = at->value->valuedouble;
    if (!cJSON_IsNumber(at->value) || value < row->range.min || value > row->range.max)
        return read_mismatch(reader, row, at);
    *number = value + 0.0; /* makes -0 into 0, so that the two hash alike */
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

static bool read_scalar(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_number(reader, row, at, member);
}

const field_type field_number = {"a number <range>", "'type': 'number', <range>", read_scalar, .size = sizeof(double)};

static bool read_optional_number(request_reader *reader, const field *row, const json_place *at, void *member)
{
    optional_number *number = member;
    number->given = true;
    return read_number(reader, row, at, &number->value);
}

static void hash_optional_number(const void *member, hasher *hash)
{
    const optional_number *number = member;
    hasher_add(hash, &number->given, sizeof number->given);
    hasher_add(hash, &number->value, sizeof number->value);
}

const field_type field_optional_number = {"a number <range>", "'type': 'number', <range>", read_optional_number,
                                          .hash = hash_optional_number};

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

static bool read_optional_vector(request_reader *reader, const field *row, const json_place *at, void *member)
{
    optional_vec3 *vector = member;
    vector->given = true;
    return read_numbers(reader, row, at, 3, vector->value);
}

void hash_optional_vec3(const void *member, hasher *hash)
{
    const optional_vec3 *vector = member;
    hasher_add(hash, &vector->given, sizeof vector->given);
    hasher_add(hash, vector->value, sizeof vector->value);
}

const field_type field_optional_vector = {"[x, y, z], each <range>", NUMBERS(3), read_optional_vector,
                                          .hash = hash_optional_vec3};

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

static bool read_one_or_all(request_reader *reader, const field *row, const json_place *at, size_t count,
                            double *numbers)
{
    if (cJSON_IsArray(at->value))
        return read_numbers(reader, row, at, count, numbers);
    for (size_t i = 0; i < count; i++)
        if (!read_number(reader, row, at, &numbers[i]))
            return false;
    return true;
}

static bool read_size(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_one_or_all(reader, row, at, 3, member);
}

const field_type field_size = {"a number or [x, y, z], each <range>", "'anyOf': [" NUMBER ", {" NUMBERS(3) "}]",
                               read_size, .size = sizeof(double[3])};

static bool read_plane_size(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double sides[2] = {0};
    if (!read_one_or_all(reader, row, at, 2, sides))
        return false;
    memcpy(member, (double[3]){sides[0], 1, sides[1]}, sizeof(double[3]));
    return true;
}

const field_type field_plane_size = {"a number or [x, z], each <range>", "'anyOf': [" NUMBER ", {" NUMBERS(2) "}]",
                                     read_plane_size, .size = sizeof(double[3])};

static bool read_uv_scale(request_reader *reader, const field *row, const json_place *at, void *member)
{
    return read_one_or_all(reader, row, at, 2, member);
}

const field_type field_uv_scale = {"a number or [u, v], each <range>", "'anyOf': [" NUMBER ", {" NUMBERS(2) "}]",
                                   read_uv_scale, .size = sizeof(double[2])};

static bool read_scale(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double *scale = member;
    if (!read_one_or_all(reader, row, at, 3, scale))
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

void *read_list(request_reader *reader, const field *row, const json_place *at, size_t item_size, size_t *count)
{
    *count = (size_t)cJSON_GetArraySize(at->value);
    if (cJSON_IsArray(at->value) && *count > 0)
        return read_allocate(reader, *count, item_size);
    read_mismatch(reader, row, at);
    return NULL;
}

static void hash_list(const void *values, size_t count, size_t item_size, hasher *hash)
{
    hasher_add(hash, &count, sizeof count);
    if (count > 0)
        hasher_add(hash, values, count * item_size);
}

static bool read_doubles(request_reader *reader, const field *row, const json_place *at, void *member)
{
    double_list *list = member;
    list->values = read_list(reader, row, at, sizeof *list->values, &list->count);
    return list->values && read_numbers(reader, row, at, list->count, list->values);
}

static void hash_doubles(const void *member, hasher *hash)
{
    const double_list *list = member;
    hash_list(list->values, list->count, sizeof *list->values, hash);
}

const field_type field_doubles = {"a flat array of numbers <range>", LIST("number"), read_doubles,
                                  .hash = hash_doubles};

static bool read_floats(request_reader *reader, const field *row, const json_place *at, void *member)
{
    float_list *list = member;
    list->values = read_list(reader, row, at, sizeof *list->values, &list->count);
    if (!list->values)
        return false;
    for (json_place item = json_first(at); item.value; json_next(&item)) {
        double value = 0;
        if (!read_number(reader, row, &item, &value))
            return false;
        list->values[item.index] = (float)value;
    }
    return true;
}

static void hash_floats(const void *member, hasher *hash)
{
    const float_list *list = member;
    hash_list(list->values, list->count, sizeof *list->values, hash);
}

const field_type field_floats = {"a flat array of numbers <range>", LIST("number"), read_floats, .hash = hash_floats};

static bool read_indices(request_reader *reader, const field *row, const json_place *at, void *member)
{
    index_list *list = member;
    list->values = read_list(reader, row, at, sizeof *list->values, &list->count);
    if (!list->values)
        return false;
    for (json_place item = json_first(at); item.value; json_next(&item))
        if (!read_integer(reader, row, &item, &list->values[item.index]))
            return false;
    return true;
}

static void hash_indices(const void *member, hasher *hash)
{
    const index_list *list = member;
    hash_list(list->values, list->count, sizeof *list->values, hash);
}

const field_type field_indices = {"a flat array of whole numbers <range>", LIST("integer"), read_indices,
                                  .hash = hash_indices};
