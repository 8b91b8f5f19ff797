/* Wavefront OBJ. Every line is checked here, since tinyobjloader takes a damaged number for 0. It is given the
 * vertices, and every element as a face: it cuts names at a space, drops lines and points, and counts corners in a
 * byte. */
#include <ctype.h>

#include "assets/meshes/parts.h"
#include "base/list.h"

enum { POSITIONS, UVS, NORMALS, ARRAYS };
static const char *const ARRAY_NAMES[ARRAYS] = {"vertex", "texture coordinate", "normal"};

typedef struct {
    mesh_reader *reader;
    line_reader lines;
    uint64_t counts[ARRAYS], triangles, corners;
    uint64_t highest[ARRAYS];
    size_t highest_line[ARRAYS];
    bool colored;
    span object, group; /* the latest names */
    bool group_added;
    uint32_t material;
} obj_check;

static line_reader obj_lines(span file)
{
    line_reader lines = lines_of(file);
    lines.continued = true;
    return lines;
}

bool obj_recognise(span file)
{
    line_reader lines = obj_lines(file);
    for (span line; lines_next(&lines, &line);)
        if (*line.start != '#')
            return span_is(span_word(&line), "v vt vn o g s mtllib usemtl");
    return false;
}

/* A name may hold spaces, so only the extension tells where one of several ends. */
static void read_libraries(mesh_reader *reader, span names)
{
    while (names.size && !reader->failed) {
        span name = {names.start, 0};
        while (names.size && !span_ends_with(name, ".mtl") && !span_ends_with(name, ".mtl\"")) {
            span word = span_word(&names);
            name.size = (size_t)(word.start - name.start) + word.size;
        }
        const char *path = mesh_side_path(reader, NULL, name);
        if (path)
            mtl_read(reader, path);
    }
}

static void write_words(mesh_reader *reader, const char *keyword, span words)
{
    mesh_write(reader, (span){"", 0}, keyword);
    while (words.size)
        mesh_write(reader, span_word(&words), " ");
}

/* Exporters write NaN, in many spellings, for the normal or UV of a degenerate face. */
static bool is_nan(span line)
{
    return memmem(line.start, line.size, "nan", 3) || memmem(line.start, line.size, "NaN", 3) ||
           memmem(line.start, line.size, ".#", 2);
}

static void check_vertex(obj_check *check, int array, span line)
{
    static const char *const keywords[ARRAYS] = {"\nv ", "\nvt ", "\nvn "};
    size_t count = span_count_numbers(line);
    if (count == 0 && array != POSITIONS && is_nan(line))
        line = (span){"0 0 0", 5};
    else if (count < (array == UVS ? 1 : 3))
        mesh_fail(check->reader, check->lines.number, "expected the numbers of a %s, not \"%.*s\"", ARRAY_NAMES[array],
                  SPAN_SHOWN(line));
    check->colored |= array == POSITIONS && count >= 6;
    mesh_check_counts(check->reader, ++check->counts[array], 0);
    write_words(check->reader, keywords[array], line);
}

static bool check_index(obj_check *check, int array, span digits)
{
    bool relative = digits.size && *digits.start == '-';
    uint64_t index = 0;
    for (size_t i = relative; i < digits.size; i++) {
        if (!isdigit((unsigned char)digits.start[i]) || index > INT32_MAX)
            return false;
        index = 10 * index + (uint64_t)(digits.start[i] - '0');
    }
    if (!relative && index > check->highest[array]) {
        check->highest[array] = index;
        check->highest_line[array] = check->lines.number;
    }
    return index > 0 && index <= (relative ? check->counts[array] : INT32_MAX);
}

/* Checks and writes "v", "v/vt", "v//vn" or "v/vt/vn". */
static bool check_corner(obj_check *check, span corner)
{
    while (corner.size && corner.start[corner.size - 1] == '/')
        corner.size--;
    mesh_write(check->reader, corner, " ");
    check->corners++;
    for (int array = 0; array < ARRAYS; array++) {
        const char *slash = memchr(corner.start, '/', corner.size);
        span digits = {corner.start, slash ? (size_t)(slash - corner.start) : corner.size};
        if ((digits.size || array != UVS) && !check_index(check, array, digits))
            return false;
        if (!slash)
            return true;
        corner = (span){slash + 1, corner.size - digits.size - 1};
    }
    return false;
}

static void check_element(obj_check *check, primitive_kind kind, span line)
{
    mesh_reader *reader = check->reader;
    if (!check->group_added)
        check->group_added = mesh_add_group(reader, check->group.size ? check->group : check->object);
    polygon made = {(uint32_t)check->corners, 0, (uint32_t)reader->group_count - 1, check->material, kind};
    bool last = line.start + line.size == reader->content.start + reader->content.size;
    mesh_write(reader, (span){"", 0}, "\nf ");
    span corner = {line.start, 0};
    for (; line.size && !reader->failed; made.count++) {
        corner = span_word(&line);
        if (!check_corner(check, corner))
            mesh_fail(reader, check->lines.number, "\"%.*s\" is not a corner: its indices are damaged or out of range",
                      SPAN_SHOWN(corner));
    }
    /* Some exporters write a loose edge as a face, but at the very end that is a file cut short. */
    if (kind == PRIMITIVE_TRIANGLES && made.count == 2 && !last)
        made.kind = PRIMITIVE_LINES;
    uint32_t least = made.kind == PRIMITIVE_TRIANGLES ? 3 : made.kind == PRIMITIVE_LINES ? 2 : 1;
    if (made.count < least) {
        mesh_fail(reader, check->lines.number, "the element has only %u of at least %u corners", made.count, least);
        return;
    }
    for (uint32_t i = made.count; i < 3; i++)
        check_corner(check, corner);
    check->triangles += made.count - least + 1;
    if (mesh_check_counts(reader, 0, check->triangles) &&
        !LIST_APPEND(reader->mesh.polygons, reader->mesh.polygon_count, made))
        mesh_fail_memory(reader);
}

static void use_material(obj_check *check, span name)
{
    check->material = mtl_find(check->reader, name);
    if (check->material == MODEL_NONE && name.size && !span_is(name, "(null) None"))
        mesh_warn(check->reader, "no MTL file defines the material \"%.*s\", so it is drawn grey", SPAN_SHOWN(name));
}

static bool is_identifier(span word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!isalpha((unsigned char)word.start[i]) && word.start[i] != '_')
            return false;
    return true;
}

static void check_statement(obj_check *check, span line)
{
    span keyword = span_word(&line);
    if (span_is(keyword, "v vt vn")) {
        int array = keyword.size == 1 ? POSITIONS : span_is(keyword, "vt") ? UVS : NORMALS;
        check_vertex(check, array, span_before_comment(line));
    } else if (span_is(keyword, "f fo")) {
        check_element(check, PRIMITIVE_TRIANGLES, span_before_comment(line));
    } else if (span_is(keyword, "l p")) {
        check_element(check, span_is(keyword, "l") ? PRIMITIVE_LINES : PRIMITIVE_POINTS, span_before_comment(line));
    } else if (span_is(keyword, "o g")) {
        check->object = span_is(keyword, "o") ? line : check->object;
        check->group = line;
        check->group_added = false;
    } else if (span_is(keyword, "usemtl")) {
        use_material(check, line);
    } else if (span_is(keyword, "curv curv2 surf")) {
        mesh_fail(check->reader, check->lines.number, "free-form curves and surfaces are not read; export polygons");
    } else if (!is_identifier(keyword)) {
        mesh_fail(check->reader, check->lines.number, "\"%.*s\" is not a statement of OBJ", SPAN_SHOWN(keyword));
    } else if (!span_is(keyword, "s mtllib vp mg usemap maplib")) {
        mesh_warn(check->reader, "the statement \"%.*s\" is ignored", SPAN_SHOWN(keyword));
    }
}

static void read_geometry(mesh_reader *reader)
{
    obj_check check = {reader, obj_lines(reader->content), .object = {"", 0}, .material = MODEL_NONE};
    for (span line; !reader->failed && lines_next(&check.lines, &line);)
        if (*line.start != '#')
            check_statement(&check, line);
    for (int i = 0; i < ARRAYS; i++)
        if (check.highest[i] > check.counts[i])
            mesh_fail(reader, check.highest_line[i], "it names %s %zu, but the file has %zu", ARRAY_NAMES[i],
                      (size_t)check.highest[i], (size_t)check.counts[i]);
    parser_failure failure = {0};
    if (!mesh_end_checked(reader))
        return;
    if (!tinyobj_parse_obj(reader->checked_bytes, reader->checked_size, &reader->mesh, &failure))
        mesh_fail_parsing(reader, &failure);
    if (reader->mesh.corner_count != check.corners)
        mesh_fail(reader, 0, "some of its faces cannot be read");
    if (!check.colored) {
        free(reader->mesh.colors);
        reader->mesh.colors = NULL;
    }
}

void obj_read(mesh_reader *reader)
{
    if (memchr(reader->content.start, 0, reader->content.size))
        mesh_fail(reader, 0, "it holds zero bytes, so it is damaged, or is not text in UTF-8");
    line_reader lines = obj_lines(reader->content);
    for (span line; !reader->failed && lines_next(&lines, &line);)
        if (span_is(span_word(&line), "mtllib"))
            read_libraries(reader, line);
    if (!reader->failed && !reader->visit && mesh_begin_checked(reader))
        read_geometry(reader);
}
