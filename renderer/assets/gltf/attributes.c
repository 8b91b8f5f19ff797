#include "assets/gltf/attributes.h"

#include <math.h>
#include <string.h>

#include "assets/gltf/accessors.h"
#include "assets/gltf/fields.h"
#include "assets/gltf/views.h"
#include "base/overrun.h"

/* Roughly what Draco holds while it decodes. */
enum { DRACO_BYTES_PER_TRIANGLE = 64, DRACO_BYTES_PER_VERTEX = 96 };

/* Some damaged streams keep Draco in a loop. A sound one takes about a microsecond a triangle. */
static draco_mesh *decode_in_time(gltf_reader *reader, const json_place *place, const gltf_view *view,
                                  draco_counts *counts)
{
    glisk_error why;
    char pointer[sizeof why.pointer];
    json_pointer(place, pointer, sizeof pointer);
    glisk_error_set(&why, GLISK_ERROR_INVALID, reader->file->pointer,
                    "the Draco data at %s is damaged: decoding it does not end", pointer);
    overrun_begin(2 + 20e-6 * (double)(counts->triangles + counts->vertices + view->data.size), &why);
    draco_mesh *mesh = draco_mesh_decode(view->data.bytes, view->data.size, counts);
    overrun_end();
    return mesh;
}

static bool open_draco(gltf_reader *reader, attribute_source *source)
{
    const json_place *place = &source->compression;
    const gltf_view *view = gltf_view_of(reader, place);
    if (!view)
        return false;
    draco_counts counts;
    if (!draco_mesh_peek(view->data.bytes, view->data.size, &counts))
        return gltf_fail(reader, place, "the data is not a Draco mesh of bitstream version 2.2");
    if (!gltf_spend(reader, place, view->data.size, 1) ||
        !gltf_spend(reader, place, counts.triangles, DRACO_BYTES_PER_TRIANGLE) ||
        !gltf_spend(reader, place, counts.vertices, DRACO_BYTES_PER_VERTEX))
        return false;
    source->draco = decode_in_time(reader, place, view, &counts);
    if (!source->draco)
        return gltf_fail(reader, place, "the Draco data is damaged or truncated");
    uint32_t *indices = gltf_borrow(reader, place, counts.triangles, 3 * sizeof *indices);
    if (!indices)
        return false;
    draco_mesh_indices(source->draco, indices);
    source->compressed_names = gltf_object(reader, place, "attributes");
    source->vertex_count = counts.vertices;
    source->indices = indices;
    source->corner_count = counts.triangles * 3;
    return true;
}

static void open_plain(gltf_reader *reader, attribute_source *source, size_t vertex_count)
{
    gltf_accessor *indices = accessor_of(reader, source->primitive, "indices", 1, 1);
    source->vertex_count = vertex_count;
    source->indices = accessor_integers(reader, indices);
    source->corner_count = indices ? indices->count : vertex_count;
}

bool attributes_open(gltf_reader *reader, const json_place *primitive, attribute_source *out)
{
    *out = (attribute_source){.primitive = primitive, .names = gltf_object(reader, primitive, "attributes")};
    out->extensions = gltf_object(reader, primitive, "extensions");
    out->compression = gltf_object(reader, &out->extensions, "KHR_draco_mesh_compression");
    const gltf_accessor *positions = accessor_of(reader, &out->names, "POSITION", 3, 3);
    if (!positions) {
        gltf_warn(reader, "a primitive without positions is not drawn");
        return false;
    }
    if (out->compression.value)
        open_draco(reader, out);
    else
        open_plain(reader, out, positions->count);
    out->positions = attributes_read(reader, out, &out->names, "POSITION", 3, 3);
    return !reader->failed;
}

void attributes_close(attribute_source *source)
{
    draco_mesh_destroy(&source->draco);
}

static const float *read_compressed(gltf_reader *reader, const attribute_source *source, const char *name,
                                    gltf_accessor *accessor)
{
    uint32_t id = gltf_index(reader, &source->compressed_names, name, MODEL_NONE);
    size_t count = source->vertex_count * accessor->width;
    float *numbers = gltf_borrow(reader, &source->compression, count, sizeof *numbers);
    if (!numbers)
        return NULL;
    if (!draco_mesh_attribute(source->draco, id, accessor->width, accessor_divisor(accessor), numbers))
        gltf_fail(reader, &source->compression, "the Draco data has no attribute %u that fits %s", id, name);
    for (size_t i = 0; i < count; i++) {
        accessor->not_finite |= !isfinite(numbers[i]);
        numbers[i] = isfinite(numbers[i]) ? numbers[i] : 0;
    }
    return numbers;
}

attribute attributes_read(gltf_reader *reader, const attribute_source *source, const json_place *names,
                          const char *name, size_t least, size_t most)
{
    gltf_accessor *accessor = accessor_of(reader, names, name, least, most);
    if (!accessor)
        return (attribute){0};
    const float *numbers = NULL;
    if (names == &source->names && gltf_has(&source->compressed_names, name))
        numbers = read_compressed(reader, source, name, accessor);
    else if (accessor->count < source->vertex_count)
        gltf_fail(reader, names, "%s has %zu elements for %zu vertices", name, accessor->count, source->vertex_count);
    else
        numbers = accessor_floats(reader, accessor);
    /* Exporters do write NaN for the normal or tangent of a degenerate triangle, where zero does no harm. */
    if (accessor->not_finite && strcmp(name, "POSITION") == 0)
        gltf_fail(reader, accessor->place, "a position is NaN or infinite");
    return reader->failed ? (attribute){0} : (attribute){numbers, accessor->width};
}
