/* Through libjpeg-turbo's libjpeg interface, which unlike TurboJPEG tells lost pixels from harmless oddities. */
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "assets/image/codecs.h"

/* Encoders write about ten. Each costs a pass over the picture, however few bytes it has. */
enum { MAX_SCANS = 100 };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    decoding *d;
    const uint8_t *exif;
    size_t exif_size;
} jpeg_reader;

static void on_error(j_common_ptr jpeg)
{
    jpeg_reader *reader = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JWRN_JPEG_EOF)
        decoding_cut_short(reader->d);
    else if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        decoding_out_of_memory(reader->d);
    else
        decoding_refuse(reader->d, "is a JPEG file that cannot be read: %s", message);
    longjmp(reader->escape, 1);
}

/* After these warnings the library would make up the pixels that it lacks. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                      code == JWRN_ARITH_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    jpeg_reader *reader = jpeg->client_data;
    if (reader->jpeg.input_scan_number > MAX_SCANS) {
        decoding_refuse(reader->d, "is a JPEG file of more than %d scans", MAX_SCANS);
        longjmp(reader->escape, 1);
    }
}

/* Inks are stored inverted, as Adobe's programs began: 255 is none. */
static void inks_to_rgba(uint8_t *row, int width)
{
    for (int x = 0; x < width; x++, row += 4) {
        for (int i = 0; i < 3; i++)
            row[i] = (uint8_t)((row[i] * row[3] + 127) / 255);
        row[3] = 255;
    }
}

/* Reads an APP1 segment, EXIF or XMP, where it lies. jpeg_save_markers takes time with the square of their number. */
static boolean on_app1(j_decompress_ptr jpeg)
{
    jpeg_reader *reader = jpeg->client_data;
    const uint8_t *segment = jpeg->src->next_input_byte;
    size_t left = jpeg->src->bytes_in_buffer, length = left < 2 ? 0 : (size_t)segment[0] << 8 | segment[1];
    length = length < 2 ? 2 : length;
    if (length > left) {
        decoding_cut_short(reader->d);
        longjmp(reader->escape, 1);
    }
    if (!reader->exif && exif_has_header(segment + 2, length - 2)) {
        reader->exif = segment + 2;
        reader->exif_size = length - 2;
    }
    jpeg->src->skip_input_data(jpeg, (long)length);
    return TRUE;
}

static bool read_picture(jpeg_reader *reader)
{
    if (setjmp(reader->escape))
        return false;
    decoding *d = reader->d;
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg_mem_src(jpeg, d->bytes, d->size);
    jpeg_set_marker_processor(jpeg, JPEG_APP0 + 1, on_app1);
    jpeg_read_header(jpeg, TRUE);
    if (!decoding_allocate(d, jpeg->image_width, jpeg->image_height, SAMPLE_U8))
        return false;
    bool inks = jpeg->out_color_space == JCS_CMYK;
    if (!inks)
        jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    for (int y = 0; y < d->image.height; y++) {
        uint8_t *row = (uint8_t *)d->image.rgba + (size_t)y * (size_t)d->image.width * 4;
        jpeg_read_scanlines(jpeg, &row, 1);
        if (inks)
            inks_to_rgba(row, d->image.width);
    }
    jpeg_finish_decompress(jpeg);
    return !reader->exif || decoding_read_exif(d, reader->exif, reader->exif_size);
}

bool decode_jpeg(decoding *d)
{
    jpeg_reader reader = {.d = d, .progress.progress_monitor = on_progress};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.jpeg.client_data = &reader;
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool done = read_picture(&reader);
    jpeg_destroy_decompress(&reader.jpeg);
    return done;
}
