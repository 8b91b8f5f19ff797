#include "gpu_scene/acceleration.h"

#include <float.h>
#include <stdlib.h>

#include "gpu/program.h"
#include "gpu/row.h"
#include "scene/accel/bvh4.h"
#include "scene/geometry/mesh.h"
#include "tables/geometry.h"

ROW(tlas_row, TLAS_ROW);

static void fail_memory(gpu *g)
{
    if (gpu_ok(g))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory for the BVH");
}

/* The cache owns it. */
static const bvh4 *mesh_blas(gpu *g, asset_cache *decoded, const mesh *shape)
{
    digest key = asset_cache_key("tree", &shape->key, "", 0);
    bvh4 *tree = asset_cache_find(decoded, &key);
    if (tree)
        return tree;
    bounds *boxes = gpu_host_memory(g, shape->triangle_count, sizeof *boxes);
    for (size_t i = 0; boxes && i < shape->triangle_count; i++)
        boxes[i] = mesh_triangle_box(shape, i);
    tree = boxes ? bvh4_build(boxes, NULL, shape->triangle_count) : NULL;
    free(boxes);
    if (tree && asset_cache_keep(decoded, &key, tree, sizeof *tree + tree->count * sizeof(bvh4_node), free))
        return tree;
    fail_memory(g);
    return NULL;
}

/* Puts trees end to end in a table, and notes where each starts, or -1 for an empty one. */
static texture bvhs_upload(gpu *g, const bvh4 *const *trees, size_t count, int32_t *roots)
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

blas_tables blas_upload(gpu *g, const scene *world, asset_cache *decoded)
{
    size_t count = world->mesh_count;
    uint32_t *order = mesh_order(g, world);
    const bvh4 **trees = gpu_host_memory(g, count, sizeof(const bvh4 *));
    int32_t *roots = gpu_host_memory(g, count, sizeof *roots);
    for (size_t i = 0; i < count && gpu_ok(g); i++)
        trees[i] = mesh_blas(g, decoded, &world->meshes[order[i]]);
    blas_tables blas = {.nodes = bvhs_upload(g, trees, count, roots)};
    blas.roots = texture_create_table(g, GL_R32UI, count, roots);
    free(roots);
    free(trees);
    free(order);
    return blas;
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
static bool invert(const instance *placed, tlas_row *row)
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
    vec4s *inverse[] = {&row->from_x, &row->from_y, &row->from_z};
    for (int i = 0; i < 3; i++)
        *inverse[i] = glms_vec4(dvec3_narrow(dvec3_scale(rows[i], 1 / determinant)), placed->transform.col[3].raw[i]);
    return true;
}

/* As opacity() in shaders/gpu_scene/raster.frag has it, but for an alpha that varies. */
static float transmittance_of(const material *m, const instance *placed)
{
    float luminance = glms_vec3_dot(glms_vec3(m->base_color), (vec3s){{0.2126F, 0.7152F, 0.0722F}});
    float metallic = m->specular_glossiness ? 0 : m->metallic;
    float through = m->transmission > 0 ? fmaxf(m->transmission * (1 - metallic) * luminance * 0.92F, 0.02F) : 0;
    bool even = m->alpha_mode == ALPHA_BLEND && !(placed->flags & INSTANCE_ALPHA_VARIES);
    return 1 - (even ? m->base_color.w : 1) * (1 - through);
}

/* Returns its family, or FAMILIES if no ray can hit it. */
static shape_family describe_instance(const scene *world, const mesh_start *starts, const instance *placed,
                                      tlas_row *row)
{
    const mesh *shape = &world->meshes[placed->mesh];
    if (placed->flags & INSTANCE_ALPHA_ZERO || !shape->triangle_count || !invert(placed, row))
        return FAMILIES;
    bool varied = placed->flags & INSTANCE_ALPHA_VARIES;
    shape_kind kind = varied ? SHAPE_MESH : mesh_primitive_kind(shape);
    row->traits = (kind == SHAPE_BOX || kind == SHAPE_SPHERE ? TLAS_SOLID : 0) |
                  (placed->flags & INSTANCE_LOW_LOD ? TLAS_LOW_LOD : 0) | (varied ? TLAS_ALPHA_VARIES : 0);
    row->transmittance = transmittance_of(&world->materials[placed->material], placed);
    row->first_triangle = (int)starts[placed->mesh].triangle;
    if (kind == SHAPE_PLANE || kind == SHAPE_BOX)
        return FAMILY_FLAT;
    return kind == SHAPE_SPHERE || kind == SHAPE_CYLINDER ? FAMILY_ROUND : FAMILY_MESH;
}

static int32_t leaf_of(const scene *world, size_t index)
{
    const instance *placed = &world->instances[index];
    return (int32_t)((uint32_t)index << RAY_MASK_BITS | (placed->flags & INSTANCE_CASTS_SHADOW ? RAY_CASTS_SHADOW : 0) |
                     (placed->flags & INSTANCE_IN_REFLECTIONS ? RAY_IN_REFLECTIONS : 0) |
                     (placed->flags & INSTANCE_DYNAMIC ? RAY_DYNAMIC : 0) |
                     (placed->object_id > world->object_count - world->screen_count ? RAY_SCREEN : 0));
}

static void families_build(gpu *g, const scene *world, const shape_family *families, tlas_tables *tlas)
{
    bvh4 *trees[FAMILIES] = {0};
    bounds *boxes = gpu_host_memory(g, world->instance_count, sizeof *boxes);
    int32_t *leaves = gpu_host_memory(g, world->instance_count, sizeof *leaves);
    for (shape_family family = 0; family < FAMILIES && gpu_ok(g); family++) {
        size_t count = 0;
        for (size_t i = 0; i < world->instance_count; i++) {
            if (families[i] == family) {
                boxes[count] = world->instances[i].box;
                leaves[count++] = leaf_of(world, i);
            }
        }
        trees[family] = bvh4_build(boxes, leaves, count);
        if (!trees[family])
            fail_memory(g);
    }
    tlas->nodes = bvhs_upload(g, (const bvh4 *const *)trees, FAMILIES, tlas->roots);
    for (shape_family family = 0; family < FAMILIES; family++)
        free(trees[family]);
    free(leaves);
    free(boxes);
}

/* Each mesh's place in the tables. The caller frees them. */
static uint32_t *mesh_ranks(gpu *g, const scene *world)
{
    uint32_t *order = mesh_order(g, world), *ranks = gpu_host_memory(g, world->mesh_count, sizeof *ranks);
    for (uint32_t i = 0; ranks && i < world->mesh_count; i++)
        ranks[order[i]] = i;
    free(order);
    return ranks;
}

tlas_tables tlas_upload(gpu *g, const scene *world, const instance_tables *instances)
{
    size_t count = world->instance_count;
    tlas_tables tlas = {0};
    uint32_t *ranks = mesh_ranks(g, world);
    tlas_row *rows = gpu_host_memory(g, count, sizeof *rows);
    shape_family *families = gpu_host_memory(g, count, sizeof *families);
    for (size_t i = 0; i < count && gpu_ok(g); i++) {
        families[i] = describe_instance(world, instances->starts, &world->instances[i], &rows[i]);
        rows[i].mesh = (int)ranks[world->instances[i].mesh];
        tlas.alpha_varies |= (rows[i].traits & TLAS_ALPHA_VARIES) != 0;
    }
    tlas.rows = texture_create_table(g, GL_RGBA32UI, TEXELS(*rows) * count, rows);
    free(rows);
    free(ranks);
    families_build(g, world, families, &tlas);
    free(families);
    return tlas;
}

const char *bvh_macro(const tlas_tables *tlas)
{
    static const char *const macros[] = {"", "BVH_NEEDS 1", "BVH_NEEDS 2", "BVH_NEEDS 3"};
    static const char *const without_flats[] = {"", "BVH_NEEDS 9", "BVH_NEEDS 10", "BVH_NEEDS 11"};
    const int32_t *roots = tlas->roots;
    int needs = (roots[FAMILY_ROUND] >= 0) + 2 * (roots[FAMILY_MESH] >= 0);
    return tlas->alpha_varies ? "BVH_NEEDS 7" : roots[FAMILY_FLAT] >= 0 ? macros[needs] : without_flats[needs];
}

void bvh_bind(gpu *g, const blas_tables *blas, const tlas_tables *tlas)
{
    static const char *const names[FAMILIES] = {"flat_root", "round_root", "mesh_root"};
    uniform_texture(g, "blas_nodes", blas->nodes);
    uniform_texture(g, "tlas_nodes", tlas->nodes);
    uniform_texture(g, "tlas_rows", tlas->rows);
    uniform_texture(g, "blas_roots", blas->roots);
    for (shape_family family = 0; family < FAMILIES; family++)
        uniform_number(g, names[family], tlas->roots[family]);
}
