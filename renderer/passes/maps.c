#include "passes/maps.h"

#include <stdlib.h>

#include "assets/mipmaps.h"

enum { NARROW_BITS = 12, WIDE_BITS = 14, MOST_ROWS = 1 << 14 };

typedef struct {
    uint32_t first, width, height;
    float gain;
} level_row;

typedef struct {
    uint32_t first_row, last_level, width, height;
} image_row;

size_t map_entry(const material *m, map_slot slot)
{
    return 2 * (size_t)m->maps[slot].image + (slot <= MAP_SPECULAR_COLOR);
}

/* A flag for each entry; the caller frees them. */
static bool *entries_used(const job *j)
{
    const scene *world = &j->world;
    bool *used = gpu_host_memory(j->gpu, 2 * world->image_count, sizeof *used);
    for (size_t i = 0; used && world->image_count > 0 && i < world->instance_count; i++) {
        const material *m = &world->materials[world->instances[i].material];
        for (map_slot slot = 0; slot < MAP_SLOTS; slot++)
            if (m->maps[slot].used)
                used[map_entry(m, slot)] = true;
    }
    return used;
}

void maps_hash(const job *j, hasher *hash)
{
    bool *used = entries_used(j);
    for (size_t i = 0; used && i < j->world.image_count; i++) {
        hasher_add(hash, &j->world.images[i].key, sizeof(digest));
        hasher_add(hash, &used[2 * i], 2 * sizeof *used);
    }
    free(used);
}

/* Each image starts on a row of its own. */
static size_t rows_needed(const job *j, const bool *used, int longest_side, int row_bits)
{
    size_t rows = 0;
    for (size_t entry = 0; entry < 2 * j->world.image_count; entry++)
        if (used[entry])
            rows += ((mipmaps_texel_count(j->world.images[entry / 2].pixels, longest_side) - 1) >> row_bits) + 1;
    return rows;
}

/* Returns the next free row of the texture. */
static int upload_entry(job *j, size_t entry, int row, size_t *next_level_row)
{
    gpu *g = j->gpu;
    const map_images *maps = &j->maps;
    const bitmap *image = j->world.images[entry / 2].pixels;
    int rows = (int)((mipmaps_texel_count(image, maps->longest_side) - 1) >> maps->row_bits) + 1;
    uint8_t *texels = gpu_host_memory(g, (size_t)rows << maps->row_bits, 4);
    mipmaps chain;
    if (texels && mipmaps_build(image, entry % 2, maps->longest_side, texels, &chain, &g->error)) {
        glTextureSubImage2D(maps->texels.id, 0, 0, row, 1 << maps->row_bits, rows, GL_RED_INTEGER, GL_UNSIGNED_INT,
                            texels);
        image_row head = {(uint32_t)*next_level_row, (uint32_t)chain.count - 1, (uint32_t)chain.levels[0].width,
                          (uint32_t)chain.levels[0].height};
        texture_fill_table(g, maps->table, entry, 1, &head);
        for (int i = 0; i < chain.count; i++) {
            const mip_level *level = &chain.levels[i];
            level_row described = {(uint32_t)(((size_t)row << maps->row_bits) + level->first), (uint32_t)level->width,
                                   (uint32_t)level->height, chain.gain};
            texture_fill_table(g, maps->table, (*next_level_row)++, 1, &described);
        }
    }
    free(texels);
    gpu_wait(g);
    return row + rows;
}

void maps_upload(job *j)
{
    bool *used = entries_used(j);
    if (!used)
        return;
    map_images *maps = &j->maps;
    size_t entries = 2 * j->world.image_count;
    *maps = (map_images){.longest_side = INT32_MAX, .row_bits = NARROW_BITS};
    if (rows_needed(j, used, maps->longest_side, NARROW_BITS) > MOST_ROWS)
        maps->row_bits = WIDE_BITS;
    for (int side = 8192; side > 0 && rows_needed(j, used, maps->longest_side, maps->row_bits) > MOST_ROWS; side /= 2)
        maps->longest_side = side;
    size_t rows = rows_needed(j, used, maps->longest_side, maps->row_bits), next_level_row = entries;
    maps->texels = texture_create(j->gpu, GL_R32UI, 1 << maps->row_bits, rows ? (int)rows : 1);
    maps->table = texture_create_table(j->gpu, GL_RGBA32UI, entries * (1 + MOST_MIP_LEVELS), NULL);
    int row = 0;
    for (size_t entry = 0; entry < entries && gpu_ok(j->gpu); entry++)
        if (used[entry])
            row = upload_entry(j, entry, row, &next_level_row);
    free(used);
}

void maps_bind(const job *j, int samples)
{
    uniform_texture(j->gpu, "image_table", j->maps.table);
    uniform_texture(j->gpu, "image_texels", j->maps.texels);
    uniform_number(j->gpu, "image_row_bits", j->maps.row_bits);
    uniform_pair(j->gpu, "map_sharpness", fmax(1 / sqrt(samples), 0.5), fmin(fmax(1.5 / samples, 0.2), 1));
}
