/* libpng writes the chunks, but not the pixels: a vectorised Paeth filter and ISA-L's deflate are many times faster
 * than its own, for a slightly larger file. */
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "assets/image_file.h"

/* The filter works in blocks of a fixed size, which compilers vectorise at -O2. Rows have a block of slack at each end,
 * and the zeros in the first are what PNG defines to lie left of a row. */
enum { BLOCK = 32, IDAT_BYTES = 1 << 20 };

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

static int16_t magnitude(int16_t value)
{
    int16_t negated = (int16_t)-value;
    return (int16_t)(value > negated ? value : negated);
}

static void filter_row(const uint8_t *restrict row, const uint8_t *restrict above, size_t size, size_t pixel_bytes,
                       uint8_t *restrict out)
{
    const uint8_t *left = row - pixel_bytes, *corner = above - pixel_bytes;
    for (size_t start = 0; start < size; start += BLOCK) {
        for (size_t j = 0; j < BLOCK; j++) {
            size_t i = start + j;
            int16_t a = left[i], b = above[i], c = corner[i];
            int16_t to_a = magnitude((int16_t)(b - c)), to_b = magnitude((int16_t)(a - c));
            int16_t to_c = magnitude((int16_t)(a + b - 2 * c));
            int16_t other = (int16_t)(to_b <= to_c ? b : c), to_other = (int16_t)(to_b <= to_c ? to_b : to_c);
            out[i] = (uint8_t)(row[i] - (to_a <= to_other ? a : other));
        }
    }
}

static uint8_t *filter_image(const glisk_image *image, size_t *size)
{
    size_t pixel_bytes = (size_t)image->channels * (image->format == GLISK_FORMAT_PNG16 ? 2 : 1);
    size_t row_bytes = pixel_bytes * image->width, stride = BLOCK + row_bytes + BLOCK;
    *size = (1 + row_bytes) * image->height;
    uint8_t *rows = calloc(2, stride);
    uint8_t *filtered = rows ? malloc(*size + BLOCK) : NULL;
    for (size_t y = 0; filtered && y < image->height; y++) {
        uint8_t *row = rows + y % 2 * stride + BLOCK, *above = rows + (y + 1) % 2 * stride + BLOCK;
        uint8_t *out = filtered + y * (1 + row_bytes);
        pack_row(image, y, row);
        out[0] = PNG_FILTER_VALUE_PAETH;
        filter_row(row, above, row_bytes, pixel_bytes, out + 1);
    }
    free(rows);
    return filtered;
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

static void write_chunks(png_structp png, png_infop info, const glisk_image *image, const uint8_t *data, size_t size)
{
    png_set_IHDR(png, info, image->width, image->height, image->format == GLISK_FORMAT_PNG16 ? 16 : 8,
                 image->channels == 4 ? PNG_COLOR_TYPE_RGB_ALPHA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* The other images hold data, which no reader should convert. */
    if (image->kind == GLISK_IMAGE_COLOR || image->kind == GLISK_IMAGE_ALBEDO || image->kind == GLISK_IMAGE_REFLECTION)
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
    for (size_t at = 0; at < size; at += IDAT_BYTES)
        png_write_chunk(png, (png_const_bytep) "IDAT", data + at, size - at < IDAT_BYTES ? size - at : IDAT_BYTES);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
}

static bool try_write_chunks(png_structp png, png_infop info, const glisk_image *image, const uint8_t *data,
                             size_t size)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_chunks(png, info, image, data, size);
    return true;
}

bool image_encode_png(const glisk_image *image, memory_file *file)
{
    size_t filtered_size = 0, size = 0;
    uint8_t *filtered = filter_image(image, &filtered_size);
    uint8_t *data = filtered ? deflate_bytes(filtered, filtered_size, &size) : NULL;
    free(filtered);

    png_structp png = data ? png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, NULL) : NULL;
    png_infop info = png_create_info_struct(png);
    if (info)
        png_set_write_fn(png, file, on_write, NULL);
    bool done = info && try_write_chunks(png, info, image, data, size);
    png_destroy_write_struct(&png, &info);
    free(data);
    return done;
}
