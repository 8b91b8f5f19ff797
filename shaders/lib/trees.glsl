// Rays against the scene's triangles. renderer/passes/trees.c builds the trees, and trees_macro() gives TREE_NEEDS.
//
// A ray is origin + t * direction for t above 0 and below its reach. It sees the instances that have all of the `wanted`
// flags and none of the `unwanted`, from both sides, as shadow maps and probes do.
//
// llvmpipe allows an invocation 65,535 iterations in all. An invocation may trace 32 rays.
//
// The loops test at their ends, since llvmpipe runs a body once more to leave from its start. But Mesa 22 goes on
// overwriting what such a loop has made for a lane that has left, unless it is set on the way out. So each loop here has
// two exits, and they give every result in different ways.
#ifndef LIB_TREES
#define LIB_TREES

#include "lib/materials.glsl"
#include "lib/trees_shapes.glsl"

// The sum of 1 for spheres and cylinders, 2 for meshes and 4 for an alpha that varies.
#ifndef TREE_NEEDS
#define TREE_NEEDS 0
#endif

const uint TREE_CASTS_SHADOW = 1u, TREE_IN_REFLECTIONS = 2u, TREE_DYNAMIC = 4u, TREE_SCREEN = 8u;

// `at` is HUGE for none. The rest is what triangle_fetch() and triangle_surface() take.
struct Crossing {
    float at;
    int instance, triangle;
    vec2 weights;
};

uniform usamplerBuffer instance_nodes, mesh_nodes, tree_rows;
uniform ivec2 flat_tree, round_tree, mesh_tree; // the root and the length of each family's tree
uniform ivec2 tree_orders;                      // of those trees, and of each mesh's

const int TREE_FLAG_BITS = 4, TREE_ROW_STRIDE = 6;
const int FAMILY_FLAT = 0, FAMILY_ROUND = 1, FAMILY_MESH = 2;
const uint ROW_SOLID = 1u, ROW_ROUGH = 2u, ROW_VARIED = 4u; // a solid is a box or a sphere

const float BOX_SLACK = 1.000001; // rounding must not lose a box

// A ray from a rough stand-in starts inside the full mesh, and leaves it within this many of the mesh's units.
const float STAND_IN_GAP = 0.6;

struct Walk {
    vec3 origin, direction;
    float reach; // shrinks to the nearest crossing, or to 0 when no light is left
    uint wanted, tested;
    float clearness;
    int instance;
    int triangle; // of a mesh; for the others, minus one more than twice the family plus ROW_SOLID
    vec3 place;   // the weights in a mesh's triangle, or a point of a shape
};

// A ray in the space of an instance's mesh.
struct Visit {
    int instance;
    vec3 origin, direction;
    float reach;
    float blind; // back faces count from here
    uint traits;
    float clearness;
    ivec2 tree;
};

// The first node and the end of the copy of a tree that is sorted for a direction.
ivec2 tree_range(ivec2 tree, int orders, vec3 direction)
{
    int octant = (direction.x < 0.0 ? 1 : 0) | (direction.y < 0.0 ? 2 : 0) | (direction.z < 0.0 ? 4 : 0);
    int first = tree.x + (octant & (orders - 1)) * tree.y;
    return ivec2(first, first + tree.y);
}

bool span_is_met(vec2 span, float reach)
{
    return max(span.x, 0.0) < min(span.y, reach) * BOX_SLACK;
}

// The next instance whose box the ray meets, or -1.
int instance_next(Walk w, vec3 slowness, inout ivec2 range)
{
    int leaf;
    for (;;) {
        uvec4 low = texelFetch(instance_nodes, 2 * range.x), high = texelFetch(instance_nodes, 2 * range.x + 1);
        vec2 span = slab_span((uintBitsToFloat(low.xyz) - w.origin) * slowness, (uintBitsToFloat(high.xyz) - w.origin) * slowness);
        bool met = range.x < range.y && span_is_met(span, w.reach);
        range.x += met ? 1 : int(low.w);
        if (met && int(high.w) >= 0 && (high.w & w.tested) == w.wanted) {
            leaf = int(high.w) >> TREE_FLAG_BITS;
            break;
        }
        if (range.x >= range.y) {
            leaf = -1;
            range.x = range.y;
            break;
        }
    }
    return leaf;
}

Visit visit_begin(Walk w, int instance)
{
    int row = max(instance, 0) * TREE_ROW_STRIDE;
    vec4 x = uintBitsToFloat(texelFetch(tree_rows, row)), y = uintBitsToFloat(texelFetch(tree_rows, row + 1));
    vec4 z = uintBitsToFloat(texelFetch(tree_rows, row + 2));
    uvec4 rest = texelFetch(tree_rows, row + 3);
    mat3 inverted = mat3(x.xyz, y.xyz, z.xyz);
    vec3 origin = (w.origin - vec3(x.w, y.w, z.w)) * inverted, direction = w.direction * inverted;
    float blind = (rest.x & ROW_ROUGH) != 0u ? STAND_IN_GAP * inversesqrt(dot(direction, direction)) : 0.0;
    return Visit(instance, origin, direction, instance < 0 ? 0.0 : w.reach, blind, rest.x, uintBitsToFloat(rest.y), ivec2(rest.zw));
}

void walk_dim(inout Walk w, float clearness)
{
    w.clearness *= clearness;
    w.reach = w.clearness > 0.0 ? w.reach : 0.0;
}

// For a ray that is blocked, or was idle.
void walk_stop(inout Walk w)
{
    w = Walk(w.origin, w.direction, 0.0, w.wanted, w.tested, floor(w.clearness), -1, 0, vec3(0.0));
}

void shape_visit(inout Walk w, Visit v, int family, bool nearest)
{
    bool solid = (v.traits & ROW_SOLID) != 0u;
    vec2 at = family == FAMILY_FLAT ? flat_crossings(v.origin, v.direction, solid)
                                    : round_crossings(v.origin, v.direction, solid, v.reach, v.blind);
    if (!nearest) {
        walk_dim(w, (at.x < v.reach ? v.clearness : 1.0) * (at.y < v.reach ? v.clearness : 1.0));
    } else if (at.x < v.reach) {
        w.reach = at.x;
        w.instance = v.instance;
        w.triangle = -1 - 2 * family - int(solid);
        w.place = v.origin + at.x * v.direction;
    }
}

// The next triangle whose box the ray meets, or -1. It crosses line n of the grid at start + n * pace.
int triangle_next(vec3 start, vec3 pace, float reach, inout ivec2 range)
{
    int leaf;
    for (;;) {
        uvec4 node = texelFetch(mesh_nodes, range.x);
        vec2 span = slab_span(start + vec3(ivec3(node.xyz & 0xffffu)) * pace, start + vec3(ivec3(node.xyz >> 16)) * pace);
        bool met = range.x < range.y && span_is_met(span, reach);
        range.x += met ? 1 : max(-int(node.w), 1);
        if (met && int(node.w) >= 0) {
            leaf = int(node.w);
            break;
        }
        if (range.x >= range.y) {
            leaf = -1;
            range.x = range.y;
            break;
        }
    }
    return leaf;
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
float triangle_crossing(Visit v, mat3 shear, ivec3 vertices, out vec3 blend)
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

// Nearly clear and nearly opaque count as wholly so, as in renderer/passes/raster.c.
float crossing_alpha(Visit v, ivec3 vertices, vec3 blend)
{
#if (TREE_NEEDS & 4) != 0
    int instance = max(v.instance, 0), extras = instance_extras(instance);
    Corner a = corner_fetch(extras, vertices.x), b = corner_fetch(extras, vertices.y), c = corner_fetch(extras, vertices.z);
    Look look = look_fetch(int(instance_indices(instance).y));
    Map map = map_fetch(look.maps.x);
    vec4 texel = map_read(map, mat3x4(a.uvs, b.uvs, c.uvs) * blend, vec4(0.0), vec4(0.0));
    look.color.a *= dot(vec3(a.color.a, b.color.a, c.color.a), blend);
    look.color.a *= look.maps.y > 0 && map.slot == MAP_BASE_COLOR ? texel.a : 1.0;
    float alpha = look_alpha(look);
    return (v.traits & ROW_VARIED) == 0u || alpha >= 0.99 ? 1.0 : alpha < 0.01 ? 0.0 : alpha;
#else
    return 1.0;
#endif
}

void mesh_visit(inout Walk w, Visit v, bool nearest)
{
    int row = max(v.instance, 0) * TREE_ROW_STRIDE;
    uvec4 grid = texelFetch(tree_rows, row + 4);
    vec3 slowness = slowness_of(v.direction), start = (uintBitsToFloat(grid.xyz) - v.origin) * slowness;
    vec3 pace = uintBitsToFloat(texelFetch(tree_rows, row + 5).xyz) * slowness;
    mat3 shear = ray_shear(v.direction);
    ivec2 range = tree_range(v.instance < 0 ? ivec2(0) : v.tree, tree_orders.y, v.direction);
    for (;;) {
        int triangle = triangle_next(start, pace, w.reach, range);
        ivec3 vertices = ivec3(texelFetch(triangle_table, int(grid.w) + max(triangle, 0)).xyz);
        vec3 blend;
        float at = triangle_crossing(v, shear, vertices, blend);
        float alpha = triangle >= 0 && at < w.reach ? crossing_alpha(v, vertices, blend) : 0.0;
        if (!nearest) {
            walk_dim(w, 1.0 - alpha * (1.0 - v.clearness));
        } else if (alpha > 0.0) {
            w.reach = at;
            w.instance = v.instance;
            w.triangle = triangle;
            w.place = blend;
        }
        if (w.reach <= 0.0) {
            walk_stop(w);
            break;
        }
        if (range.x >= range.y)
            break;
    }
}

void family_walk(inout Walk w, ivec2 tree, int family, bool nearest)
{
    vec3 slowness = slowness_of(w.direction);
    ivec2 range = tree_range(tree, tree_orders.x, w.direction);
    for (;;) {
        Visit v = visit_begin(w, instance_next(w, slowness, range));
        if (family == FAMILY_MESH)
            mesh_visit(w, v, nearest);
        else
            shape_visit(w, v, family, nearest);
        if (w.reach <= 0.0) {
            walk_stop(w);
            break;
        }
        if (range.x >= range.y)
            break;
    }
}

// The cheapest family goes first, and shortens the ray for the others.
Walk trees_walk(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted, bool nearest)
{
    // A ray that is not a number would meet every box.
    bool sound = dot(abs(origin) + abs(direction), vec3(1.0)) < HUGE && direction != vec3(0.0);
    Walk w = Walk(origin, direction, sound ? min(reach, HUGE) : 0.0, wanted, wanted | unwanted, 1.0, -1, 0, vec3(0.0));
    family_walk(w, flat_tree, FAMILY_FLAT, nearest);
#if (TREE_NEEDS & 1) != 0
    family_walk(w, round_tree, FAMILY_ROUND, nearest);
#endif
#if (TREE_NEEDS & 2) != 0
    family_walk(w, mesh_tree, FAMILY_MESH, nearest);
#endif
    return w;
}

// Blended surfaces are hits, but not where their alpha leaves nothing.
Crossing trees_nearest(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted)
{
    Walk w = trees_walk(origin, direction, reach, wanted, unwanted, true);
    Crossing c = Crossing(w.instance < 0 ? HUGE : w.reach, max(w.instance, 0), w.triangle, w.place.yz);
    int shape = -1 - w.triangle;
    if (shape >> 1 == FAMILY_FLAT)
        c.triangle = flat_triangle(w.place, (shape & 1) != 0, c.weights);
#if (TREE_NEEDS & 1) != 0
    if (shape >> 1 == FAMILY_ROUND)
        c.triangle = round_triangle(w.place, (shape & 1) != 0, c.weights);
#endif
    return c;
}

// The share of light that passes.
vec3 trees_clearness(vec3 origin, vec3 direction, float reach, uint wanted, uint unwanted)
{
    return vec3(trees_walk(origin, direction, reach, wanted, unwanted, false).clearness);
}

#endif
