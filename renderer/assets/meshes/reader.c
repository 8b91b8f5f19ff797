#include "assets/meshes/reader.h"

#include <inttypes.h>
#include <stdarg.h>

#include "base/list.h"
#include "base/text.h"

enum { FREE_BYTES = 256 << 20, MOST_ASSET_SIZES = 4, MOST_WARNINGS = 32, MOST_GROUPS = 1 << 20, LONGEST_PATH = 4095 };

static bool fail(mesh_reader *reader, glisk_error_code code, size_t line, const char *format, va_list arguments)
{
    if (reader->failed)
        return false;
    reader->failed = true;
    char cause[sizeof reader->error->detail], inner[220] = "", where[40] = "";
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    if (reader->side || reader->entry)
        (void)snprintf(inner, sizeof inner, " (%.200s)", reader->side ? reader->side : reader->entry);
    if (line)
        (void)snprintf(where, sizeof where, " at line %zu", line);
    return glisk_error_set(reader->error, code, reader->file->pointer, "\"%.200s\"%s%s: %s", reader->file->name, inner,
                           where, cause);
}

bool mesh_fail(mesh_reader *reader, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(reader, GLISK_ERROR_INVALID, line, format, arguments);
    va_end(arguments);
    return false;
}

bool mesh_fail_as(mesh_reader *reader, glisk_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(reader, code, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool mesh_fail_memory(mesh_reader *reader)
{
    return mesh_fail_as(reader, GLISK_ERROR_MEMORY, "out of memory");
}

bool mesh_fail_parsing(mesh_reader *reader, const parser_failure *failure)
{
    return failure->out_of_memory ? mesh_fail_memory(reader) : mesh_fail(reader, 0, "%s", failure->cause);
}

void mesh_warn(mesh_reader *reader, const char *format, ...)
{
    model *out = reader->out;
    if (!out->warnings)
        out->warnings = mesh_keep_items(reader, MOST_WARNINGS, sizeof *out->warnings);
    if (!out->warnings || out->warning_count == MOST_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    short_text sentence = text_vformat(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < out->warning_count; i++)
        if (strcmp(out->warnings[i], sentence.text) == 0)
            return;
    const char *kept = out->warning_count + 1 == MOST_WARNINGS
                           ? "more was ignored than is listed"
                           : mesh_keep_name(reader, (span){sentence.text, strlen(sentence.text)});
    out->warnings[out->warning_count++] = kept;
}

bool mesh_check_counts(mesh_reader *reader, uint64_t vertices, uint64_t triangles)
{
    /* Corners are numbered in 32 bits. */
    uint64_t most = reader->file->limits->triangles < INT32_MAX / 3 ? reader->file->limits->triangles : INT32_MAX / 3;
    if (triangles > most)
        return mesh_fail_as(reader, GLISK_ERROR_TOO_LARGE,
                            "it draws %" PRIu64 " triangles or more, past the limit triangles, %" PRIu64, triangles,
                            most);
    return vertices <= 3 * most ||
           mesh_fail_as(reader, GLISK_ERROR_TOO_LARGE,
                        "it has %" PRIu64 " vertices or more, past three times the limit triangles, %" PRIu64, vertices,
                        most);
}

bool mesh_spend(mesh_reader *reader, uint64_t bytes)
{
    uint64_t allowed = FREE_BYTES + reader->file->limits->asset_bytes * MOST_ASSET_SIZES;
    reader->spent_bytes += bytes;
    return reader->spent_bytes <= allowed ||
           mesh_fail_as(reader, GLISK_ERROR_TOO_LARGE,
                        "it unpacks to more than %" PRIu64 " bytes, all that the limit asset_bytes allows", allowed);
}

static void *allocate(mesh_reader *reader, arena *memory, size_t count, size_t item_size)
{
    void *bytes = reader->failed ? NULL : arena_allocate(memory, count, item_size);
    if (!bytes)
        mesh_fail_memory(reader);
    return bytes;
}

void *mesh_keep_items(mesh_reader *reader, size_t count, size_t item_size)
{
    reader->out->bytes += count * item_size;
    return allocate(reader, &reader->out->memory, count, item_size);
}

void *mesh_borrow(mesh_reader *reader, size_t count, size_t item_size)
{
    return allocate(reader, &reader->scratch, count, item_size);
}

const char *mesh_keep_name(mesh_reader *reader, span name)
{
    char raw[304], clean[300];
    (void)snprintf(raw, sizeof raw, "%.*s", (int)(name.size < sizeof raw ? name.size : sizeof raw), name.start);
    text_copy(clean, sizeof clean, raw);
    char *kept = mesh_keep_items(reader, strlen(clean) + 1, 1);
    return kept ? memcpy(kept, clean, strlen(clean) + 1) : "";
}

bool mesh_add_group(mesh_reader *reader, span name)
{
    if (reader->group_count == MOST_GROUPS)
        return mesh_fail_as(reader, GLISK_ERROR_TOO_LARGE, "it has more than %d groups", MOST_GROUPS);
    return LIST_APPEND(reader->groups, reader->group_count, mesh_keep_name(reader, name)) || mesh_fail_memory(reader);
}

bool mesh_begin_checked(mesh_reader *reader)
{
    free(reader->checked_bytes);
    reader->checked_bytes = NULL;
    reader->checked = open_memstream(&reader->checked_bytes, &reader->checked_size);
    return reader->checked || mesh_fail_memory(reader);
}

bool mesh_end_checked(mesh_reader *reader)
{
    bool damaged = ferror(reader->checked);
    if (fclose(reader->checked) != 0 || damaged || !reader->checked_bytes)
        mesh_fail_memory(reader);
    reader->checked = NULL;
    return !reader->failed;
}

void mesh_write(mesh_reader *reader, span text, const char *after)
{
    if (fwrite_unlocked(text.start, 1, text.size, reader->checked) != text.size ||
        fputs_unlocked(after, reader->checked) < 0)
        mesh_fail_memory(reader);
}

static int folder_length(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? (int)(slash + 1 - path) : 0;
}

static char *join(mesh_reader *reader, const char *beside, const char *path)
{
    size_t size = (size_t)folder_length(beside) + strlen(path) + 1;
    char *joined = mesh_borrow(reader, size, 1);
    if (joined)
        (void)snprintf(joined, size, "%.*s%s", folder_length(beside), beside ? beside : "", path);
    return joined;
}

const char *mesh_side_path(mesh_reader *reader, const char *parent, span name)
{
    if (name.size >= 2 && name.start[0] == '"' && name.start[name.size - 1] == '"')
        name = (span){name.start + 1, name.size - 2};
    char whole[LONGEST_PATH + 1] = "", *path = whole;
    bool sound = name.size <= LONGEST_PATH;
    for (size_t i = 0; sound && i < name.size; i++) {
        sound = (unsigned char)name.start[i] >= ' ';
        whole[i] = name.start[i] == '\\' ? '/' : name.start[i];
    }
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    if (path[0] == '/' || path[strcspn(path, ":/")] == ':')
        path += folder_length(path);
    if (sound && path[0] && path[strcspn(path, ":/")] != ':')
        return join(reader, parent, path);
    mesh_fail(reader, 0, "\"%.*s\" is not the path of a file", SPAN_SHOWN(name));
    return NULL;
}

static uint8_t *read_from_zip(mesh_reader *reader, const char *path, bool optional, size_t *size)
{
    char *inside = join(reader, reader->entry, path);
    if (!inside || !archive_clean_path(inside)) {
        mesh_fail(reader, 0, "\"%.300s\" leads outside the zip", path);
        return NULL;
    }
    glisk_error cause;
    const archive_entry *entry = archive_find(reader->zip, inside, &cause);
    uint8_t *bytes = entry ? archive_read(reader->zip, entry, &cause) : NULL;
    if (bytes)
        *size = entry->size;
    else if (entry || !optional)
        mesh_fail_as(reader, cause.code, "%s", cause.detail);
    return bytes;
}

static uint8_t *read_from_folder(mesh_reader *reader, const char *path, bool optional, size_t *size)
{
    const model_file *file = reader->file;
    uint8_t *bytes = NULL;
    glisk_error cause = {.code = GLISK_ERROR_MISSING};
    if (file->read_side && file->read_side(file->context, path, &bytes, size, &cause))
        return bytes;
    if (optional && (cause.code == GLISK_ERROR_MISSING || file->uploaded))
        return NULL;
    if (!file->read_side)
        mesh_fail(reader, 0, "it needs the file \"%.300s\"; send a zip that holds both", path);
    else
        *reader->error = cause;
    reader->failed = true;
    return NULL;
}

uint8_t *mesh_read_side(mesh_reader *reader, const char *path, bool optional, size_t *size)
{
    uint8_t *bytes =
        reader->failed ? NULL : (reader->zip ? read_from_zip : read_from_folder)(reader, path, optional, size);
    if (!bytes || mesh_spend(reader, *size))
        return bytes;
    free(bytes);
    return NULL;
}

void mesh_list_side(mesh_reader *reader, const char *path)
{
    if (!reader->failed && reader->visit && !reader->visit(reader->visit_context, path, reader->error))
        reader->failed = true;
}
