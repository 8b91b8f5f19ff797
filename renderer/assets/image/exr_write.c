/* A scanline OpenEXR file of 32-bit floats, with ZIP compression. */
#include <openexr.h>
#include <stdlib.h>
#include <string.h>

#include "assets/image/exr_file.h"

static int64_t on_write(exr_const_context_t context, void *file, const void *bytes, uint64_t size, uint64_t offset,
                        exr_stream_error_func_ptr_t report)
{
    (void)context;
    (void)report;
    return memory_file_write(file, offset, bytes, size) ? (int64_t)size : -1;
}

/* The library would print the message; the result codes are enough. */
static void on_error(exr_const_context_t context, exr_result_t code, const char *message)
{
    (void)context;
    (void)code;
    (void)message;
}

static bool write_header(exr_context_t context, const exr_channels *image)
{
    int part = 0;
    if (exr_add_part(context, NULL, EXR_STORAGE_SCANLINE, &part) ||
        exr_initialize_required_attr_simple(context, part, image->width, image->height, EXR_COMPRESSION_ZIP))
        return false;
    for (size_t i = 0; i < image->count; i++)
        if (exr_add_channel(context, part, image->names[i], EXR_PIXEL_FLOAT, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1))
            return false;
    exr_attr_v3d_t position = {.x = image->position[0], .y = image->position[1], .z = image->position[2]};
    if (image->version && (exr_attr_set_int(context, part, PROBE_VERSION_ATTRIBUTE, image->version) ||
                           exr_attr_set_v3d(context, part, CAPTURE_POINT_ATTRIBUTE, &position)))
        return false;
    return !exr_write_header(context);
}

/* The file lists its channels by name, not in the order of a pixel's samples. */
static void point_channels(exr_encode_pipeline_t *encoder, const exr_channels *image, size_t stride, int y)
{
    const float *row = image->samples + (size_t)y * (size_t)image->width * stride;
    for (int i = 0; i < encoder->channel_count; i++) {
        exr_coding_channel_info_t *channel = &encoder->channels[i];
        for (size_t sample = 0; sample < image->count; sample++)
            if (strcmp(channel->channel_name, image->names[sample]) == 0)
                channel->encode_from_ptr = (const uint8_t *)(row + sample);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = (int32_t)(stride * sizeof(float));
        channel->user_line_stride = image->width * channel->user_pixel_stride;
    }
}

/* OpenEXR's ZIP method with ISA-L in place of zlib, which takes most of a second for one HD picture: the even bytes and
 * then the odd ones, each as a difference from the one before, deflated. A chunk that would grow is stored as it is. */
static exr_result_t compress_chunk(exr_encode_pipeline_t *encoder)
{
    const uint8_t *packed = encoder->packed_buffer;
    size_t size = encoder->packed_bytes, half = size / 2, deflated_size = 0;
    uint8_t *differences = malloc(size);
    if (!differences)
        return EXR_ERR_OUT_OF_MEMORY;
    differences[0] = packed[0];
    differences[half] = (uint8_t)(packed[1] - packed[size - 2] + 128);
    for (size_t i = 1; i < half; i++) {
        differences[i] = (uint8_t)(packed[2 * i] - packed[2 * i - 2] + 128);
        differences[half + i] = (uint8_t)(packed[2 * i + 1] - packed[2 * i - 1] + 128);
    }
    uint8_t *deflated = deflate_bytes(differences, size, DEFLATE_ZLIB_STREAM, false, &deflated_size);
    free(differences);
    if (!deflated)
        return EXR_ERR_OUT_OF_MEMORY;
    encoder->encoding_user_data = deflated;
    encoder->compressed_buffer = deflated_size < size ? deflated : encoder->packed_buffer;
    encoder->compressed_bytes = deflated_size < size ? deflated_size : size;
    return EXR_ERR_SUCCESS;
}

static bool write_chunk(exr_context_t context, exr_encode_pipeline_t *encoder)
{
    if (exr_encoding_choose_default_routines(context, 0, encoder))
        return false;
    encoder->compress_fn = compress_chunk;
    bool done = !exr_encoding_run(context, 0, encoder);
    free(encoder->encoding_user_data);
    encoder->encoding_user_data = NULL;
    encoder->compressed_buffer = NULL;
    return done;
}

static bool write_pixels(exr_context_t context, const exr_channels *image, size_t stride)
{
    exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
    int32_t rows = 0;
    bool done = !exr_get_scanlines_per_chunk(context, 0, &rows);
    for (int y = 0; done && y < image->height; y += rows) {
        exr_chunk_info_t chunk;
        done = !exr_write_scanline_chunk_info(context, 0, y, &chunk) &&
               !(y == 0 ? exr_encoding_initialize : exr_encoding_update)(context, 0, &chunk, &encoder);
        if (done) {
            point_channels(&encoder, image, stride, y);
            done = write_chunk(context, &encoder);
        }
    }
    exr_encoding_destroy(context, &encoder);
    return done;
}

bool exr_file_write(const exr_channels *image, size_t stride, memory_file *file)
{
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = file;
    settings.write_fn = on_write;
    settings.error_handler_fn = on_error;
    exr_context_t context = NULL;
    if (exr_start_write(&context, "<memory>", EXR_WRITE_FILE_DIRECTLY, &settings))
        return false;
    bool done = write_header(context, image) && write_pixels(context, image, stride);
    return !exr_finish(&context) && done;
}

bool encode_exr(const glisk_image *image, memory_file *file)
{
    static const char *const names[] = {"R", "G", "B", "A"};
    exr_channels channels = {
        .width = (int)image->width,
        .height = (int)image->height,
        .names = names,
        .count = image->channels,
        .samples = image->pixels,
    };
    return exr_file_write(&channels, 4, file);
}
