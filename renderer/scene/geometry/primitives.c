/* The meshes of the built-in shapes, and of inline ones. */
#include "scene/geometry/mesh.h"

#include <string.h>

/* shaders/gpu_scene/bvh_shapes.glsl knows these numbers, and the order of the triangles of all but the torus. */
enum { SEGMENTS = 64, RINGS = 32, LOD_STEP = 4, LOD_TRIANGLES = 2 * SEGMENTS * RINGS / (LOD_STEP * LOD_STEP) };

size_t mesh_triangle_count(const object_spec *object)
{
    static const int primitives[] = {
        [SHAPE_PLANE] = 2,
        [SHAPE_BOX] = 12,
        [SHAPE_SPHERE] = 2 * SEGMENTS * (RINGS - 1),
        [SHAPE_CYLINDER] = 4 * SEGMENTS,
        [SHAPE_TORUS] = 2 * SEGMENTS * RINGS,
        [SHAPE_MODEL] = 0,
    };
    if (object->shape != SHAPE_MESH)
        return (size_t)primitives[object->shape];
    return object->indices.count ? object->indices.count / 3 : object->positions.count / 9;
}

size_t mesh_fewest_triangles(const object_spec *object)
{
    bool has_lod = object->shape == SHAPE_SPHERE || object->shape == SHAPE_TORUS;
    return has_lod ? LOD_TRIANGLES : mesh_triangle_count(object);
}

float mesh_torus_tube(const object_spec *object)
{
    return (float)(object->tube_radius / (object->radius + object->tube_radius));
}

static void add_vertex(mesh *out, vec3s position, vec3s normal, float u, float v)
{
    out->vertices[out->vertex_count++] = (vertex){.position = position, .normal = normal, .u = u, .v = v};
}

static void add_triangle(mesh *out, size_t a, size_t b, size_t c)
{
    size_t corners[3] = {a, b, c};
    for (size_t i = 0; i < 3; i++) {
        out->indices[3 * out->triangle_count + i] = (uint32_t)corners[i];
        out->box = bounds_add_point(out->box, out->vertices[corners[i]].position);
    }
    out->triangle_count++;
}

/* A square of side 1, `offset` along its normal. Seen from outside, u runs along `right` and v downward. */
static void add_square(mesh *out, vec3s normal, vec3s right, float offset)
{
    size_t first = out->vertex_count;
    vec3s down = glms_vec3_cross(right, normal);
    for (int corner = 0; corner < 4; corner++) {
        float u = corner & 1 ? 1 : 0, v = corner & 2 ? 1 : 0;
        vec3s within = glms_vec3_add(glms_vec3_scale(right, u - 0.5f), glms_vec3_scale(down, v - 0.5f));
        add_vertex(out, glms_vec3_add(glms_vec3_scale(normal, offset), within), normal, u, v);
    }
    add_triangle(out, first, first + 2, first + 3);
    add_triangle(out, first, first + 3, first + 1);
}

static void add_box(mesh *out)
{
    static const vec3s faces[6][2] = {
        {{{1, 0, 0}}, {{0, 0, -1}}}, {{{-1, 0, 0}}, {{0, 0, 1}}}, {{{0, 1, 0}}, {{1, 0, 0}}},
        {{{0, -1, 0}}, {{1, 0, 0}}}, {{{0, 0, 1}}, {{1, 0, 0}}},  {{{0, 0, -1}}, {{-1, 0, 0}}},
    };
    for (int i = 0; i < 6; i++)
        add_square(out, faces[i][0], faces[i][1], 0.5f);
}

/* A point of an outline that is spun about Y. */
typedef struct {
    float radius, y;
    float normal_out, normal_y;
    float v;
} outline_point;

/* The seam is at -Z, so that the middle of a texture faces +Z. Both of its sides get the very same positions. */
static void add_ring(mesh *out, outline_point point)
{
    for (int i = 0; i <= SEGMENTS; i++) {
        double angle = 2 * M_PI * (i % SEGMENTS) / SEGMENTS;
        float x = (float)-sin(angle), z = (float)-cos(angle);
        add_vertex(out, (vec3s){{point.radius * x, point.y, point.radius * z}},
                   (vec3s){{point.normal_out * x, point.normal_y, point.normal_out * z}}, (float)i / SEGMENTS, point.v);
    }
}

/* Spins an outline that runs downward on the outside. A ring on the axis gets one triangle a segment, not two. */
static void add_lathe(mesh *out, const outline_point *outline, int count)
{
    add_ring(out, outline[0]);
    for (int ring = 1; ring < count; ring++) {
        size_t lower = out->vertex_count, upper = lower - (SEGMENTS + 1);
        add_ring(out, outline[ring]);
        for (size_t i = 0; i < SEGMENTS; i++) {
            if (outline[ring].radius != 0)
                add_triangle(out, upper + i, lower + i, lower + i + 1);
            if (outline[ring - 1].radius != 0)
                add_triangle(out, upper + i, lower + i + 1, upper + i + 1);
        }
    }
}

/* For a lathe of RINGS + 1 rings, once it is complete. */
static void add_lathe_lod(mesh *out)
{
    size_t full = out->triangle_count, down = (size_t)LOD_STEP * (SEGMENTS + 1);
    for (size_t upper = 0; upper < (size_t)RINGS * (SEGMENTS + 1); upper += down) {
        for (size_t i = upper; i < upper + SEGMENTS; i += LOD_STEP) {
            add_triangle(out, i, i + down, i + down + LOD_STEP);
            add_triangle(out, i, i + down + LOD_STEP, i + LOD_STEP);
        }
    }
    out->lod_triangle_count = out->triangle_count - full;
    out->triangle_count = full;
}

static void add_sphere(mesh *out)
{
    outline_point outline[RINGS + 1];
    for (int i = 0; i <= RINGS; i++) {
        float radius = i == RINGS ? 0 : (float)sin(M_PI * i / RINGS), y = (float)cos(M_PI * i / RINGS);
        outline[i] = (outline_point){radius, y, radius, y, (float)i / RINGS};
    }
    add_lathe(out, outline, RINGS + 1);
    add_lathe_lod(out);
}

static void add_cylinder(mesh *out)
{
    add_lathe(out, (outline_point[]){{1, 0.5f, 1, 0, 0}, {1, -0.5f, 1, 0, 1}}, 2);
    size_t caps = out->vertex_count;
    add_lathe(out, (outline_point[]){{0, 0.5f, 0, 1, 0}, {1, 0.5f, 0, 1, 0}}, 2);
    add_lathe(out, (outline_point[]){{1, -0.5f, 0, -1, 0}, {0, -0.5f, 0, -1, 0}}, 2);
    /* A texture lies flat on the caps, as on a box's top and bottom. */
    for (vertex *cap = out->vertices + caps; cap < out->vertices + out->vertex_count; cap++) {
        cap->u = 0.5f + 0.5f * cap->position.x;
        cap->v = 0.5f + 0.5f * cap->position.z * cap->normal.y;
    }
}

static void add_torus(mesh *out, float tube)
{
    outline_point outline[RINGS + 1];
    for (int i = 0; i <= RINGS; i++) {
        double angle = 2 * M_PI * (i % RINGS) / RINGS;
        float outward = (float)-cos(angle), y = (float)sin(angle);
        outline[i] = (outline_point){1 - tube + tube * outward, tube * y, outward, y, (float)i / RINGS};
    }
    add_lathe(out, outline, RINGS + 1);
    add_lathe_lod(out);
}

digest mesh_primitive_key(const object_spec *object)
{
    float identity[2] = {(float)object->shape, object->shape == SHAPE_TORUS ? mesh_torus_tube(object) : 0};
    return digest_of(identity, sizeof identity);
}

shape_kind mesh_primitive_kind(const mesh *shape)
{
    for (object_spec object = {.shape = SHAPE_PLANE}; object.shape <= SHAPE_CYLINDER; object.shape++) {
        if (shape->triangle_count != mesh_triangle_count(&object))
            continue;
        digest key = mesh_primitive_key(&object);
        if (digest_equal(&key, &shape->key))
            return object.shape;
    }
    return SHAPE_MESH;
}

bounds mesh_triangle_box(const mesh *shape, size_t triangle)
{
    vec3s a = mesh_corner(shape, triangle, 0), b = mesh_corner(shape, triangle, 1), c = mesh_corner(shape, triangle, 2);
    return (bounds){glms_vec3_minv(a, glms_vec3_minv(b, c)), glms_vec3_maxv(a, glms_vec3_maxv(b, c))};
}

bool mesh_make_primitive(const object_spec *object, mesh *out)
{
    if (!mesh_allocate(out, (size_t)(SEGMENTS + 1) * (RINGS + 1), mesh_triangle_count(object) + LOD_TRIANGLES, false))
        return false;
    out->key = mesh_primitive_key(object);
    out->closed = true;
    switch (object->shape) {
    case SHAPE_BOX:
        add_box(out);
        break;
    case SHAPE_SPHERE:
        add_sphere(out);
        break;
    case SHAPE_CYLINDER:
        add_cylinder(out);
        break;
    case SHAPE_TORUS:
        add_torus(out, mesh_torus_tube(object));
        out->closed = mesh_torus_tube(object) <= 0.5f; /* a fatter one passes through itself */
        break;
    default:
        add_square(out, (vec3s){{0, 1, 0}}, (vec3s){{1, 0, 0}}, 0);
        out->closed = false;
    }
    return true;
}

static size_t inline_color_width(const object_spec *object)
{
    return object->colors.count == object->positions.count ? 3 : 4;
}

static void add_inline_vertex(mesh *out, const object_spec *object, size_t index, dvec3 pivot)
{
    dvec3 position = dvec3_sub(dvec3_load(object->positions.values + 3 * index), pivot), normal = {{0}};
    if (object->normals.count >= 3 * (index + 1)) {
        const float *given = object->normals.values + 3 * index;
        normal = dvec3_unit((dvec3){{given[0], given[1], given[2]}});
    }
    const float *uv = object->uvs.count >= 2 * (index + 1) ? object->uvs.values + 2 * index : (const float[2]){0};
    add_vertex(out, dvec3_narrow(position), dvec3_narrow(normal), uv[0], uv[1]);
    if (!out->extras)
        return;
    size_t width = inline_color_width(object);
    out->extras[index].color[3] = 1;
    memcpy(out->extras[index].color, object->colors.values + width * index, width * sizeof(float));
}

bool mesh_inline_is_translucent(const object_spec *object)
{
    for (size_t i = 3; i < object->colors.count && inline_color_width(object) == 4; i += 4)
        if (object->colors.values[i] < 1)
            return true;
    return false;
}

bool mesh_make_inline(const object_spec *object, dvec3 pivot, mesh *out)
{
    size_t vertices = object->positions.count / 3, triangles = mesh_triangle_count(object);
    if (!mesh_allocate(out, vertices, triangles, object->colors.count > 0))
        return false;
    for (size_t i = 0; i < vertices; i++)
        add_inline_vertex(out, object, i, pivot);
    const uint32_t *given = object->indices.values;
    for (size_t i = 0; i < 3 * triangles; i += 3) {
        if (object->indices.count)
            add_triangle(out, given[i], given[i + 1], given[i + 2]);
        else
            add_triangle(out, i, i + 1, i + 2);
    }
    hasher hash = hasher_begin();
    hasher_add(&hash, &vertices, sizeof vertices);
    hasher_add(&hash, out->vertices, vertices * sizeof *out->vertices);
    if (out->extras)
        hasher_add(&hash, out->extras, vertices * sizeof *out->extras);
    hasher_add(&hash, out->indices, 3 * triangles * sizeof *out->indices);
    out->key = hasher_end(&hash);
    return true;
}
