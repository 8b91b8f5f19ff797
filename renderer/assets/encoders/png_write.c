/* libpng writes the chunks, but not the pixels: a vectorised Paeth filter and ISA-L's deflate are many times faster
 * than its own, for a file of about the same size. Threads take stripes of rows from one counter. The stripes depend on
 * the picture's size alone, so the bytes do not depend on who took which. */
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "assets/encoders/encoders.h"
#include "base/parallel.h"

/* The filter works in blocks of a fixed size, which compilers vectorise at -O2. Rows have a block of slack at each end,
 * and the zeros in the first are what PNG defines to lie left of a row. A stripe fits a core's cache. */
enum { BLOCK = 32, STRIPE_BYTES = 128 << 10, STRIPES_WORTH_A_THREAD = 2 };

typedef struct {
    uint8_t *bytes;
    size_t size, filtered_size;
    uint32_t checksum; /* of the filtered rows */
} stripe;

typedef struct {
    const glisk_image *image;
    size_t pixel_bytes, row_bytes, stripe_rows, count;
    stripe *stripes;
} png_work;

static void pack_row(const glisk_image *image, size_t y, uint8_t *restrict row)
{
    size_t width = image->width, channels = image->channels;
    /* All four samples are copied; with three channels the next pixel overwrites the fourth. */
    if (image->format == GLISK_FORMAT_PNG) {
        const uint8_t *in = (const uint8_t *)image->pixels + y * width * 4;
        for (size_t x = 0; x < width; x++)
            memcpy(row + x * channels, in + x * 4, 4);
        return;
    }
    const uint16_t *in = (const uint16_t *)image->pixels + y * width * 4;
    for (size_t x = 0; x < width; x++) {
        for (size_t c = 0; c < 4; c++) {
            row[(x * channels + c) * 2] = (uint8_t)(in[x * 4 + c] >> 8);
            row[(x * channels + c) * 2 + 1] = (uint8_t)in[x * 4 + c];
        }
    }
}

static uint8_t distance(uint8_t a, uint8_t b)
{
    uint8_t high = a > b ? a : b, low = a < b ? a : b;
    return (uint8_t)(high - low);
}

/* Paeth's choice without wider numbers. The corner wins only if it lies between the other two. */
static uint8_t predict(uint8_t left, uint8_t above, uint8_t corner)
{
    uint8_t to_left = distance(above, corner), to_above = distance(left, corner);
    uint8_t same_side = (uint8_t)((left >= corner ? 0 : UINT8_MAX) ^ (above >= corner ? UINT8_MAX : 0));
    uint8_t to_corner = distance(to_left, to_above) | same_side;
    uint8_t nearer = to_left <= to_above ? left : above, to_nearer = to_left < to_above ? to_left : to_above;
    return to_nearer <= to_corner ? nearer : corner;
}

static void filter_row(const uint8_t *restrict row, const uint8_t *restrict above, size_t size, size_t pixel_bytes,
                       uint8_t *restrict out)
{
    const uint8_t *left = row - pixel_bytes, *corner = above - pixel_bytes;
    for (size_t start = 0; start < size; start += BLOCK) {
        for (size_t j = 0; j < BLOCK; j++) {
            size_t i = start + j;
            out[i] = (uint8_t)(row[i] - predict(left[i], above[i], corner[i]));
        }
    }
}

static uint8_t *filter_rows(const png_work *work, size_t first, size_t count)
{
    size_t stride = BLOCK + work->row_bytes + BLOCK;
    uint8_t *rows = calloc(2, stride);
    uint8_t *filtered = rows ? malloc((1 + work->row_bytes) * count + BLOCK) : NULL;
    if (filtered && first > 0)
        pack_row(work->image, first - 1, rows + stride + BLOCK);
    for (size_t y = 0; filtered && y < count; y++) {
        uint8_t *row = rows + y % 2 * stride + BLOCK, *above = rows + (y + 1) % 2 * stride + BLOCK;
        uint8_t *out = filtered + y * (1 + work->row_bytes);
        pack_row(work->image, first + y, row);
        out[0] = PNG_FILTER_VALUE_PAETH;
        filter_row(row, above, work->row_bytes, work->pixel_bytes, out + 1);
    }
    free(rows);
    return filtered;
}

static bool deflate_stripe(void *context, size_t index, bool on_calling_thread)
{
    (void)on_calling_thread;
    const png_work *work = context;
    bool last = index + 1 == work->count;
    size_t first = index * work->stripe_rows, rows = last ? work->image->height - first : work->stripe_rows;
    uint8_t *filtered = filter_rows(work, first, rows);
    if (!filtered)
        return false;
    stripe *out = &work->stripes[index];
    out->filtered_size = (1 + work->row_bytes) * rows;
    out->checksum = isal_adler32(1, filtered, out->filtered_size);
    out->bytes = deflate_bytes(filtered, out->filtered_size, last ? DEFLATE_LAST_PIECE : DEFLATE_PIECE,
                               work->image->format == GLISK_FORMAT_PNG, &out->size);
    free(filtered);
    return out->bytes;
}

static void on_write(png_structp png, png_bytep bytes, size_t size)
{
    memory_file *file = png_get_io_ptr(png);
    if (!memory_file_write(file, file->size, bytes, size))
        png_error(png, "out of memory");
}

static void on_error(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

/* A chunk for each stripe. Together they hold one zlib stream, with its header and checksum. */
static void write_stripes(png_structp png, const png_work *work)
{
    static const uint8_t HEADER[] = {0x78, 0x01};
    uLong checksum = 1;
    for (size_t i = 0; i < work->count; i++) {
        const stripe *each = &work->stripes[i];
        checksum = adler32_combine(checksum, each->checksum, (z_off_t)each->filtered_size);
        uint8_t trailer[4];
        png_save_uint_32(trailer, (png_uint_32)checksum);
        size_t before = i == 0 ? sizeof HEADER : 0, after = i + 1 == work->count ? sizeof trailer : 0;
        png_write_chunk_start(png, (png_const_bytep) "IDAT", (png_uint_32)(before + each->size + after));
        png_write_chunk_data(png, HEADER, before);
        png_write_chunk_data(png, each->bytes, each->size);
        png_write_chunk_data(png, trailer, after);
        png_write_chunk_end(png);
    }
}

static bool write_chunks(png_structp png, png_infop info, const png_work *work)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    const glisk_image *image = work->image;
    png_set_IHDR(png, info, image->width, image->height, image->format == GLISK_FORMAT_PNG16 ? 16 : 8,
                 image->channels == 4 ? PNG_COLOR_TYPE_RGB_ALPHA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* The other images hold data, which no reader should convert. */
    if (image->kind == GLISK_IMAGE_COLOR || image->kind == GLISK_IMAGE_ALBEDO || image->kind == GLISK_IMAGE_REFLECTION)
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
    write_stripes(png, work);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    return true;
}

static bool write_file(const png_work *work, memory_file *file)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, NULL);
    png_infop info = png_create_info_struct(png);
    if (info)
        png_set_write_fn(png, file, on_write, NULL);
    bool done = info && write_chunks(png, info, work);
    png_destroy_write_struct(&png, &info);
    return done;
}

bool encode_png(const glisk_image *image, memory_file *file)
{
    png_work work = {.image = image};
    work.pixel_bytes = (size_t)image->channels * (image->format == GLISK_FORMAT_PNG16 ? 2 : 1);
    work.row_bytes = work.pixel_bytes * image->width;
    work.stripe_rows = STRIPE_BYTES / work.row_bytes + 1;
    work.count = (image->height + work.stripe_rows - 1) / work.stripe_rows;
    work.stripes = calloc(work.count, sizeof *work.stripes);
    if (!work.stripes)
        return false;
    bool done = parallel_for(work.count, (work.count - 1) / STRIPES_WORTH_A_THREAD, deflate_stripe, &work) &&
                write_file(&work, file);
    for (size_t i = 0; i < work.count; i++)
        free(work.stripes[i].bytes);
    free(work.stripes);
    return done;
}
