#include "assets/gltf/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

/* Draco, the densest form, needs about a hundred times its size; the floor lets a small file repeat a mesh. */
enum { FREE_BYTES = 256 << 20, BYTES_PER_INPUT_BYTE = 256, MOST_ASSET_SIZES = 4, MOST_WARNINGS = 32 };

static bool fail_as(gltf_reader *reader, glisk_error_code code, const json_place *place, const char *cause)
{
    if (reader->failed)
        return false;
    reader->failed = true;
    char where[200] = "", entry[220] = "";
    if (place)
        json_pointer(place, where, sizeof where);
    if (reader->entry)
        (void)snprintf(entry, sizeof entry, " (%.200s)", reader->entry);
    return glisk_error_set(reader->error, code, reader->file->pointer, "\"%.200s\"%s%s%s: %s", reader->file->name,
                           entry, where[0] ? " at " : "", where, cause);
}

bool gltf_fail(gltf_reader *reader, const json_place *place, const char *format, ...)
{
    char cause[sizeof reader->error->detail];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail_as(reader, GLISK_ERROR_INVALID, place, cause);
}

bool gltf_fail_with(gltf_reader *reader, const json_place *place, const glisk_error *cause)
{
    /* A syntax error would say that the request is at fault. */
    return fail_as(reader, cause->code == GLISK_ERROR_SYNTAX ? GLISK_ERROR_INVALID : cause->code, place, cause->detail);
}

bool gltf_fail_memory(gltf_reader *reader, const json_place *place)
{
    return fail_as(reader, GLISK_ERROR_MEMORY, place, "out of memory");
}

void gltf_warn(gltf_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    short_text sentence = text_vformat(format, arguments);
    va_end(arguments);

    model *out = reader->out;
    if (!out->warnings)
        out->warnings = gltf_keep(reader, NULL, MOST_WARNINGS, sizeof *out->warnings);
    if (!out->warnings || out->warning_count == MOST_WARNINGS)
        return;
    for (size_t i = 0; i < out->warning_count; i++)
        if (strcmp(out->warnings[i], sentence.text) == 0)
            return;
    bool last = out->warning_count + 1 == MOST_WARNINGS;
    out->warnings[out->warning_count++] =
        last ? "more was ignored than is listed" : gltf_keep_text(reader, sentence.text);
}

bool gltf_spend(gltf_reader *reader, const json_place *place, uint64_t count, size_t item_size)
{
    uint64_t earned = reader->input_bytes * BYTES_PER_INPUT_BYTE;
    uint64_t most = reader->file->limits->asset_bytes * MOST_ASSET_SIZES;
    uint64_t allowed = FREE_BYTES + (earned < most ? earned : most), size;
    if (!__builtin_mul_overflow(count, item_size, &size) && size <= allowed - reader->spent_bytes) {
        reader->spent_bytes += size;
        return !reader->failed;
    }
    char cause[200];
    if (earned < most)
        (void)snprintf(cause, sizeof cause,
                       "it unpacks to more than %" PRIu64 " bytes, the limit for a model of %" PRIu64 " bytes", allowed,
                       reader->input_bytes);
    else
        (void)snprintf(cause, sizeof cause,
                       "it unpacks to more than %" PRIu64 " bytes, all that the limit asset_bytes allows", allowed);
    return fail_as(reader, GLISK_ERROR_TOO_LARGE, place, cause);
}

bool gltf_check_triangles(gltf_reader *reader, const json_place *place, uint64_t count)
{
    uint64_t most = reader->file->limits->triangles;
    if (count <= most)
        return true;
    char cause[120];
    (void)snprintf(cause, sizeof cause, "it draws %" PRIu64 " triangles or more, past the limit triangles, %" PRIu64,
                   count, most);
    return fail_as(reader, GLISK_ERROR_TOO_LARGE, place, cause);
}

static void *allocate(gltf_reader *reader, arena *memory, const json_place *place, uint64_t count, size_t item_size)
{
    if (!gltf_spend(reader, place, count, item_size))
        return NULL;
    void *bytes = arena_allocate(memory, count, item_size);
    if (!bytes)
        gltf_fail_memory(reader, place);
    return bytes;
}

void *gltf_keep(gltf_reader *reader, const json_place *place, uint64_t count, size_t item_size)
{
    reader->out->bytes += count * item_size;
    return allocate(reader, &reader->out->memory, place, count, item_size);
}

void *gltf_borrow(gltf_reader *reader, const json_place *place, uint64_t count, size_t item_size)
{
    return allocate(reader, &reader->scratch, place, count, item_size);
}

const char *gltf_keep_text(gltf_reader *reader, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = size > 1 ? gltf_keep(reader, NULL, size, 1) : NULL;
    return copy ? memcpy(copy, text, size) : "";
}
