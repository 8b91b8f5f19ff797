#include "gpu_scene/maps.h"

#include <stdlib.h>

#include "assets/image/mipmaps.h"

/* A wide page is the largest texture that OpenGL 4.5 promises: 1 GiB. */
enum { NARROW_BITS = 12, WIDE_BITS = 14, PAGE_ROWS = 1 << 14 };

/* A flag beside an image's last level. */
enum { SHARED_EXPONENT = 1 << 8 };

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

size_t maps_decoded_bytes(const scene *world)
{
    static const size_t texel_bytes[] = {[SAMPLE_U8] = 4, [SAMPLE_U16] = 8, [SAMPLE_FLOAT] = 16};
    size_t bytes = 0;
    for (size_t i = 0; i < world->image_count; i++) {
        const bitmap *image = world->images[i].pixels;
        bytes += texel_bytes[image->type] * image->width * image->height;
    }
    return bytes;
}

/* Each image starts on a row of its own. */
static size_t rows_of(const bitmap *image, int row_bits)
{
    return ((mipmaps_texel_count(image) - 1) >> row_bits) + 1;
}

static size_t rows_needed(const job *j, const bool *used, int row_bits)
{
    size_t rows = 0;
    for (size_t entry = 0; entry < 2 * j->world.image_count; entry++)
        if (used[entry])
            rows += rows_of(j->world.images[entry / 2].pixels, row_bits);
    return rows;
}

static void check_room(const job *j, size_t rows)
{
    gpu *g = j->gpu;
    unsigned long long bytes = 4ULL * rows << j->maps.row_bits, with_images = bytes + maps_decoded_bytes(&j->world);
    if (rows > (size_t)MAP_PAGES * PAGE_ROWS)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/materials",
                        "the maps take %llu MiB with their mipmaps, and a scene may have %d GiB of them", bytes >> 20,
                        MAP_PAGES);
    else if (g->device.software && with_images > j->limits->memory_bytes)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/materials",
                        "the maps need %llu MiB, and the limit memory_bytes leaves this renderer %llu",
                        with_images >> 20, (unsigned long long)j->limits->memory_bytes >> 20);
}

static void pages_create(job *j, size_t rows)
{
    map_images *maps = &j->maps;
    for (size_t first = 0; first < rows && gpu_ok(j->gpu); first += PAGE_ROWS)
        maps->pages[maps->page_count++] = texture_create(j->gpu, GL_R32UI, 1 << maps->row_bits,
                                                         rows - first < PAGE_ROWS ? (int)(rows - first) : PAGE_ROWS);
}

/* Rows are counted through all pages. */
static void pages_fill(const map_images *maps, int first, int end, const uint8_t *texels)
{
    for (int row = first, count; row < end; row += count) {
        int room = PAGE_ROWS - row % PAGE_ROWS;
        count = end - row < room ? end - row : room;
        glTextureSubImage2D(maps->pages[row / PAGE_ROWS].id, 0, 0, row % PAGE_ROWS, 1 << maps->row_bits, count,
                            GL_RED_INTEGER, GL_UNSIGNED_INT, texels + (4 * (size_t)(row - first) << maps->row_bits));
    }
}

/* Returns the next free row. */
static int upload_entry(job *j, size_t entry, int row, size_t *next_level_row)
{
    gpu *g = j->gpu;
    map_images *maps = &j->maps;
    const bitmap *image = j->world.images[entry / 2].pixels;
    int rows = (int)rows_of(image, maps->row_bits);
    uint8_t *texels = gpu_host_memory(g, (size_t)rows << maps->row_bits, 4);
    mipmaps chain;
    if (texels && mipmaps_build(image, entry % 2, texels, &chain, &g->error)) {
        pages_fill(maps, row, row + rows, texels);
        maps->shared_exponents |= chain.shared_exponent;
        uint32_t last_level = ((uint32_t)chain.count - 1) | (chain.shared_exponent ? SHARED_EXPONENT : 0);
        image_row head = {(uint32_t)*next_level_row, last_level, (uint32_t)chain.levels[0].width,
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
    *maps = (map_images){.row_bits = rows_needed(j, used, NARROW_BITS) > PAGE_ROWS ? WIDE_BITS : NARROW_BITS};
    size_t rows = rows_needed(j, used, maps->row_bits), next_level_row = entries;
    check_room(j, rows);
    pages_create(j, rows ? rows : 1);
    maps->table = texture_create_table(j->gpu, GL_RGBA32UI, entries * (1 + MOST_MIP_LEVELS), NULL);
    int row = 0;
    for (size_t entry = 0; entry < entries && gpu_ok(j->gpu); entry++)
        if (used[entry])
            row = upload_entry(j, entry, row, &next_level_row);
    free(used);
}

const char *maps_macro(const job *j)
{
    return j->maps.page_count > 1 || j->maps.shared_exponents ? "" : "PLAIN_MAPS";
}

void maps_bind(const job *j, int samples)
{
    static const char *const names[MAP_PAGES] = {"image_page_0", "image_page_1", "image_page_2", "image_page_3"};
    for (int i = 0; i < MAP_PAGES; i++)
        uniform_texture(j->gpu, names[i], j->maps.pages[i < j->maps.page_count ? i : 0]);
    uniform_texture(j->gpu, "image_table", j->maps.table);
    uniform_number(j->gpu, "image_row_bits", j->maps.row_bits);
    uniform_pair(j->gpu, "map_sharpness", fmax(1 / sqrt(samples), 0.5), fmin(fmax(1.5 / samples, 0.2), 1));
}
