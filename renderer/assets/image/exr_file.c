/* The header is read by OpenEXR's C library first, because it checks every length against the file's. The C++ one,
 * which knows all the compressions, allocates what the header asks for, so it sees only files that have passed. */
#include "assets/image/exr_file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "assets/image/exr_pixels.h"

/* Channels that are not read must still be decompressed. A picture at the limit of pixels may have this many. */
enum { CHANNELS_AT_LIMIT = 8 };

static int64_t on_read(exr_const_context_t context, void *user, void *bytes, uint64_t size, uint64_t offset,
                       exr_stream_error_func_ptr_t report)
{
    (void)context;
    (void)report;
    exr_file *file = user;
    if (offset >= file->d->size) {
        file->cut_short = true;
        return -1;
    }
    size_t count = size < file->d->size - offset ? size : file->d->size - offset;
    memcpy(bytes, file->d->bytes + offset, count);
    return (int64_t)count;
}

static int64_t on_size(exr_const_context_t context, void *user)
{
    (void)context;
    return (int64_t)((exr_file *)user)->d->size;
}

static void on_error(exr_const_context_t context, exr_result_t code, const char *message)
{
    (void)code;
    void *user = NULL;
    if (!context || exr_get_user_data(context, &user) || !user)
        return;
    exr_file *file = user;
    if (!file->message[0])
        snprintf(file->message, sizeof file->message, "%s", message);
}

static bool refuse_damage(exr_file *file, const char *cause)
{
    if (file->cut_short)
        return decoding_cut_short(file->d);
    return decoding_refuse(file->d, "is a damaged or truncated OpenEXR file: %s", cause);
}

static int64_t box_width(const exr_attr_box2i_t *box)
{
    return (int64_t)box->max.x - box->min.x + 1;
}

static int64_t box_height(const exr_attr_box2i_t *box)
{
    return (int64_t)box->max.y - box->min.y + 1;
}

bool exr_file_open(exr_file *file, decoding *d)
{
    *file = (exr_file){.d = d};
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = file;
    settings.read_fn = on_read;
    settings.size_fn = on_size;
    settings.error_handler_fn = on_error;
    /* Otherwise it skips an attribute that it finds wrong, and the C++ library would not. */
    settings.flags = EXR_CONTEXT_FLAG_STRICT_HEADER;
    exr_attr_box2i_t display;
    exr_result_t result = exr_start_read(&file->context, "<memory>", &settings);
    if (result || exr_get_channels(file->context, 0, &file->channels) ||
        exr_get_display_window(file->context, 0, &display))
        return refuse_damage(file, file->message[0] ? file->message : exr_get_default_error_message(result));
    file->width = box_width(&display);
    file->height = box_height(&display);
    return true;
}

void exr_file_close(exr_file *file)
{
    exr_finish(&file->context);
}

/* Adds the samples that reading the part may take room for. */
static bool check_part(exr_file *file, int part, double *samples)
{
    exr_storage_t storage;
    exr_attr_box2i_t data;
    const exr_attr_chlist_t *channels = NULL;
    if (exr_get_storage(file->context, part, &storage) || exr_get_data_window(file->context, part, &data) ||
        exr_get_channels(file->context, part, &channels))
        return refuse_damage(file, file->message);
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return decoding_refuse(file->d, "is a deep OpenEXR file, not a flat picture");
    int64_t width = box_width(&data), height = box_height(&data);
    uint32_t tile_width = 1, tile_height = 1;
    if (storage == EXR_STORAGE_TILED &&
        exr_get_tile_descriptor(file->context, part, &tile_width, &tile_height, NULL, NULL))
        return refuse_damage(file, file->message);
    width = width > tile_width ? width : tile_width;
    height = height > tile_height ? height : tile_height;
    if (!decoding_check_size(file->d, width, height))
        return false;
    *samples += (double)(width * height) * channels->num_channels;
    int32_t chunks = 0;
    if (exr_get_chunk_count(file->context, part, &chunks))
        return refuse_damage(file, file->message);
    return (size_t)chunks <= file->d->size / sizeof(uint64_t) || decoding_cut_short(file->d);
}

bool exr_file_check(exr_file *file)
{
    decoding *d = file->d;
    int parts = 0;
    double samples = 0;
    exr_get_count(file->context, &parts);
    for (int part = 0; part < parts; part++)
        if (!check_part(file, part, &samples))
            return false;
    if (samples > CHANNELS_AT_LIMIT * (double)d->limits->image_pixels)
        return decoding_too_large(d, "has %.0f samples in all its channels, more than %d times the limit image_pixels",
                                  samples, CHANNELS_AT_LIMIT);
    return decoding_check_size(d, file->width, file->height);
}

const char *exr_file_channel(const exr_file *file, const char *layer, size_t layer_length, const char *name)
{
    for (int i = 0; i < file->channels->num_channels; i++) {
        const char *full = file->channels->entries[i].name.str;
        if (strncmp(full, layer, layer_length) == 0 && strcasecmp(full + layer_length, name) == 0)
            return full;
    }
    return NULL;
}

bool exr_file_read(exr_file *file, const char *const *names, size_t count, float *samples)
{
    exr_pixels job = {
        .bytes = file->d->bytes,
        .size = file->d->size,
        .names = names,
        .count = count,
        .samples = samples,
        .width = (int)file->width,
        .height = (int)file->height,
    };
    if (exr_pixels_read(&job))
        return true;
    file->cut_short = job.cut_short;
    return job.out_of_memory ? decoding_out_of_memory(file->d) : refuse_damage(file, job.message);
}
