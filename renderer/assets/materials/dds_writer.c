/* The blocks of a level are independent, so threads take runs of them from one counter, and the bytes do not depend
 * on who took which. Only the caller's thread asks whether to go on. */
#include "assets/materials/dds_writer.h"

#include <stb_dxt.h>
#include <stdlib.h>
#include <string.h>

#include "assets/image/dds.h"
#include "assets/materials/job.h"
#include "base/little_endian.h"
#include "base/parallel.h"

enum { RUN_BLOCKS = 256 };

/* The older header is used wherever it can name the format, since more readers know it. */
static const struct {
    const char *four_cc; /* NULL for plain texels */
    uint32_t dxgi;       /* for "DX10" */
    int unit_bytes;      /* of a block, or else of a texel */
    int channels;
} formats[] = {
    [MAP_FILE_BC7_SRGB] = {"DX10", 99, 16, 4}, [MAP_FILE_BC7] = {"DX10", 98, 16, 4},
    [MAP_FILE_BC5] = {"ATI2", 0, 16, 2},       [MAP_FILE_BC4] = {"ATI1", 0, 8, 1},
    [MAP_FILE_L8] = {NULL, 0, 1, 1},           [MAP_FILE_L16] = {NULL, 0, 2, 1},
};

typedef struct {
    const texel_grid *grid;
    map_file_format format;
    uint8_t *out;
    size_t blocks;
    const glisk_progress *progress;
    glisk_error *error;
} level_work;

static uint8_t to_byte(uint16_t sample)
{
    return (uint8_t)((sample + 128) / 257);
}

static size_t level_bytes(int width, int height, map_file_format format)
{
    size_t side = formats[format].four_cc ? 4 : 1;
    return (width + side - 1) / side * ((height + side - 1) / side) * formats[format].unit_bytes;
}

static void encode_block(const level_work *work, size_t index)
{
    const texel_grid *grid = work->grid;
    size_t width = grid->width, height = grid->height, across = (width + 3) / 4;
    int channels = formats[work->format].channels;
    uint8_t texels[64];
    for (size_t i = 0; i < 16; i++) {
        /* A block that overhangs the edge repeats the last texels, which keeps its range tight. */
        size_t x = index % across * 4 + i % 4, y = index / across * 4 + i / 4;
        size_t place = (y < height ? y : height - 1) * width + (x < width ? x : width - 1);
        for (int c = 0; c < channels; c++)
            texels[i * channels + c] = c < grid->channels ? to_byte(grid->samples[place * grid->channels + c]) : 255;
    }
    uint8_t *block = work->out + index * formats[work->format].unit_bytes;
    if (work->format == MAP_FILE_BC4)
        stb_compress_bc4_block(block, texels);
    else if (work->format == MAP_FILE_BC5)
        stb_compress_bc5_block(block, texels);
    else
        bc7_encode_block(texels, block);
}

static bool encode_run(void *context, size_t run, bool on_calling_thread)
{
    const level_work *work = context;
    for (size_t i = run * RUN_BLOCKS; i < (run + 1) * RUN_BLOCKS && i < work->blocks; i++)
        encode_block(work, i);
    return !on_calling_thread || material_keep_going(work->progress, work->error);
}

static bool write_level(const texel_grid *grid, map_file_format format, const glisk_progress *progress, uint8_t *out,
                        glisk_error *error)
{
    if (formats[format].four_cc) {
        size_t blocks = level_bytes(grid->width, grid->height, format) / formats[format].unit_bytes;
        level_work work = {grid, format, out, blocks, progress, error};
        return parallel_for((blocks + RUN_BLOCKS - 1) / RUN_BLOCKS, blocks / RUN_BLOCKS, encode_run, &work);
    }
    for (size_t i = 0; i < grid_texels(grid); i++) {
        uint16_t sample = grid->samples[i * grid->channels];
        if (format == MAP_FILE_L16)
            *out++ = (uint8_t)sample;
        *out++ = format == MAP_FILE_L16 ? sample >> 8 : to_byte(sample);
    }
    return material_keep_going(progress, error);
}

static dds_header header_of(const texel_grid *grid, map_file_format format, uint32_t levels)
{
    enum { HAS_CAPS_SIZE_FORMAT_MIPS = 0x21007, HAS_PITCH = 0x8, HAS_LINEAR_SIZE = 0x80000 };
    enum { TEXTURE_WITH_MIPS = 0x401008, TEXTURE_2D = 3 };
    const char *four_cc = formats[format].four_cc;
    uint32_t bits = four_cc ? 0 : 8 * formats[format].unit_bytes;
    return (dds_header){
        .magic = {'D', 'D', 'S', ' '},
        .size = 124,
        .flags = HAS_CAPS_SIZE_FORMAT_MIPS | (four_cc ? HAS_LINEAR_SIZE : HAS_PITCH),
        .height = grid->height,
        .width = grid->width,
        .pitch_or_linear_size = level_bytes(grid->width, four_cc ? grid->height : 1, format),
        .mip_count = levels,
        .format_size = 32,
        .format_flags = four_cc ? DDPF_FOURCC : DDPF_LUMINANCE,
        .four_cc = four_cc ? little_endian((const uint8_t *)four_cc, 4) : 0,
        .bit_count = bits,
        .masks = {(1U << bits) - 1},
        .caps = TEXTURE_WITH_MIPS,
        .dxgi_format = formats[format].dxgi,
        .dimension = TEXTURE_2D,
        .array_size = 1,
    };
}

/* Writes `grid` and every level below it. */
static bool write_levels(const texel_grid *grid, map_file_format format, const glisk_progress *progress, uint8_t *out,
                         glisk_error *error)
{
    if (!write_level(grid, format, progress, out, error))
        return false;
    if (grid_texels(grid) == 1)
        return true;
    texel_grid half;
    if (!grid_downsample(grid, &half))
        return material_fail_memory(error);
    bool written = write_levels(&half, format, progress, out + level_bytes(grid->width, grid->height, format), error);
    grid_free(&half);
    return written;
}

bool dds_write(const texel_grid *grid, map_file_format format, const glisk_progress *progress, uint8_t **file,
               size_t *size, glisk_error *error)
{
    size_t header_bytes = formats[format].dxgi ? sizeof(dds_header) : DDS_HEADER_BYTES, total = header_bytes;
    int levels = 0;
    for (int width = grid->width, height = grid->height; width || height; width /= 2, height /= 2, levels++)
        total += level_bytes(width ? width : 1, height ? height : 1, format);
    uint8_t *bytes = calloc(total, 1);
    if (!bytes)
        return material_fail_memory(error);
    dds_header header = header_of(grid, format, levels);
    memcpy(bytes, &header, header_bytes);
    if (!write_levels(grid, format, progress, bytes + header_bytes, error)) {
        free(bytes);
        return false;
    }
    *file = bytes;
    *size = total;
    return true;
}
