#include "assets/gltf/topology.h"

#include <inttypes.h>

#include "assets/gltf/fields.h"
#include "base/dvec3.h"

enum { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };

/* Radii as shares of the primitive's diagonal: enough to be seen in a picture of the whole model. */
static const double LARGEST_POINT = 0.025, THINNEST = 0.003;

static uint32_t corner_at(const attribute_source *source, size_t corner)
{
    return source->indices ? source->indices[corner] : (uint32_t)corner;
}

static dvec3 position_at(const attribute_source *source, size_t corner)
{
    const float *position = source->positions.numbers + 3 * (size_t)corner_at(source, corner);
    return (dvec3){{position[0], position[1], position[2]}};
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
        uint32_t origin = corner_at(source, triangle_corner(mode, i / 3, i % 3));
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

/* 1 for a lone point. */
static double diagonal_of(const attribute_source *source)
{
    dvec3 low = position_at(source, 0), high = low;
    for (size_t i = 1; i < source->corner_count; i++) {
        dvec3 position = position_at(source, i);
        for (int axis = 0; axis < 3; axis++) {
            low.raw[axis] = fmin(low.raw[axis], position.raw[axis]);
            high.raw[axis] = fmax(high.raw[axis], position.raw[axis]);
        }
    }
    double diagonal = dvec3_length(dvec3_sub(high, low));
    return diagonal > 0 ? diagonal : 1;
}

static void add_vertex(topology *out, uint32_t origin, dvec3 offset)
{
    out->origins[out->vertex_count] = origin;
    out->offsets[out->vertex_count++] = dvec3_narrow(offset);
}

/* A tetrahedron. */
static void add_point(const attribute_source *source, size_t corner, double radius, topology *out)
{
    static const double tips[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    static const uint32_t faces[12] = {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2};
    for (size_t i = 0; i < 12; i++)
        out->indices[3 * out->vertex_count + i] = (uint32_t)out->vertex_count + faces[i];
    for (size_t i = 0; i < 4; i++)
        add_vertex(out, corner_at(source, corner), dvec3_scale(dvec3_load(tips[i]), radius / sqrt(3)));
}

/* An open tube with three sides. */
static void add_segment(const attribute_source *source, size_t from, size_t to, double radius, topology *out)
{
    static const uint32_t faces[18] = {0, 2, 3, 0, 3, 1, 2, 4, 5, 2, 5, 3, 4, 0, 1, 4, 1, 5};
    for (size_t i = 0; i < 18; i++)
        out->indices[3 * out->vertex_count + i] = (uint32_t)out->vertex_count + faces[i];
    dvec3 along = dvec3_unit(dvec3_sub(position_at(source, to), position_at(source, from)));
    dvec3 side = dvec3_unit(dvec3_cross(along, fabs(along.x) < 0.5 ? (dvec3){{1, 0, 0}} : (dvec3){{0, 1, 0}}));
    dvec3 up = dvec3_cross(along, side);
    for (int i = 0; i < 3; i++) {
        double angle = i * 2 * M_PI / 3;
        dvec3 offset = dvec3_add(dvec3_scale(side, radius * cos(angle)), dvec3_scale(up, radius * sin(angle)));
        add_vertex(out, corner_at(source, from), offset);
        add_vertex(out, corner_at(source, to), offset);
    }
}

/* Both bodies have as many vertices as triangles. */
static bool make_bodies(gltf_reader *reader, const attribute_source *source, uint64_t mode, topology *out)
{
    out->origins = gltf_borrow(reader, source->primitive, out->triangle_count, sizeof *out->origins);
    out->offsets = gltf_borrow(reader, source->primitive, out->triangle_count, sizeof *out->offsets);
    if (reader->failed)
        return false;
    double diagonal = diagonal_of(source);
    /* The more points there are, the closer they lie. */
    double point_radius = fmax(fmin(0.2 / sqrt((double)source->corner_count), LARGEST_POINT), THINNEST);
    for (size_t corner = 0; out->vertex_count < out->triangle_count; corner += mode == LINES ? 2 : 1) {
        if (mode == POINTS)
            add_point(source, corner, point_radius * diagonal, out);
        else
            add_segment(source, corner, (corner + 1) % source->corner_count, THINNEST * diagonal, out);
    }
    return true;
}

bool topology_make(gltf_reader *reader, const attribute_source *source, topology *out)
{
    uint64_t mode = gltf_size(reader, source->primitive, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN)
        return gltf_fail(reader, source->primitive, "unknown mode %" PRIu64, mode);
    /* Draco hands back a list, whatever went in. */
    mode = source->draco ? TRIANGLES : mode;
    size_t triangles_each = mode == POINTS ? 4 : mode < TRIANGLES ? 6 : 1;
    *out = (topology){.triangle_count = count_parts(mode, source->corner_count) * triangles_each};
    if (out->triangle_count == 0 || !gltf_check_triangles(reader, source->primitive, out->triangle_count))
        return false;
    out->indices = gltf_keep(reader, source->primitive, out->triangle_count, 3 * sizeof *out->indices);
    if (!out->indices || !check_indices(reader, source))
        return false;
    return mode < TRIANGLES ? make_bodies(reader, source, mode, out) : make_triangles(reader, source, mode, out);
}
