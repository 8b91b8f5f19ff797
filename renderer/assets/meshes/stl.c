/* STL, text and binary. Assimp reads a text file up to any damage without an error, so its grammar is checked here. */
#include <string.h>

#include "assets/meshes/parts.h"
#include "base/little_endian.h"

enum { HEADER_BYTES = 84, FACET_BYTES = 50 };

static uint64_t promised_facets(span file)
{
    return little_endian((const uint8_t *)file.start + HEADER_BYTES - 4, 4);
}

static bool has_binary_size(span file)
{
    return file.size >= HEADER_BYTES && file.size == HEADER_BYTES + FACET_BYTES * promised_facets(file);
}

/* Many binary files start with "solid" too, but their count of facets holds a zero byte. */
static bool is_text(span file)
{
    line_reader lines = lines_of(file);
    span line;
    return !has_binary_size(file) && !memchr(file.start, 0, file.size < HEADER_BYTES ? file.size : HEADER_BYTES) &&
           lines_next(&lines, &line) && span_is(span_word(&line), "solid");
}

bool stl_recognise(span file)
{
    return has_binary_size(file) || is_text(file) || (file.size >= 5 && memcmp(file.start, "solid", 5) == 0);
}

typedef struct {
    mesh_reader *reader;
    line_reader lines;
    span line; /* what is left of it */
} stl_check;

static span next_word(stl_check *check)
{
    if (!check->line.size)
        lines_next(&check->lines, &check->line);
    return span_word(&check->line);
}

static void refuse(stl_check *check, const char *expected, span found)
{
    if (found.size)
        mesh_fail(check->reader, check->lines.number, "expected %s, not \"%.*s\"", expected, SPAN_SHOWN(found));
    else
        mesh_fail(check->reader, check->lines.number, "it is truncated: expected %s", expected);
}

static void expect(stl_check *check, const char *keyword)
{
    span word = next_word(check);
    if (!span_is(word, keyword))
        refuse(check, keyword, word);
}

/* The facet's normal may be anything, since it is not used. */
static void check_facet(stl_check *check)
{
    expect(check, "normal");
    for (int i = 0; i < 3; i++)
        next_word(check);
    expect(check, "outer");
    expect(check, "loop");
    mesh_write(check->reader, (span){"", 0}, "facet normal 0 0 0\n");
    for (int i = 0; i < 9; i++) {
        if (i % 3 == 0) {
            expect(check, "vertex");
            mesh_write(check->reader, (span){"", 0}, "vertex ");
        }
        span number = next_word(check);
        if (!span_is_number(number))
            refuse(check, "a number", number);
        mesh_write(check->reader, number, i % 3 == 2 ? "\n" : " ");
    }
    expect(check, "endloop");
    expect(check, "endfacet");
}

static void check_solid(stl_check *check, uint64_t *facets)
{
    mesh_reader *reader = check->reader;
    span name = check->line, word;
    uint64_t before = *facets;
    check->line.size = 0;
    while (span_is(word = next_word(check), "facet") && !reader->failed && mesh_check_counts(reader, 0, ++*facets)) {
        if (*facets == before + 1 && mesh_add_group(reader, name))
            mesh_write(reader, (span){"", 0}, "solid part\n");
        check_facet(check);
    }
    if (!span_is(word, "endsolid"))
        refuse(check, "facet or endsolid", word);
    if (*facets > before)
        mesh_write(reader, (span){"", 0}, "endsolid\n");
    check->line.size = 0;
}

static span check_text(mesh_reader *reader)
{
    stl_check check = {reader, lines_of(reader->content), {"", 0}};
    uint64_t facets = 0;
    if (!mesh_begin_checked(reader))
        return check.line;
    for (span word; !reader->failed && (word = next_word(&check)).size && *word.start;) {
        if (span_is(word, "solid"))
            check_solid(&check, &facets);
        else
            refuse(&check, "solid", word);
    }
    mesh_end_checked(reader);
    return (span){reader->checked_bytes, reader->checked_size};
}

static span check_binary(mesh_reader *reader)
{
    span file = reader->content;
    if (file.size < HEADER_BYTES) {
        mesh_fail(reader, 0, "it is truncated within its header");
        return file;
    }
    size_t facets = promised_facets(file), held = (file.size - HEADER_BYTES) / FACET_BYTES;
    if (held != facets)
        mesh_fail(reader, 0, "it is damaged or truncated: its header promises %zu triangles, and it holds %zu", facets,
                  held);
    if (mesh_check_counts(reader, 0, facets))
        mesh_add_group(reader, (span){"", 0});
    return (span){file.start, facets ? HEADER_BYTES + FACET_BYTES * facets : 0};
}

void stl_read(mesh_reader *reader)
{
    if (reader->visit)
        return;
    span checked = is_text(reader->content) ? check_text(reader) : check_binary(reader);
    polygon_mesh *mesh = &reader->mesh;
    parser_failure failure = {0};
    if (!reader->failed && checked.size && !assimp_parse("stl", checked.start, checked.size, mesh, &failure))
        mesh_fail_parsing(reader, &failure);
    /* A facet's own normal would show every facet of a curved surface. */
    for (size_t i = 0; i < mesh->corner_count; i++)
        mesh->corners[i].normal = -1;
    for (size_t i = 0; i < mesh->polygon_count; i++)
        mesh->polygons[i].material = MODEL_NONE;
}
