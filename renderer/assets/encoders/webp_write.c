/* Lossy WebP, through libwebp. Alpha is stored without loss. */
#include <webp/encode.h>

#include "assets/encoders/encoders.h"

static int append(const uint8_t *bytes, size_t size, const WebPPicture *picture)
{
    memory_file *file = picture->custom_ptr;
    return memory_file_write(file, file->size, bytes, size);
}

bool encode_webp(const glisk_image *image, memory_file *file)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, (float)image->quality) || !WebPPictureInit(&picture))
        return false;
    picture.width = (int)image->width;
    picture.height = (int)image->height;
    picture.writer = append;
    picture.custom_ptr = file;
    int (*import)(WebPPicture *, const uint8_t *, int) =
        image->channels == 4 ? WebPPictureImportRGBA : WebPPictureImportRGBX;
    bool done = import(&picture, image->pixels, 4 * picture.width) && WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    return done;
}
