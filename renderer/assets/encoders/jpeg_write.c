/* Baseline JPEG, through libjpeg-turbo's libjpeg interface. */
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "assets/encoders/encoders.h"

/* From this quality on, chroma is not subsampled: coloured edges would lose more by that than by quantisation. */
enum { FULL_CHROMA_QUALITY = 90, BUFFER_BYTES = 1 << 14 };

/* The destination is its own, since jpeg_mem_dest loses track of its buffer when an error ends the work. */
typedef struct {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf escape;
    memory_file *file;
    JOCTET buffer[BUFFER_BYTES];
} jpeg_writer;

static void on_error(j_common_ptr jpeg)
{
    jpeg_writer *writer = jpeg->client_data;
    longjmp(writer->escape, 1);
}

static void start_buffer(j_compress_ptr jpeg)
{
    jpeg_writer *writer = jpeg->client_data;
    writer->destination.next_output_byte = writer->buffer;
    writer->destination.free_in_buffer = BUFFER_BYTES;
}

static void flush(j_compress_ptr jpeg, size_t size)
{
    jpeg_writer *writer = jpeg->client_data;
    if (!memory_file_write(writer->file, writer->file->size, writer->buffer, size))
        ERREXIT(jpeg, JERR_FILE_WRITE);
    start_buffer(jpeg);
}

static boolean on_full(j_compress_ptr jpeg)
{
    flush(jpeg, BUFFER_BYTES);
    return TRUE;
}

static void on_end(j_compress_ptr jpeg)
{
    flush(jpeg, BUFFER_BYTES - jpeg->dest->free_in_buffer);
}

static bool write_picture(jpeg_writer *writer, const glisk_image *image)
{
    if (setjmp(writer->escape))
        return false;
    struct jpeg_compress_struct *jpeg = &writer->jpeg;
    jpeg_create_compress(jpeg);
    jpeg->dest = &writer->destination;
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, image->quality, TRUE);
    if (image->quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    for (size_t y = 0; y < image->height; y++) {
        uint8_t *row = (uint8_t *)image->pixels + y * image->width * 4;
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

bool encode_jpeg(const glisk_image *image, memory_file *file)
{
    jpeg_writer writer = {
        .destination = {.init_destination = start_buffer, .empty_output_buffer = on_full, .term_destination = on_end},
        .file = file};
    writer.jpeg.err = jpeg_std_error(&writer.errors);
    writer.jpeg.client_data = &writer;
    writer.errors.error_exit = on_error;
    bool done = write_picture(&writer, image);
    jpeg_destroy_compress(&writer.jpeg);
    return done;
}
