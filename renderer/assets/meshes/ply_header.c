#include "assets/meshes/ply_header.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const ply_type *find_type(span name)
{
    static const ply_type types[] = {
        {"char int8", 1, true, false},      {"uchar uint8", 1, false, false},  {"short int16", 2, true, false},
        {"ushort uint16", 2, false, false}, {"int int32", 4, true, false},     {"uint uint32", 4, false, false},
        {"float float32", 4, true, true},   {"double float64", 8, true, true},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (span_is(name, types[i].spellings))
            return &types[i];
    return NULL;
}

static bool add_element(ply_header *header, span line)
{
    if (header->element_count == PLY_MOST_ELEMENTS)
        return false;
    ply_element *element = &header->elements[header->element_count++];
    *element = (ply_element){.name = span_word(&line), .properties = header->properties + header->property_count};
    for (size_t i = 0; i < line.size; i++) {
        if (!isdigit((unsigned char)line.start[i]) || i > 17)
            return false;
        element->count = 10 * element->count + (uint64_t)(line.start[i] - '0');
    }
    return line.size > 0;
}

static bool add_property(ply_header *header, span line)
{
    if (header->element_count == 0 || header->property_count == PLY_MOST_PROPERTIES)
        return false;
    ply_property *property = &header->properties[header->property_count++];
    header->elements[header->element_count - 1].property_count++;
    span type = span_word(&line);
    if (span_is(type, "list")) {
        property->count_type = find_type(span_word(&line));
        if (!property->count_type || property->count_type->is_float)
            return false;
        type = span_word(&line);
    }
    property->type = find_type(type);
    property->name = line;
    return property->type && line.size;
}

static bool read_line(ply_header *header, span line)
{
    span keyword = span_word(&line);
    if (span_is(keyword, "element"))
        return add_element(header, line);
    if (span_is(keyword, "property"))
        return add_property(header, line);
    if (span_is(keyword, "format")) {
        header->format = span_word(&line);
        header->text = span_is(header->format, "ascii");
        header->big_endian = span_is(header->format, "binary_big_endian");
        return header->text || header->big_endian || span_is(header->format, "binary_little_endian");
    }
    if (span_is(keyword, "comment") && span_is(span_word(&line), "TextureFile") && line.size) {
        header->texture = line;
        header->texture_count++;
    }
    /* Some exporters leave out the word "comment", which they do before the first element. */
    return header->element_count == 0 || span_is(keyword, "comment obj_info");
}

static bool check_room(mesh_reader *reader, const ply_header *header)
{
    uint64_t room = header->body.rest.size + header->text;
    for (const ply_element *element = header->elements; element < header->elements + header->element_count; element++) {
        uint64_t least = 0;
        for (size_t i = 0; i < element->property_count; i++) {
            const ply_property *property = &element->properties[i];
            least += header->text ? 2 : (property->count_type ? property->count_type : property->type)->bytes;
        }
        if (element->count && (!least || element->count > room / least))
            return mesh_fail(reader, 0,
                             "it is damaged or truncated: its header promises %" PRIu64
                             " of the element \"%.*s\", more than its %zu bytes hold",
                             element->count, SPAN_SHOWN(element->name), reader->content.size);
        room -= element->count * least;
    }
    return true;
}

bool ply_header_read(mesh_reader *reader, ply_header *out)
{
    out->body = lines_of(reader->content);
    span line;
    if (!lines_next(&out->body, &line) || !span_is(line, "ply"))
        return mesh_fail(reader, 0, "not PLY: its first line is not \"ply\"");
    while (lines_next(&out->body, &line)) {
        if (span_is(line, "end_header"))
            return out->format.size ? check_room(reader, out) : mesh_fail(reader, 0, "its header has no format");
        if (!read_line(out, line))
            return mesh_fail(reader, out->body.number, "the header's line \"%.*s\" cannot be read", SPAN_SHOWN(line));
    }
    return mesh_fail(reader, 0, "it is truncated within its header");
}
