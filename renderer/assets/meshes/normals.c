/* A corner without a normal gets the mean of the faces around its position that lie within the crease angle of its
 * own. Each counts by its area and by its angle there, so a large flat face stays flat beside a fillet. */
#include <meshoptimizer.h>
#include <stdlib.h>

#include "assets/meshes/parts.h"
#include "base/dvec3.h"

/* Below the 45 degrees of a chamfer. */
static const float CREASE_DEGREES = 40;

/* A position with more corners is left flat, since the work grows with their square. */
enum { MOST_CORNERS = 256 };

typedef struct {
    vec3s normal;
    float weight;
} face_share;

static face_share share_at(const polygon_mesh *mesh, const mesh_triangle *triangle, uint32_t corner)
{
    dvec3 at = dvec3_widen(mesh_position(mesh, triangle->corners[corner]));
    dvec3 to_next = dvec3_sub(dvec3_widen(mesh_position(mesh, triangle->corners[(corner + 1) % 3])), at);
    dvec3 to_last = dvec3_sub(dvec3_widen(mesh_position(mesh, triangle->corners[(corner + 2) % 3])), at);
    dvec3 cross = dvec3_cross(to_next, to_last);
    double area = dvec3_length(cross);
    return (face_share){dvec3_narrow(dvec3_unit(cross)), (float)(area * atan2(area, dvec3_dot(to_next, to_last)))};
}

static bool is_zero(vec3s normal)
{
    return normal.x == 0 && normal.y == 0 && normal.z == 0;
}

/* `next` links the corners at one position. */
static void smooth_position(const polygon_mesh *mesh, const mesh_triangle *triangles, const uint32_t *next,
                            uint32_t first, vec3s *normals)
{
    face_share shares[MOST_CORNERS];
    size_t count = 0;
    for (uint32_t at = first; at != MODEL_NONE; at = next[at]) {
        if (count == MOST_CORNERS)
            return;
        shares[count++] = share_at(mesh, &triangles[at / 3], at % 3);
    }
    float least = cosf(glm_rad(CREASE_DEGREES));
    uint32_t at = first;
    for (size_t own = 0; own < count; own++, at = next[at]) {
        dvec3 sum = {0};
        for (size_t i = 0; i < count; i++)
            if (glms_vec3_dot(shares[i].normal, shares[own].normal) >= least)
                sum = dvec3_add(sum, dvec3_scale(dvec3_widen(shares[i].normal), shares[i].weight));
        if (is_zero(normals[at]) && isfinite(dvec3_length(sum)))
            normals[at] = dvec3_narrow(dvec3_unit(sum));
    }
}

static bool smooth(const polygon_mesh *mesh, const mesh_triangle *triangles, size_t count, vec3s *normals)
{
    size_t positions = mesh->position_count;
    uint32_t *welded = calloc(2 * positions + 3 * count, sizeof *welded);
    if (!welded)
        return false;
    uint32_t *first = welded + positions, *next = first + positions;
    size_t distinct =
        meshopt_generateVertexRemap(welded, NULL, positions, mesh->positions, positions, 3 * sizeof(float));
    for (size_t i = 0; i < distinct; i++)
        first[i] = MODEL_NONE;
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t *head = &first[welded[mesh->corners[triangles[i / 3].corners[i % 3]].position]];
        next[i] = *head;
        *head = i;
    }
    for (size_t i = 0; i < distinct; i++)
        smooth_position(mesh, triangles, next, first[i], normals);
    free(welded);
    return true;
}

vec3s *mesh_corner_normals(mesh_reader *reader, const mesh_triangle *triangles, size_t count)
{
    const polygon_mesh *mesh = &reader->mesh;
    vec3s *normals = calloc(3 * count, sizeof *normals);
    bool lacking = false;
    for (size_t i = 0; normals && i < 3 * count; i++) {
        int32_t index = mesh->corners[triangles[i / 3].corners[i % 3]].normal;
        dvec3 given = {0};
        for (size_t k = 0; index >= 0 && k < 3; k++)
            given.raw[k] = mesh->normals[3 * (size_t)index + k];
        if (isfinite(dvec3_length(given)))
            normals[i] = dvec3_narrow(dvec3_unit(given));
        lacking |= is_zero(normals[i]) && mesh->polygons[triangles[i / 3].polygon].kind == PRIMITIVE_TRIANGLES;
    }
    if (!normals || (lacking && !smooth(mesh, triangles, count, normals)))
        mesh_fail_memory(reader);
    return normals;
}
