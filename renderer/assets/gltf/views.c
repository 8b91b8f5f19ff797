#include "assets/gltf/views.h"

#include <inttypes.h>
#include <meshoptimizer.h>

#include "assets/gltf/fields.h"
#include "assets/gltf/uri.h"

enum { LONGEST_STRIDE = 256 };
enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL };

struct gltf_buffer {
    gltf_span data;
};

typedef struct {
    int mode, filter;
    uint64_t count, stride;
} packing;

void views_begin(gltf_reader *reader)
{
    gltf_list_of(reader, &reader->root, "buffers", &reader->buffers);
    gltf_list_of(reader, &reader->root, "bufferViews", &reader->views);
    reader->known_buffers = gltf_borrow(reader, NULL, reader->buffers.count, sizeof *reader->known_buffers);
    reader->known_views = gltf_borrow(reader, NULL, reader->views.count, sizeof *reader->known_views);
}

bool buffer_is_fallback(gltf_reader *reader, const json_place *buffer)
{
    json_place extensions = gltf_object(reader, buffer, "extensions");
    json_place meshopt = gltf_object(reader, &extensions, "EXT_meshopt_compression");
    return gltf_flag(reader, &meshopt, "fallback");
}

static bool load_buffer(gltf_reader *reader, const json_place *buffer, gltf_span *out)
{
    gltf_span data = reader->binary;
    if (gltf_has(buffer, "uri"))
        uri_read(reader, buffer, &data);
    else if (buffer->index != 0 || !data.bytes)
        gltf_fail(reader, buffer, "the buffer has no \"uri\", and is not the binary chunk of a GLB");
    uint64_t size = gltf_size(reader, buffer, "byteLength", data.size);
    if (size > data.size) {
        const char *path = uri_path(reader, buffer);
        gltf_fail(reader, buffer, "%.300s is truncated: it has %zu of its %" PRIu64 " bytes",
                  path ? path : "the buffer", data.size, size);
    }
    *out = (gltf_span){data.bytes, size};
    return !reader->failed;
}

/* A view and its compressed form name their bytes alike. */
static bool read_range(gltf_reader *reader, const json_place *range, gltf_span *out)
{
    uint64_t offset = gltf_size(reader, range, "byteOffset", 0), size = gltf_size(reader, range, "byteLength", 0);
    gltf_require(reader, range, "byteLength");
    uint32_t index = gltf_required_index(reader, range, "buffer", reader->buffers.count);
    if (index == MODEL_NONE)
        return false;
    gltf_span *buffer = &reader->known_buffers[index].data;
    if (!buffer->bytes && !load_buffer(reader, &reader->buffers.items[index], buffer))
        return false;
    if (offset + size > buffer->size)
        return gltf_fail(reader, range, "the view ends at byte %" PRIu64 ", past the %zu bytes of its buffer",
                         offset + size, buffer->size);
    *out = (gltf_span){buffer->bytes + offset, size};
    return true;
}

/* The extension's own rules. meshoptimizer asserts them, so a file that breaks one must not reach it. */
static bool is_decodable(packing form)
{
    if (form.mode != MODE_ATTRIBUTES)
        return (form.stride == 2 || form.stride == 4) && form.filter == FILTER_NONE &&
               (form.mode != MODE_TRIANGLES || form.count % 3 == 0);
    if (form.filter == FILTER_OCTAHEDRAL)
        return form.stride == 4 || form.stride == 8;
    if (form.filter == FILTER_QUATERNION)
        return form.stride == 8;
    return form.stride > 0 && form.stride % 4 == 0 && form.stride <= LONGEST_STRIDE;
}

static bool decode(packing form, gltf_span packed, void *out)
{
    if (form.mode == MODE_TRIANGLES)
        return meshopt_decodeIndexBuffer(out, form.count, form.stride, packed.bytes, packed.size) == 0;
    if (form.mode == MODE_INDICES)
        return meshopt_decodeIndexSequence(out, form.count, form.stride, packed.bytes, packed.size) == 0;
    if (meshopt_decodeVertexBuffer(out, form.count, form.stride, packed.bytes, packed.size) != 0)
        return false;
    if (form.filter == FILTER_OCTAHEDRAL)
        meshopt_decodeFilterOct(out, form.count, form.stride);
    if (form.filter == FILTER_QUATERNION)
        meshopt_decodeFilterQuat(out, form.count, form.stride);
    if (form.filter == FILTER_EXPONENTIAL)
        meshopt_decodeFilterExp(out, form.count, form.stride);
    return true;
}

static bool decompress(gltf_reader *reader, const json_place *meshopt, gltf_span *out)
{
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    packing form = {.mode = gltf_word(reader, meshopt, "mode", modes)};
    form.filter = gltf_word(reader, meshopt, "filter", filters);
    form.count = gltf_size(reader, meshopt, "count", 0);
    form.stride = gltf_size(reader, meshopt, "byteStride", 0);
    if (!is_decodable(form))
        return gltf_fail(reader, meshopt, "its mode, filter, count and byteStride do not go together");
    gltf_span packed = {0};
    uint8_t *bytes =
        read_range(reader, meshopt, &packed) ? gltf_borrow(reader, meshopt, form.count, form.stride) : NULL;
    if (!bytes)
        return false;
    *out = (gltf_span){bytes, form.count * form.stride};
    return decode(form, packed, bytes) || gltf_fail(reader, meshopt, "the compressed data is damaged or truncated");
}

static bool load_view(gltf_reader *reader, const json_place *place, gltf_view *view)
{
    view->stride = gltf_size(reader, place, "byteStride", 0);
    if (view->stride > LONGEST_STRIDE)
        return gltf_fail(reader, place, "a byteStride of %zu is too long", view->stride);
    json_place extensions = gltf_object(reader, place, "extensions");
    json_place meshopt = gltf_object(reader, &extensions, "EXT_meshopt_compression");
    return meshopt.value ? decompress(reader, &meshopt, &view->data) : read_range(reader, place, &view->data);
}

const gltf_view *gltf_view_of(gltf_reader *reader, const json_place *owner)
{
    uint32_t index = gltf_required_index(reader, owner, "bufferView", reader->views.count);
    if (index == MODEL_NONE)
        return NULL;
    gltf_view *view = &reader->known_views[index];
    return view->data.bytes || load_view(reader, &reader->views.items[index], view) ? view : NULL;
}
