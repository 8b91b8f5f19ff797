/* Splits polygons into triangles by ear clipping. The libraries' own ways fold concave quads over, or drop faces. */
#include <stdlib.h>

#include "assets/meshes/parts.h"
#include "base/dvec3.h"

/* Tests of a corner against an ear, for a file and for each of its corners: a few seconds' worth. */
enum { FREE_TESTS = 400000000, TESTS_PER_CORNER = 100 };

typedef struct {
    double x, y;
    uint32_t before, after;
} outline_point;

typedef struct {
    mesh_reader *reader;
    mesh_triangle *triangles;
    size_t count;
    outline_point *points;
    int64_t tests_left;
} clipper;

static void add(clipper *clip, uint32_t source, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t first = clip->reader->mesh.polygons[source].first;
    clip->triangles[clip->count++] = (mesh_triangle){{first + a, first + b, first + c}, source};
}

/* Projects the face along the largest axis of its area, so that it runs counter-clockwise. */
static void flatten(const polygon_mesh *mesh, const polygon *face, outline_point *points)
{
    dvec3 origin = dvec3_widen(mesh_position(mesh, face->first)), area = {0}, previous = {0};
    for (uint32_t i = 1; i < face->count; i++) {
        dvec3 offset = dvec3_sub(dvec3_widen(mesh_position(mesh, face->first + i)), origin);
        area = dvec3_add(area, dvec3_cross(previous, offset));
        previous = offset;
    }
    int axis = fabs(area.x) > fabs(area.y) ? 0 : 1;
    axis = fabs(area.z) > fabs(area.raw[axis]) ? 2 : axis;
    for (uint32_t i = 0; i < face->count; i++) {
        vec3s at = mesh_position(mesh, face->first + i);
        points[i] = (outline_point){at.raw[(axis + 1) % 3], at.raw[(axis + 2) % 3] * copysign(1, area.raw[axis]),
                                    (i ? i : face->count) - 1, i + 1 < face->count ? i + 1 : 0};
    }
}

static double turn(const outline_point *a, const outline_point *b, const outline_point *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const outline_point *a, const outline_point *b)
{
    return a->x == b->x && a->y == b->y;
}

/* Corners coincide where an outline runs along a bridge to a hole and back. */
static bool is_ear(clipper *clip, const outline_point *b)
{
    const outline_point *points = clip->points, *a = &points[b->before], *c = &points[b->after];
    clip->tests_left--;
    if (turn(a, b, c) <= 0)
        return false;
    for (const outline_point *p = &points[c->after]; p != a; p = &points[p->after], clip->tests_left--)
        if (turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) && !coincide(p, b) &&
            !coincide(p, c))
            return false;
    return true;
}

static void clip_ears(clipper *clip, uint32_t source)
{
    const polygon *face = &clip->reader->mesh.polygons[source];
    outline_point *points = clip->points;
    flatten(&clip->reader->mesh, face, points);
    bool convex = true;
    for (uint32_t i = 0; i < face->count; i++)
        convex &= turn(&points[points[i].before], &points[i], &points[points[i].after]) > 0;
    /* An outline that crosses itself, or has no area, may have no ear: after one round any corner will do. */
    for (uint32_t left = face->count, at = 1, misses = 0; left >= 3 && clip->tests_left > 0;) {
        const outline_point *tip = &points[at];
        if (convex || ++misses > left || is_ear(clip, tip)) {
            add(clip, source, tip->before, at, tip->after);
            points[tip->before].after = tip->after;
            points[tip->after].before = tip->before;
            left--;
            misses = 0;
            at = tip->after;
        }
        at = points[at].after;
    }
}

static size_t triangles_of(const polygon *each)
{
    return each->count - (each->kind == PRIMITIVE_TRIANGLES ? 2 : each->kind == PRIMITIVE_LINES ? 1 : 0);
}

static void split(clipper *clip, uint32_t source)
{
    const polygon *each = &clip->reader->mesh.polygons[source];
    if (each->kind != PRIMITIVE_TRIANGLES)
        for (uint32_t i = 0; i < triangles_of(each); i++)
            add(clip, source, i, i + (each->kind == PRIMITIVE_LINES), i);
    else if (each->count == 3)
        add(clip, source, 0, 1, 2);
    else
        clip_ears(clip, source);
}

mesh_triangle *mesh_triangulate(mesh_reader *reader, size_t *count)
{
    const polygon_mesh *mesh = &reader->mesh;
    size_t total = 0, most_corners = 0;
    for (const polygon *each = mesh->polygons; each < mesh->polygons + mesh->polygon_count; each++) {
        total += triangles_of(each);
        if (each->kind == PRIMITIVE_TRIANGLES && each->count > most_corners)
            most_corners = each->count;
    }
    if (!mesh_check_counts(reader, 0, total))
        return NULL;
    clipper clip = {reader, calloc(total + 1, sizeof *clip.triangles), 0, calloc(most_corners + 1, sizeof *clip.points),
                    FREE_TESTS + TESTS_PER_CORNER * (int64_t)mesh->corner_count};
    for (uint32_t i = 0; clip.triangles && clip.points && i < mesh->polygon_count; i++)
        split(&clip, i);
    if (!clip.triangles || !clip.points)
        mesh_fail_memory(reader);
    if (clip.tests_left <= 0)
        mesh_fail_as(reader, GLISK_ERROR_TOO_LARGE,
                     "its concave polygons, of up to %zu corners, take too long to "
                     "split; export triangles",
                     most_corners);
    free(clip.points);
    *count = clip.count;
    return clip.triangles;
}
