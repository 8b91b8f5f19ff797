#include "assets/gltf/container.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/little_endian.h"

/* A model may hold this many times the JSON values of a request. */
enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8, JSON_VALUES_FACTOR = 2 };

static bool starts_with(gltf_span file, const char *text)
{
    return file.size >= strlen(text) && memcmp(file.bytes, text, strlen(text)) == 0;
}

static bool is_model_path(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && (strcasecmp(suffix, ".gltf") == 0 || strcasecmp(suffix, ".glb") == 0);
}

static const archive_entry *choose_entry(gltf_reader *reader)
{
    archive_matches found = archive_match(reader->zip, is_model_path);
    if (found.count == 0)
        gltf_fail(reader, NULL, "the zip holds no .gltf, .glb, .obj, .ply or .stl file");
    if (found.count > 1)
        gltf_fail(reader, NULL, "the zip holds %zu models; leave one of %s", found.count, found.names);
    return found.count == 1 ? found.last : NULL;
}

static bool unzip(gltf_reader *reader, gltf_span *file)
{
    glisk_error cause;
    reader->zip = archive_open(file->bytes, file->size, reader->file->limits, &cause);
    if (!reader->zip)
        return gltf_fail_with(reader, NULL, &cause);
    const archive_entry *entry = choose_entry(reader);
    if (!entry)
        return false;
    reader->inflated = archive_read(reader->zip, entry, &cause);
    if (!reader->inflated)
        return gltf_fail_with(reader, NULL, &cause);
    reader->entry = entry->path;
    *file = (gltf_span){reader->inflated, entry->size};
    return true;
}

/* Chunks of other types are skipped, as the format asks. */
static bool split_chunks(gltf_reader *reader, gltf_span file, gltf_span *json)
{
    *json = (gltf_span){file.bytes, 0};
    for (size_t at = GLB_HEADER_BYTES; file.size - at >= CHUNK_HEADER_BYTES;) {
        const uint8_t *type = file.bytes + at + 4;
        gltf_span chunk = {type + 4, little_endian(file.bytes + at, 4)};
        at += CHUNK_HEADER_BYTES;
        if (chunk.size > file.size - at)
            return gltf_fail(reader, NULL, "the GLB is truncated: a chunk of %zu bytes has only %zu", chunk.size,
                             file.size - at);
        at += chunk.size;
        if (json->size == 0 && memcmp(type, "JSON", 4) == 0)
            *json = chunk;
        if (!reader->binary.bytes && memcmp(type, "BIN", 4) == 0)
            reader->binary = chunk;
    }
    /* Some exporters pad with zeros instead of spaces. */
    while (json->size > 0 && json->bytes[json->size - 1] == 0)
        json->size--;
    return json->size > 0 || gltf_fail(reader, NULL, "the GLB has no JSON chunk");
}

static bool split_glb(gltf_reader *reader, gltf_span file, gltf_span *json)
{
    if (file.size < GLB_HEADER_BYTES)
        return gltf_fail(reader, NULL, "the GLB is truncated within its header");
    uint32_t version = little_endian(file.bytes + 4, 4), length = little_endian(file.bytes + 8, 4);
    if (version != 2)
        return gltf_fail(reader, NULL, "the GLB has version %u; only glTF 2.0 is read", version);
    if (length > file.size)
        return gltf_fail(reader, NULL, "the GLB is truncated: it has %zu of its %u bytes", file.size, length);
    if (length < GLB_HEADER_BYTES)
        return gltf_fail(reader, NULL, "the GLB claims a length of only %u bytes", length);
    return split_chunks(reader, (gltf_span){file.bytes, length}, json);
}

static bool parse(gltf_reader *reader, gltf_span json)
{
    if (starts_with(json, "version https://git-lfs"))
        return gltf_fail(reader, NULL, "this is a Git LFS pointer and not the model; fetch it with git lfs pull");
    glisk_limits limits = *reader->file->limits;
    limits.body_bytes = json.size;
    limits.json_values *= JSON_VALUES_FACTOR;
    glisk_error cause;
    reader->tree = json_parse((const char *)json.bytes, json.size, &limits, &cause);
    reader->root = (json_place){.value = reader->tree};
    if (reader->tree)
        return cJSON_IsObject(reader->tree) || gltf_fail(reader, NULL, "not glTF: the JSON is not an object");
    if (cause.code == GLISK_ERROR_SYNTAX && !memchr(json.bytes, '{', json.size < 64 ? json.size : 64))
        return gltf_fail(reader, NULL, "not glTF, OBJ, PLY, STL or a zip of one%s", json.size ? "" : ": it is empty");
    if (cause.pointer[0])
        glisk_error_set(&cause, cause.code, NULL, "%s at %s", cause.detail, cause.pointer);
    return gltf_fail_with(reader, NULL, &cause);
}

bool container_open(gltf_reader *reader)
{
    gltf_span file = {reader->file->size ? reader->file->bytes : (const uint8_t *)"", reader->file->size};
    if (archive_recognise(file.bytes, file.size) && !unzip(reader, &file))
        return false;
    reader->input_bytes = file.size;
    if (starts_with(file, "glTF") && !split_glb(reader, file, &file))
        return false;
    return parse(reader, file);
}

void container_close(gltf_reader *reader)
{
    cJSON_Delete(reader->tree);
    free(reader->inflated);
    archive_close(&reader->zip);
}
