// Rays against the scene's triangles. renderer/gpu_scene/acceleration.c builds the trees, and bvh_macro() gives BVH_NEEDS.
//
// A ray is origin + t * direction for t above 0 and below its reach. It sees the instances that have all of the `wanted`
// flags and none of the `unwanted`, from both sides, as shadow maps and probes do.
//
// llvmpipe allows an invocation 65,535 iterations in all. A ray takes 10 to 20 among a few shapes, 60 in a million
// triangles and 120 in a crowd of thousands, so an invocation may safely trace 100 rays.

#include "gpu_scene/materials.glsl"
#include "gpu_scene/bvh_nodes.glsl"

// The sum of 1 for spheres and cylinders, 2 for meshes, 4 for an alpha that varies and 8 for no planes or boxes.
#ifndef BVH_NEEDS
#define BVH_NEEDS 0
#endif

ROW(TlasRow, tlas_read, TLAS_ROW)

// `at` is HUGE for none. The rest is what triangle_fetch() and triangle_surface() take.
struct Intersection {
    float at;
    int instance, triangle;
    vec2 weights;
};

uniform usamplerBuffer tlas_nodes, blas_nodes, blas_roots, tlas_rows;
uniform int flat_root, round_root, mesh_root; // of each family's tree

const int FAMILY_FLAT = 0, FAMILY_ROUND = 1, FAMILY_MESH = 2;

// A ray from a rough stand-in starts inside the full mesh, and leaves it within this many of the mesh's units.
const float LOD_GAP = 0.6;

struct Traversal {
    vec3 origin, direction;
    float reach; // shrinks to the nearest crossing, or to 0 when no light is left
    uint wanted, tested;
    float transmittance;
    int instance;
    int triangle; // of a mesh; for the others, minus one more than twice the family plus TLAS_SOLID
    vec3 place;   // the weights in a mesh's triangle, or a point of a shape
};

// A ray in the space of an instance's mesh.
struct LocalRay {
    int instance;
    vec3 origin, direction;
    float reach;
    float blind; // back faces count from here
    uint traits;
    float transmittance;
    int mesh, first_triangle;
};

LocalRay local_ray(Traversal w, int instance)
{
    TlasRow row = tlas_read(tlas_rows, max(instance, 0) * ROW_TEXELS(TLAS_ROW));
    mat3 inverted = mat3(row.from_x.xyz, row.from_y.xyz, row.from_z.xyz);
    vec3 origin = (w.origin - vec3(row.from_x.w, row.from_y.w, row.from_z.w)) * inverted, direction = w.direction * inverted;
    float blind = (row.traits & TLAS_LOW_LOD) != 0u ? LOD_GAP * inversesqrt(dot(direction, direction)) : 0.0;
    return LocalRay(instance, origin, direction, instance < 0 ? 0.0 : w.reach, blind, row.traits, row.transmittance, row.mesh,
                    row.first_triangle);
}

void attenuate(inout Traversal w, float transmittance)
{
    w.transmittance *= transmittance;
    w.reach = w.transmittance > 0.0 ? w.reach : 0.0;
}

// For a ray that is blocked, or was idle.
void terminate(inout Traversal w)
{
    w = Traversal(w.origin, w.direction, 0.0, w.wanted, w.tested, floor(w.transmittance), -1, 0, vec3(0.0));
}

void shape_intersect(inout Traversal w, LocalRay v, int family, bool nearest)
{
    bool solid = (v.traits & TLAS_SOLID) != 0u;
    vec2 at = family == FAMILY_FLAT ? flat_intersect(v.origin, v.direction, solid)
                                    : round_intersect(v.origin, v.direction, solid, v.reach, v.blind);
    if (!nearest) {
        attenuate(w, (at.x < v.reach ? v.transmittance : 1.0) * (at.y < v.reach ? v.transmittance : 1.0));
    } else if (at.x < v.reach) {
        w.reach = at.x;
        w.instance = v.instance;
        w.triangle = -1 - 2 * family - int(solid);
        w.place = v.origin + at.x * v.direction;
    }
}

// Takes an offset from a ray's origin to a space in which the ray is the z axis, and z is its t.
mat3 ray_shear(vec3 d)
{
    vec3 size = abs(d), z = size.x > max(size.y, size.z) ? vec3(1, 0, 0) : size.y > size.z ? vec3(0, 1, 0) : vec3(0, 0, 1);
    vec3 x = z.zxy, y = z.yzx;
    z /= dot(z, d);
    return mat3(x - z * dot(x, d), y - z * dot(y, d), z);
}

// Woop, Benthin and Wald 2013: two triangles get the very same number for their shared edge, so nothing slips between.
// Returns t, or HUGE.
float triangle_intersect(LocalRay v, mat3 shear, ivec3 vertices, out vec3 blend)
{
    precise vec3 a = (texelFetch(vertex_table, 2 * vertices.x).xyz - v.origin) * shear;
    precise vec3 b = (texelFetch(vertex_table, 2 * vertices.y).xyz - v.origin) * shear;
    precise vec3 c = (texelFetch(vertex_table, 2 * vertices.z).xyz - v.origin) * shear;
    precise vec3 edges = vec3(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
    float area = edges.x + edges.y + edges.z;
    blend = edges / area;
    float at = dot(blend, vec3(a.z, b.z, c.z));
    bool back = area * dot(shear[2], vec3(1.0)) > 0.0;
    return area != 0.0 && greatest(-blend) <= 0.0 && at > (back ? v.blind : 0.0) ? at : HUGE;
}

// Nearly clear and nearly opaque count as wholly so, as in renderer/gpu_scene/raster.c.
float hit_alpha(LocalRay v, ivec3 vertices, vec3 blend)
{
#if (BVH_NEEDS & 4) != 0
    Instance placed = instance_fetch(max(v.instance, 0));
    int extras = placed.extras;
    Corner a = corner_fetch(extras, vertices.x), b = corner_fetch(extras, vertices.y), c = corner_fetch(extras, vertices.z);
    MaterialRow row = material_fetch(placed.material);
    row.base_color.a = material_coverage(row, dot(vec3(a.color.a, b.color.a, c.color.a), blend), mat3x4(a.uvs, b.uvs, c.uvs) * blend,
                                         vec4(0.0), vec4(0.0));
    float alpha = material_alpha(row);
    return (v.traits & TLAS_ALPHA_VARIES) == 0u || alpha >= 0.99 ? 1.0 : alpha < 0.01 ? 0.0 : alpha;
#else
    return 1.0;
#endif
}

void triangles_intersect(inout Traversal w, LocalRay v, mat3 shear, ivec4 triangles, bool nearest)
{
    for (;;) {
        ivec3 vertices = ivec3(texelFetch(triangle_table, v.first_triangle + max(triangles.x, 0)).xyz);
        vec3 blend;
        float at = triangle_intersect(v, shear, vertices, blend);
        float alpha = triangles.x >= 0 && at < w.reach ? hit_alpha(v, vertices, blend) : 0.0;
        if (!nearest) {
            attenuate(w, 1.0 - alpha * (1.0 - v.transmittance));
        } else if (alpha > 0.0) {
            w.reach = at;
            w.instance = v.instance;
            w.triangle = triangles.x;
            w.place = blend;
        }
        if (w.reach <= 0.0) {
            terminate(w);
            break;
        }
        triangles = ivec4(triangles.yzw, -1);
        if (triangles.x < 0)
            break;
    }
}

void blas_traverse(inout Traversal w, LocalRay v, int depth, bool nearest)
{
    Cursor c = cursor_begin(v.origin, v.direction, v.reach > 0.0 ? int(texelFetch(blas_roots, v.mesh).x) : -1, depth);
    mat3 shear = ray_shear(v.direction);
    for (;;) {
        triangles_intersect(w, v, shear, cursor_leaves(c, blas_nodes, w.reach, uvec2(0u)), nearest);
        if (w.reach <= 0.0) {
            terminate(w);
            break;
        }
        if (c.node < 0)
            break;
    }
}

void instances_intersect(inout Traversal w, ivec4 leaves, int family, int depth, bool nearest)
{
    for (;;) {
        LocalRay v = local_ray(w, leaves.x >> RAY_MASK_BITS);
        if (family == FAMILY_MESH)
            blas_traverse(w, v, depth, nearest);
        else
            shape_intersect(w, v, family, nearest);
        if (w.reach <= 0.0) {
            terminate(w);
            break;
        }
        leaves = ivec4(leaves.yzw, -1);
        if (leaves.x < 0)
            break;
    }
}

void family_traverse(inout Traversal w, int root, int family, bool nearest)
{
    Cursor c = cursor_begin(w.origin, w.direction, root, 0);
    for (;;) {
        ivec4 leaves = cursor_leaves(c, tlas_nodes, w.reach, uvec2(w.tested, w.wanted));
        instances_intersect(w, leaves, family, c.depth, nearest);
        if (w.reach <= 0.0) {
            terminate(w);
            break;
        }
        if (c.node < 0)
            break;
    }
}

// The cheapest family goes first, and shortens the ray for the others.
Traversal bvh_traverse(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted, bool nearest)
{
    // A ray that is not a number would meet every box.
    bool sound = dot(abs(origin) + abs(direction), vec3(1.0)) < HUGE && direction != vec3(0.0);
    Traversal w = Traversal(origin, direction, sound ? min(reach, HUGE) : 0.0, wanted, wanted | unwanted, 1.0, -1, 0, vec3(0.0));
#if (BVH_NEEDS & 8) == 0
    family_traverse(w, flat_root, FAMILY_FLAT, nearest);
#endif
#if (BVH_NEEDS & 1) != 0
    family_traverse(w, round_root, FAMILY_ROUND, nearest);
#endif
#if (BVH_NEEDS & 2) != 0
    family_traverse(w, mesh_root, FAMILY_MESH, nearest);
#endif
    return w;
}

// Blended surfaces are hits, but not where their alpha leaves nothing.
Intersection bvh_closest_hit(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted)
{
    Traversal w = bvh_traverse(origin, direction, reach, wanted, unwanted, true);
    Intersection c = Intersection(w.instance < 0 ? HUGE : w.reach, max(w.instance, 0), w.triangle, w.place.yz);
    int shape = -1 - w.triangle;
#if (BVH_NEEDS & 8) == 0
    if (shape >> 1 == FAMILY_FLAT)
        c.triangle = flat_triangle(w.place, (shape & 1) != 0, c.weights);
#endif
#if (BVH_NEEDS & 1) != 0
    if (shape >> 1 == FAMILY_ROUND)
        c.triangle = round_triangle(w.place, (shape & 1) != 0, c.weights);
#endif
    return c;
}

// The share of light that passes.
vec3 bvh_transmittance(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted)
{
    return vec3(bvh_traverse(origin, direction, reach, wanted, unwanted, false).transmittance);
}
