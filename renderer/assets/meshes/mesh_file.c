#include "assets/meshes/mesh_file.h"

#include <stdlib.h>
#include <string.h>

#include "assets/meshes/parts.h"

typedef struct {
    const char *ending;
    bool (*recognise)(span file);
    void (*read)(mesh_reader *reader);
} mesh_format;

/* STL is first, since the header of a binary one may hold anything. */
enum { FORMAT_COUNT = 3 };
static const mesh_format FORMATS[FORMAT_COUNT] = {
    {".stl", stl_recognise, stl_read}, {".ply", ply_recognise, ply_read}, {".obj", obj_recognise, obj_read}};

static span span_of(const char *text)
{
    return (span){text, strlen(text)};
}

static span content_of(const model_file *file)
{
    return (span){file->size ? (const char *)file->bytes : "", file->size};
}

static const mesh_format *format_by_name(const char *name)
{
    for (const mesh_format *format = FORMATS; format < FORMATS + FORMAT_COUNT; format++)
        if (span_ends_with(span_of(name), format->ending))
            return format;
    return NULL;
}

/* The glTF reader has the words for an empty file, and for a Git LFS pointer. */
static bool is_for_gltf_reader(span content)
{
    line_reader lines = lines_of(content);
    span line;
    return !lines_next(&lines, &line) || *line.start == '{' || (line.size >= 4 && memcmp(line.start, "glTF", 4) == 0) ||
           span_is(span_word(&line), "version");
}

static const mesh_format *format_of(span content, const char *name)
{
    for (const mesh_format *format = FORMATS; format < FORMATS + FORMAT_COUNT; format++)
        if (format->recognise(content))
            return format;
    return is_for_gltf_reader(content) ? NULL : format_by_name(name);
}

static const mesh_format *format_in_zip(const model_file *file)
{
    archive *zip = archive_open(file->bytes, file->size, file->limits, &(glisk_error){0});
    size_t count = 0;
    const archive_entry *entries = zip ? archive_entries(zip, &count) : NULL;
    const mesh_format *found = NULL;
    bool has_gltf = false;
    for (size_t i = 0; i < count; i++) {
        span path = span_of(entries[i].path);
        has_gltf |= span_ends_with(path, ".gltf") || span_ends_with(path, ".glb");
        found = found ? found : format_by_name(path.start);
    }
    archive_close(&zip);
    return has_gltf ? NULL : found;
}

const char *mesh_file_extension(const model_file *file)
{
    const mesh_format *format =
        archive_recognise(file->bytes, file->size) ? format_in_zip(file) : format_of(content_of(file), file->name);
    return format ? format->ending + 1 : NULL;
}

static bool is_mesh_path(const char *path)
{
    return format_by_name(path) != NULL;
}

static const archive_entry *choose_entry(mesh_reader *reader)
{
    archive_matches found = archive_match(reader->zip, is_mesh_path);
    if (found.count != 1)
        mesh_fail(reader, 0, "the zip holds %zu models; leave one of %s", found.count, found.names);
    return found.count == 1 ? found.last : NULL;
}

/* The caller frees the bytes, which become the reader's content. */
static uint8_t *unzip(mesh_reader *reader)
{
    glisk_error cause = {0};
    reader->zip = archive_open(reader->file->bytes, reader->file->size, reader->file->limits, &cause);
    const archive_entry *entry = reader->zip ? choose_entry(reader) : NULL;
    uint8_t *bytes = entry ? archive_read(reader->zip, entry, &cause) : NULL;
    if (!bytes) {
        mesh_fail_as(reader, cause.code, "%s", cause.detail);
        return NULL;
    }
    reader->entry = entry->path;
    reader->content = (span){(const char *)bytes, entry->size};
    return bytes;
}

static void close_reader(mesh_reader *reader)
{
    polygon_mesh *mesh = &reader->mesh;
    void *arrays[] = {mesh->positions, mesh->normals,  mesh->colors,      mesh->uvs,     mesh->corners,
                      mesh->polygons,  reader->groups, reader->materials, reader->images};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    digest_map_release(&reader->material_places);
    digest_map_release(&reader->image_places);
    archive_close(&reader->zip);
    arena_free(&reader->scratch);
}

static bool run(mesh_reader *reader)
{
    const model_file *file = reader->file;
    reader->content = content_of(file);
    uint8_t *inflated = archive_recognise(file->bytes, file->size) ? unzip(reader) : NULL;
    const mesh_format *format = format_of(reader->content, reader->entry ? reader->entry : file->name);
    if (!format)
        mesh_fail(reader, 0, "not OBJ, PLY or STL");
    else if (!reader->failed)
        format->read(reader);
    free(inflated);
    free(reader->checked_bytes);
    if (!reader->visit)
        mesh_assemble(reader);
    close_reader(reader);
    return !reader->failed;
}

model *mesh_file_read(const model_file *file, glisk_error *error)
{
    mesh_reader reader = {.file = file, .error = error, .out = calloc(1, sizeof(model))};
    if (!reader.out)
        mesh_fail_memory(&reader);
    else if (!run(&reader))
        model_destroy(&reader.out);
    return reader.out;
}

bool mesh_file_list_side_files(const model_file *file, model_side_visitor *visit, void *context, glisk_error *error)
{
    if (archive_recognise(file->bytes, file->size))
        return true;
    model names = {0};
    bool done =
        run(&(mesh_reader){.file = file, .error = error, .out = &names, .visit = visit, .visit_context = context});
    arena_free(&names.memory);
    return done;
}
