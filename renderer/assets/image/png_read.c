#include <png.h>
#include <stdio.h>

#include "assets/image/codecs.h"

static void on_error(png_structp png, const char *message)
{
    decoding *d = png_get_error_ptr(png);
    FILE *stream = png_get_io_ptr(png);
    if (stream && feof(stream))
        decoding_cut_short(d);
    else
        decoding_refuse(d, "is a damaged PNG file: %s", message);
    png_longjmp(png, 1);
}

/* The library would print it. */
static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static bool read_picture(decoding *d, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Skips every optional chunk but tRNS and eXIf: gamma and profiles must not change a texture, and text may inflate.
     */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);
    sample_type type = png_get_bit_depth(png, info) == 16 ? SAMPLE_U16 : SAMPLE_U8;
    if (!decoding_allocate(d, png_get_image_width(png, info), png_get_image_height(png, info), type))
        return false;

    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < d->image.height; y++)
            png_read_row(png, (uint8_t *)d->image.rgba + (size_t)y * row_bytes, NULL);
    png_read_end(png, info);
    png_uint_32 exif_size;
    png_bytep exif;
    return !png_get_eXIf_1(png, info, &exif_size, &exif) || decoding_read_exif(d, exif, exif_size);
}

bool decode_png(decoding *d)
{
    FILE *stream = fmemopen((void *)d->bytes, d->size, "r");
    if (!stream)
        return decoding_out_of_memory(d);
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, d, on_error, on_warning);
    png_init_io(png, stream);
    png_infop info = png_create_info_struct(png);
    bool done = info ? read_picture(d, png, info) : decoding_out_of_memory(d);
    png_destroy_read_struct(&png, &info, NULL);
    (void)fclose(stream);
    return done;
}
