/* A tree is a list of nodes in depth-first order, each with the length of its subtree. A ray that misses a node skips
 * that many, so it needs no stack. Small trees are stored eight times, each sorted near to far for one octant. */
#include "passes/trees.h"

#include <float.h>
#include <stdlib.h>

#include "passes/geometry.h"
#include "scene/box_tree.h"
#include "scene/mesh.h"

enum { OCTANTS = 8, MOST_SORTED_TRIANGLES = 1 << 18, MOST_SORTED_INSTANCES = 1 << 12 };

/* These, the nodes and the row are as in shaders/lib/trees.glsl. */
enum { TREE_CASTS_SHADOW = 1, TREE_IN_REFLECTIONS = 2, TREE_DYNAMIC = 4, TREE_SCREEN = 8, TREE_FLAG_BITS = 4 };
enum { ROW_SOLID = 1, ROW_ROUGH = 2, ROW_VARIED = 4 };

/* Its box is in cells of its mesh's grid. `link` is a leaf's triangle, or minus the length of a subtree. */
typedef struct {
    uint16_t ranges[3][2];
    int32_t link;
} mesh_node;

typedef struct {
    vec3s low;
    int32_t length;
    vec3s high;
    int32_t leaf; /* its instance and flags, or -1 */
} instance_node;

typedef struct {
    vec4s inverse[3]; /* the rows of the inverse of the linear part, each with a coordinate of the translation */
    uint32_t traits;
    float clearness;
    uint32_t root, size;
    vec3s grid_start;
    uint32_t first_triangle;
    vec4s grid_cell;
} tree_row;

typedef struct {
    vec3s start, cell;
} grid;

/* Visits a tree's nodes for one octant, and has each written at its place in the list. */
typedef struct flattener {
    const box_tree *tree;
    int octant;
    void (*write)(const struct flattener *, const box_node *node, size_t place, int32_t length);
    void *list;
    const void *context;
} flattener;

static bool second_is_nearer(const box_node *pair, int octant)
{
    vec3s apart = glms_vec3_sub(bounds_centre(pair[1].box), bounds_centre(pair[0].box));
    float ahead = 0;
    for (int i = 0; i < 3; i++)
        ahead += octant >> i & 1 ? -apart.raw[i] : apart.raw[i];
    return ahead < 0;
}

/* Returns the place after the subtree. */
static size_t flatten(const flattener *f, const box_node *node, size_t place)
{
    size_t end = place + 1;
    if (!node->count) {
        const box_node *pair = &f->tree->nodes[node->first];
        int nearer = second_is_nearer(pair, f->octant);
        end = flatten(f, &pair[!nearer], flatten(f, &pair[nearer], end));
    }
    f->write(f, node, place, (int32_t)(end - place));
    return end;
}

/* Writes `orders` lists of 2 * count - 1 nodes. */
static void flatten_boxes(gpu *g, const bounds *boxes, size_t count, int orders, flattener f)
{
    box_tree tree = {0};
    if (gpu_ok(g) && !box_tree_build(boxes, count, 1, &tree))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory for a tree of %zu boxes", count);
    f.tree = &tree;
    for (size_t place = 0; gpu_ok(g) && count > 0 && f.octant < orders; f.octant++)
        place = flatten(&f, tree.nodes, place);
    box_tree_release(&tree);
}

static size_t list_length(size_t leaves)
{
    return leaves ? 2 * leaves - 1 : 0;
}

/* It has spare cells all round, for the margins of the boxes. */
static grid grid_of(const mesh *shape)
{
    vec3s size = glms_vec3_sub(shape->box.max, shape->box.min);
    float least = fmaxf(1e-3F * glms_vec3_max(size), 1e-25F);
    vec3s cell = glms_vec3_divs(glms_vec3_maxv(size, glms_vec3_fill(least)), UINT16_MAX - 8);
    return (grid){glms_vec3_sub(shape->box.min, glms_vec3_scale(cell, 3)), cell};
}

static uint16_t grid_line(const grid *cells, int axis, float coordinate, double margin)
{
    double line = ((double)coordinate - cells->start.raw[axis]) / cells->cell.raw[axis] + margin;
    return line > 0 ? line < UINT16_MAX ? (uint16_t)line : UINT16_MAX : 0;
}

static void write_mesh_node(const flattener *f, const box_node *node, size_t place, int32_t length)
{
    mesh_node *out = (mesh_node *)f->list + place;
    for (int i = 0; i < 3; i++) {
        out->ranges[i][0] = grid_line(f->context, i, node->box.min.raw[i], -0.5);
        out->ranges[i][1] = grid_line(f->context, i, node->box.max.raw[i], 1.5);
    }
    out->link = node->count ? (int32_t)f->tree->items[node->first] : -length;
}

/* The cache owns them. */
static const mesh_node *mesh_nodes(const job *j, const mesh *shape, int orders)
{
    digest key = asset_cache_key("tree", &shape->key, &orders, sizeof orders);
    mesh_node *nodes = asset_cache_find(j->decoded, &key);
    if (nodes)
        return nodes;
    size_t count = orders * list_length(shape->triangle_count);
    grid cells = grid_of(shape);
    bounds *boxes = gpu_host_memory(j->gpu, shape->triangle_count, sizeof *boxes);
    for (size_t i = 0; boxes && i < shape->triangle_count; i++)
        boxes[i] = mesh_triangle_box(shape, i);
    nodes = gpu_host_memory(j->gpu, count, sizeof *nodes);
    flatten_boxes(j->gpu, boxes, shape->triangle_count, orders,
                  (flattener){.write = write_mesh_node, .list = nodes, .context = &cells});
    free(boxes);
    if (!gpu_ok(j->gpu))
        free(nodes);
    else if (!asset_cache_keep(j->decoded, &key, nodes, count * sizeof *nodes, free))
        glisk_error_set(&j->gpu->error, GLISK_ERROR_MEMORY, NULL, "out of memory for a mesh's tree");
    return gpu_ok(j->gpu) ? nodes : NULL;
}

static size_t mesh_root(const mesh_trees *trees, mesh_start start)
{
    return 2 * start.triangle * trees->orders;
}

void mesh_trees_build(job *j)
{
    mesh_start *starts = mesh_starts(j);
    if (!starts)
        return;
    mesh_trees *trees = &j->mesh_trees;
    mesh_start end = starts[j->world.mesh_count];
    trees->orders = end.triangle <= MOST_SORTED_TRIANGLES ? OCTANTS : 1;
    trees->nodes = texture_create_table(j->gpu, GL_RGBA32UI, mesh_root(trees, end), NULL);
    for (size_t i = 0; i < j->world.mesh_count && gpu_ok(j->gpu); i++) {
        const mesh *shape = &j->world.meshes[i];
        texture_fill_table(j->gpu, trees->nodes, mesh_root(trees, starts[i]),
                           trees->orders * list_length(shape->triangle_count), mesh_nodes(j, shape, trees->orders));
    }
    free(starts);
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

/* As opacity() in shaders/passes/raster.frag has it, but for an alpha that varies. */
static float clearness_of(const material *m, const instance *placed)
{
    float luminance = glms_vec3_dot(glms_vec3(m->base_color), (vec3s){{0.2126F, 0.7152F, 0.0722F}});
    float metallic = m->specular_glossiness ? 0 : m->metallic;
    float through = m->transmission > 0 ? fmaxf(m->transmission * (1 - metallic) * luminance * 0.92F, 0.02F) : 0;
    bool even = m->alpha_mode == ALPHA_BLEND && !(placed->flags & INSTANCE_VARIED);
    return 1 - (even ? m->base_color.w : 1) * (1 - through);
}

/* Returns its family, or FAMILIES if no ray can hit it. */
static tree_family describe_instance(const job *j, const instance *placed, tree_row *row)
{
    const mesh *shape = &j->world.meshes[placed->mesh];
    if (placed->flags & INSTANCE_CLEAR || !shape->triangle_count || !invert(placed, row->inverse))
        return FAMILIES;
    bool crowd = placed->flags & INSTANCE_DYNAMIC ? j->placed.dynamic_crowd : j->placed.static_crowd;
    bool varied = placed->flags & INSTANCE_VARIED;
    shape_kind kind = varied ? SHAPE_MESH : mesh_primitive_kind(shape);
    grid cells = grid_of(shape);
    row->traits = (kind == SHAPE_BOX || kind == SHAPE_SPHERE ? ROW_SOLID : 0) |
                  (crowd && shape->rough_count ? ROW_ROUGH : 0) | (varied ? ROW_VARIED : 0);
    row->clearness = clearness_of(&j->world.materials[placed->material], placed);
    row->root = (uint32_t)mesh_root(&j->mesh_trees, j->placed.starts[placed->mesh]);
    row->size = (uint32_t)list_length(shape->triangle_count);
    row->grid_start = cells.start;
    row->first_triangle = (uint32_t)j->placed.starts[placed->mesh].triangle;
    row->grid_cell = glms_vec4(cells.cell, 0);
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

/* An instance's box and its transform were rounded separately, so the triangles may stick out a little. */
static void write_instance_node(const flattener *f, const box_node *node, size_t place, int32_t length)
{
    const int32_t *leaves = f->context;
    vec3s farthest = glms_vec3_maxv(glms_vec3_abs(node->box.min), glms_vec3_abs(node->box.max));
    vec3s margin = glms_vec3_scale(farthest, 16 * FLT_EPSILON);
    ((instance_node *)f->list)[place] =
        (instance_node){glms_vec3_sub(node->box.min, margin), length, glms_vec3_add(node->box.max, margin),
                        node->count ? leaves[f->tree->items[node->first]] : -1};
}

static void families_build(job *j, const tree_family *families)
{
    gpu *g = j->gpu;
    instance_tree *tree = &j->instance_tree;
    size_t most = j->world.instance_count, used = 0;
    tree->orders = most <= MOST_SORTED_INSTANCES ? OCTANTS : 1;
    instance_node *nodes = gpu_host_memory(g, 2 * most * tree->orders, sizeof *nodes);
    bounds *boxes = gpu_host_memory(g, most, sizeof *boxes);
    int32_t *leaves = gpu_host_memory(g, most, sizeof *leaves);
    for (tree_family family = 0; family < FAMILIES && gpu_ok(g); family++) {
        size_t count = 0;
        for (size_t i = 0; i < most; i++) {
            if (families[i] == family) {
                boxes[count] = j->world.instances[i].box;
                leaves[count++] = leaf_of(j, i);
            }
        }
        flatten_boxes(g, boxes, count, tree->orders,
                      (flattener){.write = write_instance_node, .list = nodes + used, .context = leaves});
        tree->roots[family] = (int)used;
        tree->sizes[family] = (int)list_length(count);
        used += tree->orders * list_length(count);
    }
    tree->nodes = texture_create_table(g, GL_RGBA32UI, TEXELS(*nodes) * used, nodes);
    free(leaves);
    free(boxes);
    free(nodes);
}

void instance_tree_build(job *j)
{
    gpu *g = j->gpu;
    size_t count = j->world.instance_count;
    j->instance_tree = (instance_tree){0};
    tree_row *rows = gpu_host_memory(g, count, sizeof *rows);
    tree_family *families = gpu_host_memory(g, count, sizeof *families);
    for (size_t i = 0; i < count && gpu_ok(g); i++) {
        families[i] = describe_instance(j, &j->world.instances[i], &rows[i]);
        j->instance_tree.varied |= (rows[i].traits & ROW_VARIED) != 0;
    }
    j->instance_tree.rows = texture_create_table(g, GL_RGBA32UI, TEXELS(*rows) * count, rows);
    free(rows);
    families_build(j, families);
    free(families);
}

const char *trees_macro(const job *j)
{
    static const char *const macros[] = {"", "TREE_NEEDS 1", "TREE_NEEDS 2", "TREE_NEEDS 3"};
    const instance_tree *tree = &j->instance_tree;
    return tree->varied ? "TREE_NEEDS 7" : macros[(tree->sizes[FAMILY_ROUND] > 0) + 2 * (tree->sizes[FAMILY_MESH] > 0)];
}

void trees_bind(const job *j)
{
    static const char *const names[FAMILIES] = {"flat_tree", "round_tree", "mesh_tree"};
    gpu *g = j->gpu;
    const instance_tree *tree = &j->instance_tree;
    geometry_bind(j, j->request->output.samples);
    uniform_texture(g, "mesh_nodes", j->mesh_trees.nodes);
    uniform_texture(g, "instance_nodes", tree->nodes);
    uniform_texture(g, "tree_rows", tree->rows);
    uniform_pair(g, "tree_orders", tree->orders, j->mesh_trees.orders);
    for (tree_family family = 0; family < FAMILIES; family++)
        uniform_pair(g, names[family], tree->roots[family], tree->sizes[family]);
}
