// Rays against the scene's triangles. renderer/gpu_scene/acceleration.c builds the trees, and bvh_macro() gives BVH_NEEDS.
//
// A ray is origin + t * direction for t above 0 and below its reach. It sees the instances that have all of the `wanted`
// flags and none of the `unwanted`, from both sides, as shadow maps and probes do.
//
// llvmpipe allows an invocation 65,535 iterations in all. A ray takes 10 to 20 among a few shapes, 60 in a million
// triangles and 120 in a crowd of thousands, so an invocation may safely trace 100 rays.

#include "gpu_scene/materials.glsl"
#include "gpu_scene/bvh_nodes.glsl"
#include "lib/table.glsl"

// The sum of 1 for spheres and cylinders, 2 for meshes, 4 for an alpha that varies, 8 for no planes or boxes, and 16
// if all meshes are merged.
#ifndef BVH_NEEDS
#define BVH_NEEDS 0
#endif

ROW(TlasRow, tlas_read, TLAS_ROW)
ROW(BlasRow, blas_read, BLAS_ROW)

// `at` is HUGE for none. The rest is what triangle_fetch() and triangle_surface() take.
struct Intersection {
    float at;
    int instance, triangle;
    vec2 weights;
};

uniform usamplerBuffer tlas_rows, blas_rows;
TABLE(usamplerBuffer, uint, blas_roots)
uniform int flat_root, round_root, mesh_root; // of each family's tree

const int FAMILY_FLAT = 0, FAMILY_ROUND = 1;

// A ray from a rough stand-in starts inside the full mesh, and leaves it within this many of the mesh's units.
const float LOD_GAP = 0.6;

struct Traversal {
    vec3 origin, direction;
    float reach; // shrinks to the nearest crossing, or to 0 when no light is left
    uint wanted, tested;
    float transmittance;
    int instance;
    int triangle; // of a mesh, as in BLAS_ROW; for the others, minus one more than twice the family, plus 1 for a solid
    vec3 place;   // the weights in a mesh's triangle, or a point of a shape
};

// A ray in the space of an instance's mesh.
struct LocalRay {
    vec3 origin, direction;
    float reach;
    float blind; // back faces count from here
    uint label;
    float transmittance;
    int blas;
};

bool label_wanted(Traversal w, uint label)
{
    return (label & w.tested) == w.wanted;
}

// Takes one of the leaves of a TLAS. With none, the ray is idle.
LocalRay local_ray(Traversal w, inout int leaves, int root)
{
    bool idle = leaves == 0;
    TlasRow row = tlas_read(tlas_rows, leaves_take(leaves, root));
    mat3 inverted = mat3(row.from_x.xyz, row.from_y.xyz, row.from_z.xyz);
    vec3 origin = (w.origin - vec3(row.from_x.w, row.from_y.w, row.from_z.w)) * inverted, direction = w.direction * inverted;
    float blind = (row.label & LABEL_LOW_LOD) != 0u ? LOD_GAP * inversesqrt(dot(direction, direction)) : 0.0;
    return LocalRay(origin, direction, idle || !label_wanted(w, row.label) ? 0.0 : w.reach, blind, row.label, row.transmittance,
                    idle ? 0 : row.blas);
}

LocalRay merged_ray(Traversal w)
{
    return LocalRay(w.origin, w.direction, w.reach, 0.0, 0u, 0.0, 0);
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
    bool solid = (v.label & LABEL_SOLID) != 0u;
    vec2 at = family == FAMILY_FLAT ? flat_intersect(v.origin, v.direction, solid)
                                    : round_intersect(v.origin, v.direction, solid, v.reach, v.blind);
    if (!nearest) {
        attenuate(w, (at.x < v.reach ? v.transmittance : 1.0) * (at.y < v.reach ? v.transmittance : 1.0));
    } else if (at.x < v.reach) {
        w.reach = at.x;
        w.instance = int(v.label >> LABEL_FLAG_BITS);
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

// Where a ray crosses a triangle.
struct Crossing {
    float at; // HUGE for nowhere
    uint label;
    float transmittance;
    int triangle; // as in BLAS_ROW
    vec2 weights; // of the two corners that follow the one that `triangle` names
};

float edge_function(vec3 a, vec3 b)
{
    precise float value = a.x * b.y - a.y * b.x;
    return value;
}

// Returns t or HUGE, and the weights.
vec3 triangle_intersect(vec3 edges, vec3 depths, float facing, float blind)
{
    precise float area = edges.x + edges.y + edges.z;
    vec3 blend = edges * (1.0 / area);
    float at = dot(blend, depths);
    return vec3(area != 0.0 && all(greaterThanEqual(blend, vec3(0.0))) && at > (area * facing > 0.0 ? blind : 0.0) ? at : HUGE, blend.yz);
}

// Woop, Benthin and Wald 2013: two triangles get the very same number for their shared edge, so nothing slips between.
Crossing pair_intersect(LocalRay v, mat3 shear, int texel)
{
    BlasRow row = blas_read(blas_rows, texel);
    precise vec3 a = (row.a - v.origin) * shear, b = (row.b - v.origin) * shear;
    precise vec3 c = (row.c - v.origin) * shear, d = (row.d - v.origin) * shear;
    float between = edge_function(b, c), facing = dot(shear[2], vec3(1.0));
    vec3 first = triangle_intersect(vec3(between, edge_function(c, a), edge_function(a, b)), vec3(a.z, b.z, c.z), facing, v.blind);
    vec3 second = triangle_intersect(vec3(-between, edge_function(b, d), edge_function(d, c)), vec3(d.z, c.z, b.z), facing, v.blind);
    bool nearer = second.x < first.x;
    return Crossing(nearer ? second.x : first.x, row.label | v.label, row.transmittance + v.transmittance,
                    nearer ? row.second : row.first, nearer ? second.yz : first.yz);
}

// Nearly clear and nearly opaque count as wholly so, as in renderer/gpu_scene/raster.c. Its triangle is alone in its leaf.
float crossing_alpha(Crossing x)
{
    Instance placed = instance_fetch(int(x.label >> LABEL_FLAG_BITS));
    ivec3 vertices = ivec3(triangle_table_at(placed.first_triangle + (x.triangle >> 2)));
    vec3 blend = vec3(1.0 - x.weights.x - x.weights.y, x.weights);
    int extras = placed.extras;
    Corner a = corner_fetch(extras, vertices.x), b = corner_fetch(extras, vertices.y), c = corner_fetch(extras, vertices.z);
    MaterialRow row = material_fetch(placed.material);
    row.base_color.a = material_coverage(row, dot(vec3(a.color.a, b.color.a, c.color.a), blend), mat3x4(a.uvs, b.uvs, c.uvs) * blend,
                                         vec4(0.0), vec4(0.0));
    float alpha = material_alpha(row);
    return alpha >= 0.99 ? 1.0 : alpha < 0.01 ? 0.0 : alpha;
}

void crossing_apply(inout Traversal w, Crossing x, float alpha, bool nearest)
{
    if (!nearest) {
        attenuate(w, 1.0 - alpha * (1.0 - x.transmittance));
    } else if (alpha > 0.0) {
        w.reach = x.at;
        w.instance = int(x.label >> LABEL_FLAG_BITS);
        w.triangle = x.triangle;
        w.place = vec3(0.0, x.weights);
    }
}

const int NODES_PER_LEAF = 2; // steps of each kind in one turn of the loop
const Crossing NO_CROSSING = Crossing(HUGE, 0u, 0.0, 0, vec2(0.0));

// Goes on until the tree ends, or until a crossing needs its alpha, and returns that one. Leaves wait in a queue while
// the walk goes on, so that lanes seldom wait for each other.
Crossing blas_walk(inout Traversal w, inout Cursor c, inout ivec2 queue, LocalRay v, mat3 shear, bool nearest)
{
    Crossing pending;
    for (;;) {
        for (int i = 0; i < NODES_PER_LEAF; i++) {
            Cursor next = c;
            int leaves = cursor_step(next, blas_rows, w.reach);
            if (queue.y == 0) {
                c = next;
                queue = queue.x == 0 ? ivec2(leaves, 0) : ivec2(queue.x, leaves);
            }
        }
        bool tested = queue.x != 0;
        Crossing x = pair_intersect(v, shear, leaves_take(queue.x, c.root));
        queue = queue.x == 0 ? ivec2(queue.y, 0) : queue;
        bool crossed = tested && x.at < w.reach && label_wanted(w, x.label);
        bool varies = (BVH_NEEDS & 4) != 0 && (x.label & LABEL_ALPHA_VARIES) != 0u;
        crossing_apply(w, x, float(crossed && !varies), nearest);
        if (crossed && varies) {
            pending = x;
            break;
        }
        if (w.reach <= 0.0) {
            terminate(w);
            pending = NO_CROSSING;
            c = cursor_ended(c);
            queue = ivec2(0);
            break;
        }
        if (c.node < 0 && queue.x == 0) {
            pending = NO_CROSSING;
            c = cursor_ended(c);
            queue = ivec2(0);
            break;
        }
    }
    return pending;
}

void blas_traverse(inout Traversal w, LocalRay v, int root, int depth, bool nearest)
{
    Cursor c = cursor_begin(v.origin, v.direction, v.reach > 0.0 ? root : -1, depth);
    ivec2 queue = ivec2(0);
    mat3 shear = ray_shear(v.direction);
#if (BVH_NEEDS & 4) == 0
    blas_walk(w, c, queue, v, shear, nearest);
#else
    for (;;) {
        Crossing x = blas_walk(w, c, queue, v, shear, nearest);
        crossing_apply(w, x, x.at < HUGE ? crossing_alpha(x) : 0.0, nearest);
        if (w.reach <= 0.0) {
            terminate(w);
            break;
        }
        if (c.node < 0 && queue.x == 0)
            break;
    }
#endif
}

void shapes_intersect(inout Traversal w, int leaves, int root, int family, bool nearest)
{
    for (;;) {
        shape_intersect(w, local_ray(w, leaves, root), family, nearest);
        if (w.reach <= 0.0) {
            terminate(w);
            break;
        }
        if (leaves == 0)
            break;
    }
}

void shapes_traverse(inout Traversal w, int root, int family, bool nearest)
{
    Cursor c = cursor_begin(w.origin, w.direction, root, 0);
    for (;;) {
        shapes_intersect(w, cursor_leaves(c, tlas_rows, w.reach), c.root, family, nearest);
        if (w.reach <= 0.0) {
            terminate(w);
            break;
        }
        if (c.node < 0)
            break;
    }
}

// All lanes walk the merged BLAS together, and then the instances.
void meshes_traverse(inout Traversal w, bool nearest)
{
#if (BVH_NEEDS & 16) != 0
    blas_traverse(w, merged_ray(w), 0, 0, nearest);
#else
    Cursor c = cursor_begin(w.origin, w.direction, mesh_root, 0);
    LocalRay v = merged_ray(w);
    int leaves = 0;
    for (;;) {
        blas_traverse(w, v, int(blas_roots_at(v.blas)), c.depth, nearest);
        if (leaves == 0)
            leaves = cursor_leaves(c, tlas_rows, w.reach);
        if (w.reach <= 0.0) {
            terminate(w);
            break;
        }
        if (leaves == 0)
            break;
        v = local_ray(w, leaves, c.root);
    }
#endif
}

// The cheapest family goes first, and shortens the ray for the others.
Traversal bvh_traverse(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted, bool nearest)
{
    // A ray that is not a number would meet every box.
    bool sound = dot(abs(origin) + abs(direction), vec3(1.0)) < HUGE && direction != vec3(0.0);
    Traversal w = Traversal(origin, direction, sound ? min(reach, HUGE) : 0.0, wanted, wanted | unwanted, 1.0, -1, 0, vec3(0.0));
#if (BVH_NEEDS & 8) == 0
    shapes_traverse(w, flat_root, FAMILY_FLAT, nearest);
#endif
#if (BVH_NEEDS & 1) != 0
    shapes_traverse(w, round_root, FAMILY_ROUND, nearest);
#endif
#if (BVH_NEEDS & 2) != 0
    meshes_traverse(w, nearest);
#endif
    return w;
}

// Blended surfaces are hits, but not where their alpha leaves nothing.
Intersection bvh_closest_hit(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted)
{
    Traversal w = bvh_traverse(origin, direction, reach, wanted, unwanted, true);
    vec3 blend = vec3(max(1.0 - w.place.y - w.place.z, 0.0), w.place.yz);
    int corner = w.triangle & 3;
    Intersection c = Intersection(w.instance < 0 ? HUGE : w.reach, max(w.instance, 0), w.triangle >> 2,
                                  corner == 0 ? blend.yz : corner == 1 ? blend.xy : blend.zx);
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
