/* PLY, text and binary. Assimp reads past the end of a short file, so every value is checked here first. It is then
 * given the vertices and faces alone, under a header in the one spelling that it reads rightly. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "assets/meshes/parts.h"
#include "assets/meshes/ply_header.h"
#include "base/list.h"

typedef struct {
    mesh_reader *reader;
    ply_header header;
    const ply_element *vertices, *faces;
    const ply_property *indices, *wedge_uvs;
    span line; /* what is left of it, in a text file */
    uint64_t triangles;
    float *uvs; /* of each corner. Assimp would keep only one for each vertex, which tears a texture at its seams. */
    size_t uv_numbers;
} ply_check;

bool ply_recognise(span file)
{
    line_reader lines = lines_of((span){file.start, file.size < 16 ? file.size : 16});
    span line;
    return lines_next(&lines, &line) && span_is(line, "ply");
}

static const ply_property *find_property(const ply_element *element, const char *names, bool list)
{
    for (size_t i = 0; element && i < element->property_count; i++)
        if (span_is(element->properties[i].name, names) && (element->properties[i].count_type != NULL) == list)
            return &element->properties[i];
    return NULL;
}

static span first_spelling(const char *spellings)
{
    return (span){spellings, strcspn(spellings, " ")};
}

static span name_for_assimp(const ply_check *check, const ply_property *property)
{
    static const char *const known[] = {"x",
                                        "y",
                                        "z",
                                        "nx normal_x",
                                        "ny normal_y",
                                        "nz normal_z",
                                        "red r diffuse_red",
                                        "green g diffuse_green",
                                        "blue b diffuse_blue",
                                        "u s texture_u",
                                        "v t texture_v"};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (property == find_property(check->vertices, known[i], false))
            return first_spelling(known[i]);
    return first_spelling(property == check->indices ? "vertex_indices" : "other");
}

/* Assimp takes a line feed at the start of binary data for part of the header, so a spare byte leads each vertex. */
static bool is_padded(const ply_check *check, const ply_element *element)
{
    return !check->header.text && element == check->vertices;
}

static void write_element(const ply_check *check, const char *name, const ply_element *element)
{
    mesh_reader *reader = check->reader;
    (void)fprintf(reader->checked, "element %s %" PRIu64 "\n", name, element->count);
    if (is_padded(check, element))
        mesh_write(reader, first_spelling("property"), " uchar other\n");
    for (const ply_property *each = element->properties; each < element->properties + element->property_count; each++) {
        mesh_write(reader, first_spelling("property"), each->count_type ? " list " : " ");
        if (each->count_type)
            mesh_write(reader, first_spelling(each->count_type->spellings), " ");
        mesh_write(reader, first_spelling(each->type->spellings), " ");
        mesh_write(reader, name_for_assimp(check, each), "\n");
    }
}

static void write_header(const ply_check *check)
{
    const ply_header *header = &check->header;
    (void)fprintf(check->reader->checked, "ply\nformat %s 1.0\n",
                  header->text         ? "ascii"
                  : header->big_endian ? "binary_big_endian"
                                       : "binary_little_endian");
    write_element(check, "vertex", check->vertices);
    if (check->faces)
        write_element(check, "face", check->faces);
    mesh_write(check->reader, first_spelling("end_header"), "\n");
}

static bool take_text(ply_check *check, const ply_type *type, double *value)
{
    span word = span_word(&check->line);
    char copy[400], *end;
    if (word.size == 0 || word.size >= sizeof copy)
        return false;
    memcpy(copy, word.start, word.size);
    copy[word.size] = 0;
    *value = type->is_float ? strtod(copy, &end) : (double)strtoll(copy, &end, 10);
    return end == copy + word.size && (span_is_number(word) || span_is(word, "nan -nan inf -inf")) &&
           (type->is_signed || isdigit((unsigned char)copy[0]));
}

static bool take_binary(ply_check *check, const ply_type *type, double *value)
{
    span *rest = &check->header.body.rest;
    if (rest->size < type->bytes)
        return false;
    union {
        uint64_t bits;
        double number;
    } wide = {0};
    for (size_t i = 0; i < type->bytes; i++)
        wide.bits = wide.bits << 8 | (uint8_t)rest->start[check->header.big_endian ? i : type->bytes - 1 - i];
    *rest = (span){rest->start + type->bytes, rest->size - type->bytes};
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)wide.bits};
    if (type->is_float)
        *value = type->bytes == 8 ? wide.number : narrow.number;
    else
        *value = (double)wide.bits -
                 (type->is_signed && wide.bits >> (8 * type->bytes - 1) ? ldexp(1, 8 * (int)type->bytes) : 0);
    return true;
}

static bool take(ply_check *check, const ply_type *type, double *value)
{
    return (check->header.text ? take_text : take_binary)(check, type, value);
}

static bool check_property(ply_check *check, const ply_property *property, uint64_t row)
{
    double count = 1, value;
    if (property->count_type && (!take(check, property->count_type, &count) || count < 0 || count > UINT32_MAX))
        return false;
    for (uint64_t i = 0; i < (uint64_t)count; i++) {
        if (!take(check, property->type, &value))
            return false;
        if (property == check->indices && !(value >= 0 && value < (double)check->vertices->count))
            return mesh_fail(check->reader, 0, "face %" PRIu64 " names vertex %.0f, but the file has %" PRIu64, row,
                             value, check->vertices->count);
        if (property == check->wedge_uvs && !LIST_APPEND(check->uvs, check->uv_numbers, (float)value))
            return mesh_fail_memory(check->reader);
    }
    if (property == check->indices)
        check->triangles += count > 2 ? (uint64_t)count - 2 : 1;
    return property != check->indices || mesh_check_counts(check->reader, 0, check->triangles);
}

static void check_rows(ply_check *check, const ply_element *element)
{
    line_reader *body = &check->header.body;
    bool text = check->header.text;
    for (uint64_t row = 0; !check->reader->failed && row < element->count; row++) {
        bool sound = !text || lines_next(body, &check->line);
        span whole = text ? check->line : body->rest;
        for (size_t i = 0; sound && i < element->property_count; i++)
            sound = check_property(check, &element->properties[i], row);
        if (!sound || check->line.size)
            mesh_fail(check->reader, text ? body->number : 0,
                      "it is damaged or truncated at %.*s %" PRIu64 " of %" PRIu64, SPAN_SHOWN(element->name), row + 1,
                      element->count);
        if (element != check->vertices && element != check->faces)
            continue;
        if (is_padded(check, element))
            mesh_write(check->reader, first_spelling("x"), "");
        if (!text)
            mesh_write(check->reader, (span){whole.start, whole.size - body->rest.size}, "");
        while (text && whole.size) {
            span word = span_word(&whole);
            mesh_write(check->reader, word, whole.size ? " " : "\n");
        }
    }
}

static void find_parts(ply_check *check)
{
    mesh_reader *reader = check->reader;
    for (size_t i = 0; i < check->header.element_count; i++) {
        const ply_element *element = &check->header.elements[i];
        if (!element->count)
            continue;
        if (span_is(element->name, "vertex") && !check->vertices)
            check->vertices = element;
        else if (span_is(element->name, "face") && check->vertices && !check->faces)
            check->faces = element;
        else if (span_is(element->name, "vertex face tristrips"))
            mesh_fail(reader, 0, "its element \"%.*s\" cannot be read: only vertices, and then faces, are",
                      SPAN_SHOWN(element->name));
        else
            mesh_warn(reader, "the element \"%.*s\" is ignored", SPAN_SHOWN(element->name));
    }
    if (!find_property(check->vertices, "x", false) || !find_property(check->vertices, "y", false) ||
        !find_property(check->vertices, "z", false))
        mesh_fail(reader, 0, "it has no vertices with x, y and z");
    check->indices = find_property(check->faces, "vertex_indices vertex_index", true);
    check->wedge_uvs = find_property(check->faces, "texcoord", true);
    if (check->faces && (!check->indices || check->indices->type->is_float))
        mesh_fail(reader, 0, "its faces have no list of integers named vertex_indices");
    if (find_property(check->faces, "red", false))
        mesh_warn(reader, "the colours of its faces are ignored; those of vertices are drawn");
    if (check->header.texture_count > 1)
        mesh_warn(reader, "it has several textures, which are ignored; export it as OBJ");
}

static void finish_faces(ply_check *check)
{
    polygon_mesh *mesh = &check->reader->mesh;
    for (polygon *face = mesh->polygons; face < mesh->polygons + mesh->polygon_count; face++) {
        face->kind = face->count > 2 ? PRIMITIVE_TRIANGLES : face->count == 2 ? PRIMITIVE_LINES : PRIMITIVE_POINTS;
        face->material = check->reader->material_count ? 0 : MODEL_NONE;
    }
    if (!check->uvs)
        return;
    if (check->uv_numbers != 2 * mesh->corner_count)
        mesh_fail(check->reader, 0, "its texcoord lists do not have two numbers for each corner");
    free(mesh->uvs);
    mesh->uvs = check->uvs;
    check->uvs = NULL;
    mesh->uv_count = check->uv_numbers / 2;
    for (size_t i = 0; i < mesh->corner_count; i++)
        mesh->corners[i].uv = (int32_t)i;
}

static void read_body(ply_check *check)
{
    mesh_reader *reader = check->reader;
    if (!mesh_check_counts(reader, check->vertices->count, (check->faces ? check->faces : check->vertices)->count) ||
        !mesh_begin_checked(reader))
        return;
    write_header(check);
    for (size_t i = 0; i < check->header.element_count; i++)
        check_rows(check, &check->header.elements[i]);
    if (lines_next(&check->header.body, &check->line))
        mesh_fail(reader, 0, "it is damaged: it holds more than its header says");
    parser_failure failure = {0};
    if (!mesh_end_checked(reader) || !mesh_add_group(reader, (span){"", 0}))
        return;
    if (assimp_parse("ply", reader->checked_bytes, reader->checked_size, &reader->mesh, &failure))
        finish_faces(check);
    else
        mesh_fail_parsing(reader, &failure);
}

void ply_read(mesh_reader *reader)
{
    ply_check check = {.reader = reader};
    if (!ply_header_read(reader, &check.header))
        return;
    find_parts(&check);
    if (check.header.texture_count == 1 && (check.wedge_uvs || find_property(check.vertices, "u s texture_u", false)))
        mtl_add_textured(reader, check.header.texture);
    if (!reader->failed && !reader->visit && check.vertices)
        read_body(&check);
    free(check.uvs);
}
