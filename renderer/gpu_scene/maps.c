#include "gpu_scene/maps.h"

#include <stdlib.h>

#include "assets/image/mipmaps.h"
#include "gpu/program.h"
#include "gpu/row.h"
#include "tables/images.h"

/* A wide page is the largest texture that OpenGL 4.5 promises: 1 GiB. */
enum { NARROW_BITS = 12, WIDE_BITS = 14, PAGE_ROWS = 1 << PAGE_ROW_BITS };

ROW(image_row, IMAGE_ROW);
ROW(level_row, LEVEL_ROW);

#define IS_SRGB(slot, srgb) [slot] = (srgb),

size_t map_entry(const material *m, map_slot slot)
{
    static const bool srgb[MAP_SLOTS] = {MATERIAL_MAPS(IS_SRGB)};
    return 2 * (size_t)m->maps[slot].image + srgb[slot];
}

/* A flag for each entry; the caller frees them. */
static bool *entries_used(gpu *g, const scene *world)
{
    bool *used = gpu_host_memory(g, 2 * world->image_count, sizeof *used);
    for (size_t i = 0; used && world->image_count > 0 && i < world->instance_count; i++) {
        const material *m = &world->materials[world->instances[i].material];
        for (map_slot slot = 0; slot < MAP_SLOTS; slot++)
            if (m->maps[slot].used)
                used[map_entry(m, slot)] = true;
    }
    return used;
}

void maps_hash(gpu *g, const scene *world, hasher *hash)
{
    bool *used = entries_used(g, world);
    for (size_t i = 0; used && i < world->image_count; i++) {
        hasher_add(hash, &world->images[i].key, sizeof(digest));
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

static size_t rows_needed(const scene *world, const bool *used, int row_bits)
{
    size_t rows = 0;
    for (size_t entry = 0; entry < 2 * world->image_count; entry++)
        if (used[entry])
            rows += rows_of(world->images[entry / 2].pixels, row_bits);
    return rows;
}

static void check_room(gpu *g, const scene *world, const glisk_limits *limits, size_t rows, int row_bits)
{
    unsigned long long bytes = 4ULL * rows << row_bits, with_images = bytes + maps_decoded_bytes(world);
    if (rows > (size_t)MAP_PAGES * PAGE_ROWS)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/materials",
                        "the maps take %llu MiB with their mipmaps, and a scene may have %d GiB of them", bytes >> 20,
                        MAP_PAGES);
    else if (g->device.software && with_images > limits->memory_bytes)
        glisk_error_set(&g->error, GLISK_ERROR_TOO_LARGE, "/scene/materials",
                        "the maps need %llu MiB, and the limit memory_bytes leaves this renderer %llu",
                        with_images >> 20, (unsigned long long)limits->memory_bytes >> 20);
}

static void pages_create(gpu *g, map_images *maps, size_t rows)
{
    for (size_t first = 0; first < rows && gpu_ok(g); first += PAGE_ROWS)
        maps->pages[maps->page_count++] = texture_create(g, GL_R32UI, 1 << maps->row_bits,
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
static int upload_entry(gpu *g, const scene *world, map_images *maps, size_t entry, int row, size_t *next_level_row)
{
    const bitmap *image = world->images[entry / 2].pixels;
    int rows = (int)rows_of(image, maps->row_bits);
    uint8_t *texels = gpu_host_memory(g, (size_t)rows << maps->row_bits, 4);
    mipmaps chain;
    float cutoff = world->images[entry / 2].alpha_cutoff;
    int own_rows = (int)(mipmaps_texels_as_stored(image, cutoff) >> maps->row_bits);
    size_t skipped = (size_t)own_rows << maps->row_bits;
    if (texels && mipmaps_build(image, entry % 2, cutoff, skipped, texels, &chain, &g->error)) {
        pages_fill(maps, row, row + own_rows, image->rgba);
        pages_fill(maps, row + own_rows, row + rows, texels + 4 * skipped);
        maps->shared_exponents |= chain.shared_exponent;
        int last_level = (chain.count - 1) | (chain.shared_exponent ? SHARED_EXPONENT : 0);
        image_row head = {(int)*next_level_row, last_level, chain.levels[0].width, chain.levels[0].height};
        texture_fill_table(g, maps->table, entry, 1, &head);
        for (int i = 0; i < chain.count; i++) {
            const mip_level *level = &chain.levels[i];
            level_row described = {(int)(((size_t)row << maps->row_bits) + level->first), level->width, level->height,
                                   chain.gain};
            texture_fill_table(g, maps->table, (*next_level_row)++, 1, &described);
        }
    }
    free(texels);
    gpu_wait(g);
    return row + rows;
}

map_images maps_upload(gpu *g, const scene *world, const glisk_limits *limits)
{
    bool *used = entries_used(g, world);
    if (!used)
        return (map_images){0};
    map_images maps = {.row_bits = rows_needed(world, used, NARROW_BITS) > PAGE_ROWS ? WIDE_BITS : NARROW_BITS};
    size_t entries = 2 * world->image_count, rows = rows_needed(world, used, maps.row_bits), next_level_row = entries;
    check_room(g, world, limits, rows, maps.row_bits);
    pages_create(g, &maps, rows ? rows : 1);
    maps.table = texture_create_table(g, GL_RGBA32UI, entries * (1 + MOST_MIP_LEVELS), NULL);
    int row = 0;
    for (size_t entry = 0; entry < entries && gpu_ok(g); entry++)
        if (used[entry])
            row = upload_entry(g, world, &maps, entry, row, &next_level_row);
    free(used);
    return maps;
}

const char *maps_macro(const map_images *maps)
{
    return maps->page_count > 1 || maps->shared_exponents ? "" : "PLAIN_MAPS";
}

void maps_bind(gpu *g, const map_images *maps, int samples)
{
    static const char *const names[MAP_PAGES] = {"image_page_0", "image_page_1", "image_page_2", "image_page_3"};
    for (int i = 0; i < MAP_PAGES; i++)
        uniform_texture(g, names[i], maps->pages[i < maps->page_count ? i : 0]);
    uniform_texture(g, "image_table", maps->table);
    uniform_number(g, "image_row_bits", maps->row_bits);
    uniform_pair(g, "map_sharpness", fmax(pow(samples, -0.5), 0.25), fmin(fmax(1.5 / samples, 0.1), 1));
}
