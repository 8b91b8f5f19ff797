#include "gpu_scene/acceleration.h"

#include <float.h>
#include <stdlib.h>

#include "gpu_scene/geometry.h"
#include "scene/accel/bvh4.h"
#include "scene/geometry/mesh.h"

/* These and the row are as in shaders/gpu_scene/bvh.glsl. */
enum { TREE_CASTS_SHADOW = 1, TREE_IN_REFLECTIONS = 2, TREE_DYNAMIC = 4, TREE_SCREEN = 8, TREE_FLAG_BITS = 4 };
enum { ROW_SOLID = 1, ROW_ROUGH = 2, ROW_VARIED = 4 };

typedef struct {
    vec4s inverse[3]; /* the rows of the inverse of the linear part, each with a coordinate of the translation */
    uint32_t traits;
    float clearness;
    uint32_t mesh_rank, first_triangle;
} tree_row;

static void fail_memory(gpu *g)
{
    if (gpu_ok(g))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory for the trees that rays walk");
}

/* The cache owns it. */
static const bvh4 *mesh_tree(const job *j, const mesh *shape)
{
    digest key = asset_cache_key("tree", &shape->key, "", 0);
    bvh4 *tree = asset_cache_find(j->decoded, &key);
    if (tree)
        return tree;
    bounds *boxes = gpu_host_memory(j->gpu, shape->triangle_count, sizeof *boxes);
    for (size_t i = 0; boxes && i < shape->triangle_count; i++)
        boxes[i] = mesh_triangle_box(shape, i);
    tree = boxes ? bvh4_build(boxes, NULL, shape->triangle_count) : NULL;
    free(boxes);
    if (tree && asset_cache_keep(j->decoded, &key, tree, sizeof *tree + tree->count * sizeof(bvh4_node), free))
        return tree;
    fail_memory(j->gpu);
    return NULL;
}

/* Puts trees end to end in a table, and notes where each starts, or -1 for an empty one. */
static texture trees_upload(gpu *g, const bvh4 *const *trees, size_t count, int32_t *roots)
{
    size_t used = 0;
    for (size_t i = 0; i < count && gpu_ok(g) && trees[i]; i++) {
        roots[i] = trees[i]->count ? (int32_t)used : -1;
        used += trees[i]->count;
    }
    texture table = texture_create_table(g, GL_RGBA32UI, TEXELS(bvh4_node) * used, NULL);
    for (size_t i = 0; i < count && gpu_ok(g) && trees[i]; i++)
        texture_fill_table(g, table, TEXELS(bvh4_node) * roots[i], TEXELS(bvh4_node) * trees[i]->count,
                           trees[i]->nodes);
    return table;
}

void mesh_trees_build(job *j)
{
    gpu *g = j->gpu;
    size_t count = j->world.mesh_count;
    uint32_t *order = mesh_order(j);
    const bvh4 **trees = gpu_host_memory(g, count, sizeof(const bvh4 *));
    int32_t *roots = gpu_host_memory(g, count, sizeof *roots);
    for (size_t i = 0; i < count && gpu_ok(g); i++)
        trees[i] = mesh_tree(j, &j->world.meshes[order[i]]);
    j->mesh_trees.nodes = trees_upload(g, trees, count, roots);
    j->mesh_trees.roots = texture_create_table(g, GL_R32UI, count, roots);
    free(roots);
    free(trees);
    free(order);
}

/* Returns the determinant. */
static double adjugate(const dvec3 axes[3], dvec3 rows[3])
{
    for (int i = 0; i < 3; i++)
        rows[i] = dvec3_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
    return dvec3_dot(rows[0], axes[0]);
}

static double matrix_norm(const dvec3 m[3])
{
    return sqrt(dvec3_dot(m[0], m[0]) + dvec3_dot(m[1], m[1]) + dvec3_dot(m[2], m[2]));
}

/* A flattened instance is given the least thickness that floats can tell, along the one direction that its adjugate
 * has. False for a line or a point. */
static bool invert(const instance *placed, vec4s inverse[3])
{
    dvec3 axes[3], rows[3];
    for (int i = 0; i < 3; i++)
        axes[i] = dvec3_widen(glms_vec3(placed->transform.col[i]));
    double determinant = adjugate(axes, rows), area = matrix_norm(rows), share = FLT_EPSILON / matrix_norm(axes);
    if (fabs(determinant) < share * area * area) {
        for (int i = 0; i < 3; i++)
            axes[i] = dvec3_add(axes[i], dvec3_scale(rows[i], copysign(share, determinant)));
        determinant = adjugate(axes, rows);
    }
    if (!(matrix_norm(rows) < 1e18 * fabs(determinant)))
        return false;
    for (int i = 0; i < 3; i++)
        inverse[i] = glms_vec4(dvec3_narrow(dvec3_scale(rows[i], 1 / determinant)), placed->transform.col[3].raw[i]);
    return true;
}

/* As opacity() in shaders/gpu_scene/raster.frag has it, but for an alpha that varies. */
static float clearness_of(const material *m, const instance *placed)
{
    float luminance = glms_vec3_dot(glms_vec3(m->base_color), (vec3s){{0.2126F, 0.7152F, 0.0722F}});
    float metallic = m->specular_glossiness ? 0 : m->metallic;
    float through = m->transmission > 0 ? fmaxf(m->transmission * (1 - metallic) * luminance * 0.92F, 0.02F) : 0;
    bool even = m->alpha_mode == ALPHA_BLEND && !(placed->flags & INSTANCE_ALPHA_VARIES);
    return 1 - (even ? m->base_color.w : 1) * (1 - through);
}

/* Returns its family, or FAMILIES if no ray can hit it. */
static tree_family describe_instance(const job *j, const instance *placed, tree_row *row)
{
    const mesh *shape = &j->world.meshes[placed->mesh];
    if (placed->flags & INSTANCE_ALPHA_ZERO || !shape->triangle_count || !invert(placed, row->inverse))
        return FAMILIES;
    bool varied = placed->flags & INSTANCE_ALPHA_VARIES;
    shape_kind kind = varied ? SHAPE_MESH : mesh_primitive_kind(shape);
    row->traits = (kind == SHAPE_BOX || kind == SHAPE_SPHERE ? ROW_SOLID : 0) |
                  (placed->flags & INSTANCE_LOW_LOD ? ROW_ROUGH : 0) | (varied ? ROW_VARIED : 0);
    row->clearness = clearness_of(&j->world.materials[placed->material], placed);
    row->first_triangle = (uint32_t)j->placed.starts[placed->mesh].triangle;
    if (kind == SHAPE_PLANE || kind == SHAPE_BOX)
        return FAMILY_FLAT;
    return kind == SHAPE_SPHERE || kind == SHAPE_CYLINDER ? FAMILY_ROUND : FAMILY_MESH;
}

static int32_t leaf_of(const job *j, size_t index)
{
    const instance *placed = &j->world.instances[index];
    return (int32_t)index << TREE_FLAG_BITS | (placed->flags & INSTANCE_CASTS_SHADOW ? TREE_CASTS_SHADOW : 0) |
           (placed->flags & INSTANCE_IN_REFLECTIONS ? TREE_IN_REFLECTIONS : 0) |
           (placed->flags & INSTANCE_DYNAMIC ? TREE_DYNAMIC : 0) |
           (placed->object_id > j->request->object_count ? TREE_SCREEN : 0);
}

static void families_build(job *j, const tree_family *families)
{
    gpu *g = j->gpu;
    bvh4 *trees[FAMILIES] = {0};
    bounds *boxes = gpu_host_memory(g, j->world.instance_count, sizeof *boxes);
    int32_t *leaves = gpu_host_memory(g, j->world.instance_count, sizeof *leaves);
    for (tree_family family = 0; family < FAMILIES && gpu_ok(g); family++) {
        size_t count = 0;
        for (size_t i = 0; i < j->world.instance_count; i++) {
            if (families[i] == family) {
                boxes[count] = j->world.instances[i].box;
                leaves[count++] = leaf_of(j, i);
            }
        }
        trees[family] = bvh4_build(boxes, leaves, count);
        if (!trees[family])
            fail_memory(g);
    }
    j->instance_tree.nodes = trees_upload(g, (const bvh4 *const *)trees, FAMILIES, j->instance_tree.roots);
    for (tree_family family = 0; family < FAMILIES; family++)
        free(trees[family]);
    free(leaves);
    free(boxes);
}

/* Each mesh's place in the tables. The caller frees them. */
static uint32_t *mesh_ranks(const job *j)
{
    uint32_t *order = mesh_order(j), *ranks = gpu_host_memory(j->gpu, j->world.mesh_count, sizeof *ranks);
    for (uint32_t i = 0; ranks && i < j->world.mesh_count; i++)
        ranks[order[i]] = i;
    free(order);
    return ranks;
}

void instance_tree_build(job *j)
{
    gpu *g = j->gpu;
    size_t count = j->world.instance_count;
    j->instance_tree = (instance_tree){0};
    uint32_t *ranks = mesh_ranks(j);
    tree_row *rows = gpu_host_memory(g, count, sizeof *rows);
    tree_family *families = gpu_host_memory(g, count, sizeof *families);
    for (size_t i = 0; i < count && gpu_ok(g); i++) {
        families[i] = describe_instance(j, &j->world.instances[i], &rows[i]);
        rows[i].mesh_rank = ranks[j->world.instances[i].mesh];
        j->instance_tree.varied |= (rows[i].traits & ROW_VARIED) != 0;
    }
    j->instance_tree.rows = texture_create_table(g, GL_RGBA32UI, TEXELS(*rows) * count, rows);
    free(rows);
    free(ranks);
    families_build(j, families);
    free(families);
}

const char *trees_macro(const job *j)
{
    static const char *const macros[] = {"", "TREE_NEEDS 1", "TREE_NEEDS 2", "TREE_NEEDS 3"};
    static const char *const without_flats[] = {"", "TREE_NEEDS 9", "TREE_NEEDS 10", "TREE_NEEDS 11"};
    const int32_t *roots = j->instance_tree.roots;
    int needs = (roots[FAMILY_ROUND] >= 0) + 2 * (roots[FAMILY_MESH] >= 0);
    return j->instance_tree.varied ? "TREE_NEEDS 7" : roots[FAMILY_FLAT] >= 0 ? macros[needs] : without_flats[needs];
}

void trees_bind(const job *j)
{
    static const char *const names[FAMILIES] = {"flat_root", "round_root", "mesh_root"};
    gpu *g = j->gpu;
    const instance_tree *tree = &j->instance_tree;
    geometry_bind(j, j->request->output.samples);
    uniform_texture(g, "mesh_nodes", j->mesh_trees.nodes);
    uniform_texture(g, "instance_nodes", tree->nodes);
    uniform_texture(g, "tree_rows", tree->rows);
    uniform_texture(g, "mesh_roots", j->mesh_trees.roots);
    for (tree_family family = 0; family < FAMILIES; family++)
        uniform_number(g, names[family], tree->roots[family]);
}
