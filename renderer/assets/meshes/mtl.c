/* Wavefront MTL. The statements that count are checked, and spelled as tinyobjloader expects. */

#include "assets/meshes/parts.h"
#include "base/list.h"

enum { MOST_MATERIALS = 1 << 16 };

typedef enum { VALUE_NUMBER, VALUE_COLOR, VALUE_MAP } value_kind;

/* The first spelling is the one to write. */
static const struct {
    const char *spellings;
    value_kind value;
} STATEMENTS[] = {
    {"Ka", VALUE_COLOR},     {"Kd", VALUE_COLOR},   {"Ks", VALUE_COLOR},        {"Ke", VALUE_COLOR},
    {"Ns", VALUE_NUMBER},    {"Ni", VALUE_NUMBER},  {"d", VALUE_NUMBER},        {"Tr", VALUE_NUMBER},
    {"Pr", VALUE_NUMBER},    {"Pm", VALUE_NUMBER},  {"Pc", VALUE_NUMBER},       {"Pcr", VALUE_NUMBER},
    {"illum", VALUE_NUMBER}, {"map_Kd", VALUE_MAP}, {"map_d", VALUE_MAP},       {"map_Ke", VALUE_MAP},
    {"map_Pr", VALUE_MAP},   {"map_Pm", VALUE_MAP}, {"norm map_Kn", VALUE_MAP}, {"bump map_bump", VALUE_MAP},
};

/* Follows each material's name, so that a negative value means that the file gives none. */
static const char NOT_GIVEN[] = "\nKd -1 -1 -1\nKs -1 -1 -1\nNs -1\nPr -1\nPm -1\n";

typedef struct {
    mesh_reader *reader;
    const char *path;
    bool from_blender;
} mtl_file;

static void check_statement(mesh_reader *reader, size_t number, span keyword, span line)
{
    for (size_t i = 0; i < sizeof STATEMENTS / sizeof *STATEMENTS; i++) {
        const char *spellings = STATEMENTS[i].spellings;
        value_kind value = STATEMENTS[i].value;
        if (!span_is(keyword, spellings) || (value == VALUE_MAP && !line.size))
            continue;
        size_t count = span_count_numbers(span_before_comment(line));
        if (value != VALUE_MAP && count != 1 && count < 3)
            mesh_fail(reader, number, "expected %s after %.*s, not \"%.*s\"",
                      value == VALUE_COLOR ? "three numbers" : "a number", SPAN_SHOWN(keyword), SPAN_SHOWN(line));
        mesh_write(reader, (span){spellings, strcspn(spellings, " ")}, " ");
        /* One number is a grey. */
        for (int copy = 0; value == VALUE_COLOR && count == 1 && copy < 2; copy++)
            mesh_write(reader, span_before_comment(line), " ");
        mesh_write(reader, line, "\n");
    }
}

static void check_library(mesh_reader *reader, span text)
{
    if (memchr(text.start, 0, text.size))
        mesh_fail(reader, 0, "it holds zero bytes, so it is damaged, or is not text in UTF-8");
    line_reader lines = lines_of(text);
    size_t count = reader->material_count;
    for (span line; !reader->failed && lines_next(&lines, &line);) {
        span keyword = span_word(&line);
        if (!span_is(keyword, "newmtl")) {
            check_statement(reader, lines.number, keyword, line);
            continue;
        }
        if (++count > MOST_MATERIALS)
            mesh_fail_as(reader, GLISK_ERROR_TOO_LARGE, "it has more than %d materials", MOST_MATERIALS);
        mesh_write(reader, (span){"", 0}, "newmtl ");
        mesh_write(reader, line.size ? line : (span){"(null)", 6}, NOT_GIVEN);
    }
}

static bool add_material(void *context, const mtl_material *found)
{
    const mtl_file *file = context;
    mesh_reader *reader = file->reader;
    span name = {found->name, strlen(found->name)};
    mesh_material made = {*found, file->from_blender};
    made.given.name = mesh_keep_name(reader, name);
    for (mtl_map *map = made.given.maps; map < made.given.maps + MTL_MAPS; map++) {
        bool given = map->path && map->path[0];
        map->path = given ? mesh_side_path(reader, file->path, (span){map->path, strlen(map->path)}) : NULL;
        if (map->path)
            mesh_list_side(reader, map->path);
    }
    digest key = digest_of(name.start, name.size);
    if (!digest_map_put(&reader->material_places, &key, reader->material_count) ||
        !LIST_APPEND(reader->materials, reader->material_count, made))
        mesh_fail_memory(reader);
    return !reader->failed;
}

/* Some exporters name the library again before each group. */
static bool is_new_library(mesh_reader *reader, const char *path)
{
    hasher hash = hasher_begin();
    hasher_add_text(&hash, "\n");
    hasher_add_text(&hash, path);
    digest key = hasher_end(&hash);
    size_t place = 0;
    return !digest_map_find(&reader->material_places, &key, &place) &&
           (digest_map_put(&reader->material_places, &key, 0) || mesh_fail_memory(reader));
}

void mtl_read(mesh_reader *reader, const char *path)
{
    if (!is_new_library(reader, path))
        return;
    mesh_list_side(reader, path);
    size_t size = 0;
    char *text = (char *)mesh_read_side(reader, path, true, &size);
    if (!text) {
        mesh_warn(reader, "its MTL file \"%.150s\" is absent%s", path,
                  reader->file->uploaded && !reader->zip ? "; upload a zip that holds both" : "");
        return;
    }
    reader->side = path;
    if (mesh_begin_checked(reader)) {
        check_library(reader, (span){text, size});
        mtl_file file = {reader, path, memmem(text, size < 16 ? size : 16, "# Blender", 9) != NULL};
        parser_failure failure = {0};
        if (mesh_end_checked(reader) &&
            !tinyobj_parse_mtl(reader->checked_bytes, reader->checked_size, add_material, &file, &failure))
            mesh_fail_parsing(reader, &failure);
    }
    reader->side = NULL;
    free(text);
}

uint32_t mtl_find(const mesh_reader *reader, span name)
{
    digest key = digest_of(name.start, name.size);
    size_t place = 0;
    return digest_map_find(&reader->material_places, &key, &place) ? (uint32_t)place : MODEL_NONE;
}

void mtl_add_textured(mesh_reader *reader, span map)
{
    mtl_material textured = {"", .specular = {-1}, .shininess = -1, .dissolve = 1, .roughness = -1};
    textured.maps[MTL_DIFFUSE] = (mtl_map){mesh_side_path(reader, NULL, map), .scale = {1, 1}};
    add_material(&(mtl_file){reader, NULL, false}, &textured);
}
