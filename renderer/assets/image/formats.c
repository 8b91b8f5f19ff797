/* The image formats that are read and written. Nothing else lists them, but for the choices of `output.format`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "assets/encoders/encoders.h"
#include "assets/image/codecs.h"

enum { MAX_ENCODED_SIDE = 16384 };

#define SIGNATURE(text) text, sizeof(text) - 1

typedef struct {
    const char *name;
    const char *signature; /* the file's first bytes */
    size_t signature_size;
    const char *extensions[2];
    bool (*decode)(decoding *d);
    bool (*recognise)(const uint8_t *bytes, size_t size); /* for a format without a signature */
} file_format;

/* Those without a decoder come last. They let an error name the format, so a texture set loses no map in silence. */
static const file_format file_formats[] = {
    {"PNG", SIGNATURE("\x89PNG"), {".png"}, .decode = decode_png},
    {"JPEG", SIGNATURE("\xff\xd8\xff"), {".jpg", ".jpeg"}, .decode = decode_jpeg},
    {"WebP", SIGNATURE("RIFF"), {".webp"}, .decode = decode_webp},
    {"TGA", .extensions = {".tga"}, .decode = decode_tga, .recognise = looks_like_tga},
    {"Radiance", SIGNATURE("#?"), {".hdr"}, .decode = decode_radiance},
    {"OpenEXR", SIGNATURE("v/1\1"), {".exr"}, .decode = decode_exr},
    {"DDS", SIGNATURE("DDS "), {".dds"}, .decode = decode_dds},
    {"KTX2", SIGNATURE("\xabKTX 20"), {".ktx2"}, .decode = decode_ktx2},
    {"TIFF", SIGNATURE("II*\0"), .extensions = {".tif", ".tiff"}},
    {"TIFF", SIGNATURE("MM\0*"), .decode = NULL},
    {"BMP", SIGNATURE("BM"), .extensions = {".bmp"}},
    {"GIF", SIGNATURE("GIF8"), .decode = NULL},
    {"Photoshop", SIGNATURE("8BPS"), .decode = NULL},
    {"KTX 1", SIGNATURE("\xabKTX 11"), .extensions = {".ktx"}},
    {"zip", SIGNATURE("PK\3\4"), .decode = NULL},
    {"Git LFS pointer", SIGNATURE("version https://git-lfs"), .decode = NULL},
    {0},
};

static const struct {
    glisk_format_info info;
    bool (*encode)(const glisk_image *image, memory_file *file);
} output_formats[] = {
    [GLISK_FORMAT_PNG] = {{".png", "image/png", 1}, encode_png},
    [GLISK_FORMAT_PNG16] = {{".png", "image/png", 2}, encode_png},
    [GLISK_FORMAT_EXR] = {{".exr", "image/x-exr", 4}, encode_exr},
    [GLISK_FORMAT_JPEG] = {{".jpg", "image/jpeg", 1}, encode_jpeg},
    [GLISK_FORMAT_WEBP] = {{".webp", "image/webp", 1}, encode_webp},
};

static const file_format *identify(const uint8_t *bytes, size_t size)
{
    for (const file_format *format = file_formats; format->name; format++)
        if (format->signature
                ? size >= format->signature_size && !memcmp(bytes, format->signature, format->signature_size)
                : format->recognise(bytes, size))
            return format;
    return NULL;
}

bool decode_by_signature(decoding *d)
{
    if (d->size == 0)
        return decoding_refuse(d, "is empty");
    const file_format *found = identify(d->bytes, d->size);
    if (found && found->decode)
        return found->decode(d);
    char readable[200] = "";
    for (const file_format *format = file_formats; format->decode; format++) {
        size_t used = strlen(readable);
        const char *separator = !used ? "" : format[1].decode ? ", " : " or ";
        (void)snprintf(readable + used, sizeof readable - used, "%s%s", separator, format->name);
    }
    return found ? decoding_refuse(d, "is a %s file; a picture must be %s", found->name, readable)
                 : decoding_refuse(d, "is not a %s picture", readable);
}

bool bitmap_has_image_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const file_format *format = file_formats; dot && format->name; format++)
        for (size_t i = 0; i < 2 && format->extensions[i]; i++)
            if (strcasecmp(dot, format->extensions[i]) == 0)
                return true;
    return false;
}

const glisk_format_info *glisk_format_describe(glisk_format format)
{
    return (size_t)format < sizeof output_formats / sizeof *output_formats ? &output_formats[format].info : NULL;
}

const glisk_format_info *glisk_format_of_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (dot && strcasecmp(dot, ".jpeg") == 0)
        return glisk_format_describe(GLISK_FORMAT_JPEG);
    const glisk_format_info *info;
    for (glisk_format format = 0; dot && (info = glisk_format_describe(format)); format++)
        if (strcasecmp(dot, info->extension) == 0)
            return info;
    return NULL;
}

const glisk_format_info *glisk_format_of_bytes(const uint8_t *bytes, size_t size)
{
    const file_format *found = identify(bytes, size);
    const glisk_format_info *info = found && found->extensions[0] ? glisk_format_of_name(found->extensions[0]) : NULL;
    return info ? info : glisk_format_describe(GLISK_FORMAT_PNG);
}

size_t glisk_image_bytes(const glisk_image *image)
{
    return (size_t)image->width * image->height * 4 * output_formats[image->format].info.sample_bytes;
}

bool glisk_image_encode(const glisk_image *image, uint8_t **file, size_t *size, glisk_error *error)
{
    *file = NULL;
    *size = 0;
    uint32_t longest = image->format == GLISK_FORMAT_WEBP ? GLISK_MAX_WEBP_SIDE : MAX_ENCODED_SIDE;
    if (image->width < 1 || image->width > longest || image->height < 1 || image->height > longest ||
        image->channels < 3 || image->channels > 4)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "cannot encode %u x %u pixels of %u channels",
                               image->width, image->height, image->channels);
    memory_file out = {0};
    if (!output_formats[image->format].encode(image, &out)) {
        free(out.bytes);
        return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory while encoding the %s image",
                               glisk_image_name(image->kind));
    }
    *file = out.bytes;
    *size = out.size;
    return true;
}
