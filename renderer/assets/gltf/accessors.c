#include "assets/gltf/accessors.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "assets/gltf/fields.h"
#include "assets/gltf/views.h"
#include "base/little_endian.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF's numbers are copied as they lie");

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

/* Elements that are known to lie inside their view. */
typedef struct {
    const uint8_t *first;
    size_t stride;
} element_run;

/* One of the two is set. */
typedef struct {
    float *floats;
    uint32_t *integers;
} destination;

void accessors_begin(gltf_reader *reader)
{
    gltf_list_of(reader, &reader->root, "accessors", &reader->accessors);
    reader->known_accessors = gltf_borrow(reader, NULL, reader->accessors.count, sizeof *reader->known_accessors);
}

static size_t component_size(int component)
{
    return component <= UNSIGNED_BYTE ? 1 : component <= UNSIGNED_SHORT ? 2 : 4;
}

static bool is_unsigned(int component)
{
    return component == UNSIGNED_BYTE || component == UNSIGNED_SHORT || component == UNSIGNED_INT;
}

static int read_component(gltf_reader *reader, const json_place *owner)
{
    uint64_t component = gltf_size(reader, owner, "componentType", 0);
    if ((component >= BYTE && component <= UNSIGNED_SHORT) || component == UNSIGNED_INT || component == FLOAT)
        return (int)component;
    if (gltf_require(reader, owner, "componentType"))
        gltf_fail(reader, owner, "unknown componentType %" PRIu64, component);
    return UNSIGNED_INT;
}

static void describe(gltf_reader *reader, const json_place *place, gltf_accessor *out)
{
    /* Nothing that is drawn uses MAT2 or MAT3, whose columns are padded. Their width of 0 matches no use. */
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", NULL};
    static const size_t widths[] = {1, 2, 3, 4, 0, 0, 16};
    gltf_require(reader, place, "type");
    gltf_require(reader, place, "count");
    out->place = place;
    out->width = widths[gltf_word(reader, place, "type", types)];
    out->count = gltf_size(reader, place, "count", 0);
    out->component = read_component(reader, place);
    out->normalized = gltf_flag(reader, place, "normalized");
    if (out->count >= UINT32_MAX)
        gltf_fail(reader, place, "a count of %zu is too large", out->count);
}

gltf_accessor *accessor_of(gltf_reader *reader, const json_place *owner, const char *key, size_t least, size_t most)
{
    uint32_t index = gltf_index(reader, owner, key, reader->accessors.count);
    if (index == MODEL_NONE)
        return NULL;
    gltf_accessor *accessor = &reader->known_accessors[index];
    if (!accessor->place)
        describe(reader, &reader->accessors.items[index], accessor);
    if (accessor->width < least || accessor->width > most)
        gltf_fail(reader, owner, "\"%s\" needs an accessor of %zu numbers an element, which accessor %u is not", key,
                  most, index);
    return reader->failed ? NULL : accessor;
}

float accessor_divisor(const gltf_accessor *accessor)
{
    static const float largest[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, 0, (float)UINT32_MAX, 1};
    return accessor->normalized ? largest[accessor->component - BYTE] : 1;
}

static bool find_run(gltf_reader *reader, const json_place *owner, size_t count, size_t element_size, element_run *out)
{
    uint64_t offset = gltf_size(reader, owner, "byteOffset", 0);
    const gltf_view *view = gltf_view_of(reader, owner);
    if (!view)
        return false;
    size_t stride = view->stride ? view->stride : element_size;
    if (stride < element_size)
        return gltf_fail(reader, owner, "its elements of %zu bytes overlap at a byteStride of %zu", element_size,
                         stride);
    uint64_t end = offset + (count ? (count - 1) * stride + element_size : 0);
    if (end > view->data.size)
        return gltf_fail(reader, owner,
                         "its %zu elements end at byte %" PRIu64 ", past the %zu bytes of the buffer view", count, end,
                         view->data.size);
    *out = (element_run){view->data.bytes + offset, stride};
    return true;
}

static int64_t integer_at(const uint8_t *bytes, int component)
{
    uint32_t bits = little_endian(bytes, (int)component_size(component));
    return component == BYTE ? (int8_t)bits : component == SHORT ? (int16_t)bits : (int64_t)bits;
}

static float float_at(gltf_accessor *accessor, const uint8_t *bytes)
{
    if (accessor->component != FLOAT) {
        float value = (float)integer_at(bytes, accessor->component) / accessor_divisor(accessor);
        return accessor->normalized && value < -1 ? -1 : value;
    }
    float value;
    memcpy(&value, bytes, sizeof value);
    if (isfinite(value))
        return value;
    accessor->not_finite = true;
    return 0;
}

static void store_element(gltf_accessor *accessor, const uint8_t *bytes, destination out, size_t element)
{
    size_t size = component_size(accessor->component), at = element * accessor->width;
    for (size_t i = 0; i < accessor->width; i++) {
        if (out.floats)
            out.floats[at + i] = float_at(accessor, bytes + i * size);
        else
            out.integers[at + i] = (uint32_t)integer_at(bytes + i * size, accessor->component);
    }
}

static bool apply_sparse(gltf_reader *reader, gltf_accessor *accessor, const json_place *sparse, destination out)
{
    json_place indices = gltf_object(reader, sparse, "indices"), values = gltf_object(reader, sparse, "values");
    size_t count = gltf_size(reader, sparse, "count", 0);
    int component = read_component(reader, &indices);
    if (!is_unsigned(component))
        return gltf_fail(reader, &indices, "indices must be unsigned integers");
    if (count > accessor->count)
        return gltf_fail(reader, sparse, "it replaces %zu of only %zu elements", count, accessor->count);
    element_run where = {0}, what = {0};
    find_run(reader, &indices, count, component_size(component), &where);
    find_run(reader, &values, count, accessor->width * component_size(accessor->component), &what);
    if (!where.first || !what.first)
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t element = (size_t)integer_at(where.first + i * where.stride, component);
        if (element >= accessor->count)
            return gltf_fail(reader, &indices, "the index %zu is out of range: there are %zu", element,
                             accessor->count);
        store_element(accessor, what.first + i * what.stride, out, element);
    }
    return true;
}

/* The view is checked before anything is allocated, so that a false count is called that. Without one, all is zero. */
static void *unpack(gltf_reader *reader, gltf_accessor *accessor, bool as_floats)
{
    const json_place *place = accessor->place;
    element_run run = {0};
    if (gltf_has(place, "bufferView") &&
        !find_run(reader, place, accessor->count, accessor->width * component_size(accessor->component), &run))
        return NULL;
    _Static_assert(sizeof(float) == sizeof(uint32_t), "one size serves both");
    void *numbers = gltf_borrow(reader, place, accessor->count * accessor->width, sizeof(float));
    if (!numbers)
        return NULL;
    destination out = {as_floats ? numbers : NULL, as_floats ? NULL : numbers};
    for (size_t i = 0; run.first && i < accessor->count; i++)
        store_element(accessor, run.first + i * run.stride, out, i);
    json_place sparse = gltf_object(reader, place, "sparse");
    if (sparse.value)
        apply_sparse(reader, accessor, &sparse, out);
    return reader->failed ? NULL : numbers;
}

const float *accessor_floats(gltf_reader *reader, gltf_accessor *accessor)
{
    if (accessor && !accessor->floats)
        accessor->floats = unpack(reader, accessor, true);
    return accessor ? accessor->floats : NULL;
}

const float *accessor_kept_floats(gltf_reader *reader, gltf_accessor *accessor)
{
    const float *floats = accessor_floats(reader, accessor);
    if (floats && !accessor->kept) {
        size_t count = accessor->count * accessor->width;
        float *copy = gltf_keep(reader, accessor->place, count, sizeof *copy);
        accessor->kept = copy ? memcpy(copy, floats, count * sizeof *copy) : NULL;
    }
    return floats ? accessor->kept : NULL;
}

const uint32_t *accessor_integers(gltf_reader *reader, gltf_accessor *accessor)
{
    if (accessor && !is_unsigned(accessor->component))
        gltf_fail(reader, accessor->place, "indices must be unsigned integers");
    else if (accessor && !accessor->integers)
        accessor->integers = unpack(reader, accessor, false);
    return accessor ? accessor->integers : NULL;
}
