#include "gpu_scene/acceleration.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/program.h"
#include "gpu_scene/bvh_layout.h"

static void fail_memory(gpu *g)
{
    if (gpu_ok(g))
        glisk_error_set(&g->error, GLISK_ERROR_MEMORY, NULL, "out of memory for the BVH");
}

static digest parts_key(const bvh_part *parts, size_t count)
{
    hasher hash = hasher_begin();
    hasher_add_text(&hash, "blas");
    for (size_t i = 0; i < count; i++) {
        hasher_add(&hash, &parts[i].shape->key, sizeof(digest));
        hasher_add(&hash, &parts[i].transform, sizeof parts[i].transform);
        hasher_add(&hash, &parts[i].label, sizeof parts[i].label);
        hasher_add(&hash, &parts[i].transmittance, sizeof parts[i].transmittance);
        hasher_add(&hash, &parts[i].opaque, sizeof parts[i].opaque);
    }
    return hasher_end(&hash);
}

void blas_hash(gpu *g, const scene *world, hasher *hash)
{
    bvh_layout l = bvh_layout_of(g, world);
    for (size_t i = 0; i < l.blas_count && gpu_ok(g); i++) {
        size_t count = 0;
        bvh_part *parts = l.needed[i] ? blas_parts(g, &l, i, &count) : NULL;
        digest key = parts_key(parts, count);
        hasher_add(hash, &key, sizeof key);
        free(parts);
    }
    bvh_layout_release(&l);
}

/* The cache owns it. */
static const bvh4 *blas_of(gpu *g, const bvh_layout *l, size_t blas, asset_cache *decoded)
{
    size_t count;
    bvh_part *parts = blas_parts(g, l, blas, &count);
    digest key = parts_key(parts, count);
    bvh4 *tree = asset_cache_find(decoded, &key);
    if (!tree) {
        tree = bvh_triangles_build(parts, count);
        if (!tree || !asset_cache_keep(decoded, &key, tree, sizeof *tree + tree->count * sizeof(bvh4_row), free)) {
            fail_memory(g);
            tree = NULL;
        }
    }
    free(parts);
    return tree;
}

/* Puts trees end to end in a table, and notes where each starts, or -1 for NULL. */
static texture bvhs_upload(gpu *g, const bvh4 *const *trees, size_t count, int32_t *roots)
{
    size_t used = 0;
    for (size_t i = 0; i < count && gpu_ok(g); i++) {
        roots[i] = trees[i] ? (int32_t)used : -1;
        used += trees[i] ? trees[i]->count : 0;
    }
    texture table = texture_create_table(g, GL_RGBA32UI, TEXELS(bvh4_row) * used, NULL);
    for (size_t i = 0; i < count && gpu_ok(g); i++)
        if (trees[i])
            texture_fill_table(g, table, TEXELS(bvh4_row) * roots[i], TEXELS(bvh4_row) * trees[i]->count,
                               trees[i]->rows);
    return table;
}

blas_tables blas_upload(gpu *g, const scene *world, asset_cache *decoded)
{
    bvh_layout l = bvh_layout_of(g, world);
    const bvh4 **trees = gpu_host_memory(g, l.blas_count, sizeof(const bvh4 *));
    int32_t *roots = gpu_host_memory(g, l.blas_count, sizeof *roots);
    for (size_t i = 0; i < l.blas_count && gpu_ok(g); i++)
        trees[i] = i == 0 || l.needed[i] ? blas_of(g, &l, i, decoded) : NULL;
    blas_tables blas = {.rows = bvhs_upload(g, trees, l.blas_count, roots)};
    blas.roots = texture_create_table(g, GL_R32UI, l.blas_count, roots);
    free(roots);
    free(trees);
    bvh_layout_release(&l);
    return blas;
}

typedef struct {
    const bvh_layout *all;
    const uint32_t *instances;
} family_members;

static bounds member_box(const void *context, size_t index)
{
    const family_members *members = context;
    return members->all->world->instances[members->instances[index]].box;
}

static void fill_leaf(const void *context, size_t index, bvh4_row *leaf)
{
    const family_members *members = context;
    memcpy(leaf, &members->all->placements[members->instances[index]].row, sizeof *leaf);
}

/* NULL for a family with no members. */
static bvh4 *family_build(gpu *g, const bvh_layout *l, shape_family family)
{
    uint32_t *instances = gpu_host_memory(g, l->world->instance_count, sizeof *instances);
    size_t count = 0;
    for (uint32_t i = 0; instances && i < l->world->instance_count; i++)
        if (l->placements[i].family == family)
            instances[count++] = i;
    bvh4 *tree =
        count ? bvh4_build((bvh4_source){&(family_members){l, instances}, count, member_box, fill_leaf}) : NULL;
    if (count && !tree)
        fail_memory(g);
    free(instances);
    return tree;
}

void tlas_hash(const scene *world, hasher *hash)
{
    size_t counts[] = {world->instance_count, world->mesh_count, world->object_count - world->screen_count};
    hasher_add(hash, counts, sizeof counts);
    for (const instance *placed = world->instances; placed < world->instances + world->instance_count; placed++)
        hasher_add(hash, placed, offsetof(instance, mirror));
    for (size_t i = 0; i < world->mesh_count; i++)
        hasher_add(hash, &world->meshes[i].key, sizeof(digest));
    for (const material *m = world->materials; m < world->materials + world->material_count; m++) {
        float numbers[] = {m->specular_glossiness ? 0 : m->metallic, m->transmission, (float)m->alpha_mode};
        hasher_add(hash, numbers, sizeof numbers);
        hasher_add(hash, &m->base_color, sizeof m->base_color);
    }
}

tlas_tables tlas_upload(gpu *g, const scene *world)
{
    bvh_layout l = bvh_layout_of(g, world);
    tlas_tables tlas = {.any_merged = l.merged_count > 0};
    for (size_t i = 0; i < world->instance_count && gpu_ok(g); i++)
        tlas.alpha_varies |= (l.placements[i].row.label & LABEL_ALPHA_VARIES) != 0;
    bvh4 *trees[FAMILIES];
    for (shape_family family = 0; family < FAMILIES; family++)
        trees[family] = family_build(g, &l, family);
    tlas.rows = bvhs_upload(g, (const bvh4 *const *)trees, FAMILIES, tlas.roots);
    for (shape_family family = 0; family < FAMILIES; family++)
        free(trees[family]);
    bvh_layout_release(&l);
    return tlas;
}

const char *bvh_macro(const tlas_tables *tlas)
{
#define FOUR(a, b, c, d) "BVH_NEEDS " #a, "BVH_NEEDS " #b, "BVH_NEEDS " #c, "BVH_NEEDS " #d
    static const char *const macros[] = {FOUR(0, 1, 2, 3),     FOUR(4, 5, 6, 7),     FOUR(8, 9, 10, 11),
                                         FOUR(12, 13, 14, 15), FOUR(16, 17, 18, 19), FOUR(20, 21, 22, 23),
                                         FOUR(24, 25, 26, 27), FOUR(28, 29, 30, 31)};
#undef FOUR
    const int32_t *roots = tlas->roots;
    bool instanced = roots[FAMILY_MESH] >= 0;
    int needs = (roots[FAMILY_ROUND] >= 0) + 2 * (instanced || tlas->any_merged) + 4 * tlas->alpha_varies;
    return needs ? macros[needs + 8 * (roots[FAMILY_FLAT] < 0) + 16 * (tlas->any_merged && !instanced)] : "";
}

void bvh_bind(gpu *g, const blas_tables *blas, const tlas_tables *tlas)
{
    static const char *const names[FAMILIES] = {"flat_root", "round_root", "mesh_root"};
    uniform_texture(g, "blas_rows", blas->rows);
    uniform_texture(g, "blas_roots", blas->roots);
    uniform_texture(g, "tlas_rows", tlas->rows);
    for (shape_family family = 0; family < FAMILIES; family++)
        uniform_number(g, names[family], tlas->roots[family]);
}
