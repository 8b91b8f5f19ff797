#include "assets/gltf/topology.h"

#include <inttypes.h>

#include "assets/gltf/fields.h"

enum { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };

static uint32_t corner_at(const attribute_source *source, size_t corner)
{
    return source->indices ? source->indices[corner] : (uint32_t)corner;
}

static bool check_indices(gltf_reader *reader, const attribute_source *source)
{
    for (size_t i = 0; source->indices && i < source->corner_count; i++)
        if (source->indices[i] >= source->vertex_count)
            return gltf_fail(reader, source->primitive, "the vertex index %u is out of range: there are %zu",
                             source->indices[i], source->vertex_count);
    return true;
}

/* How many points, segments or triangles. */
static size_t count_parts(uint64_t mode, size_t corners)
{
    if (mode == POINTS || mode == LINES || mode == TRIANGLES)
        return corners / (mode == POINTS ? 1 : mode == LINES ? 2 : 3);
    if (mode == LINE_LOOP || mode == LINE_STRIP)
        return corners < 2 ? 0 : corners - (mode == LINE_STRIP);
    return corners < 3 ? 0 : corners - 2;
}

static size_t triangle_corner(uint64_t mode, size_t triangle, size_t corner)
{
    if (mode == POINTS)
        return triangle;
    if (mode < TRIANGLES)
        return (mode == LINES ? 2 * triangle : triangle) + corner % 2;
    if (mode == TRIANGLE_STRIP)
        return triangle + (corner > 0 && triangle % 2 ? 3 - corner : corner);
    if (mode == TRIANGLE_FAN)
        return corner == 2 ? 0 : triangle + 1 + corner;
    return 3 * triangle + corner;
}

/* Many primitives may draw from one large set of vertices, so the work here goes by the corners alone. */
static bool make_triangles(gltf_reader *reader, const attribute_source *source, uint64_t mode, topology *out)
{
    if (reader->renumbering_count < source->vertex_count) {
        reader->renumbering = gltf_borrow(reader, source->primitive, source->vertex_count, sizeof(uint32_t));
        reader->renumbering_count = source->vertex_count;
    }
    size_t most = source->corner_count < source->vertex_count ? source->corner_count : source->vertex_count;
    out->origins = gltf_borrow(reader, source->primitive, most, sizeof *out->origins);
    if (reader->failed)
        return false;
    uint32_t *numbers = reader->renumbering;
    for (size_t i = 0; i < 3 * out->triangle_count; i++) {
        uint32_t origin = corner_at(source, triangle_corner(mode, i / 3, i % 3) % source->corner_count);
        if (!numbers[origin]) {
            out->origins[out->vertex_count++] = origin;
            numbers[origin] = (uint32_t)out->vertex_count;
        }
        out->indices[i] = numbers[origin] - 1;
    }
    for (size_t i = 0; i < out->vertex_count; i++)
        numbers[out->origins[i]] = 0;
    return true;
}

bool topology_make(gltf_reader *reader, const attribute_source *source, topology *out)
{
    uint64_t mode = gltf_size(reader, source->primitive, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN)
        return gltf_fail(reader, source->primitive, "unknown mode %" PRIu64, mode);
    /* Draco hands back a list, whatever went in. */
    mode = source->draco ? TRIANGLES : mode;
    *out = (topology){.triangle_count = count_parts(mode, source->corner_count),
                      .kind = mode == POINTS     ? PRIMITIVE_POINTS
                              : mode < TRIANGLES ? PRIMITIVE_LINES
                                                 : PRIMITIVE_TRIANGLES};
    if (out->triangle_count == 0 || !gltf_check_triangles(reader, source->primitive, out->triangle_count))
        return false;
    out->indices = gltf_keep(reader, source->primitive, out->triangle_count, 3 * sizeof *out->indices);
    return out->indices && check_indices(reader, source) && make_triangles(reader, source, mode, out);
}
