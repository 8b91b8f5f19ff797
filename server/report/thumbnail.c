/* WebP, because it keeps alpha and a small picture takes a few hundred bytes, where JPEG's tables alone take as many.
 */
#include "report/thumbnail.h"

#include <stdlib.h>
#include <webp/encode.h>

#include "assets/image/bitmap.h"
#include "base/srgb.h"
#include "common/result.h"

enum { QUALITY = 80, EFFORT = 2 };

static float brightest(const bitmap *image, size_t samples)
{
    float most = 1;
    for (size_t i = 0; i < samples; i++)
        most = fmaxf(most, bitmap_sample(image, i));
    return most;
}

/* In place: a byte is never written past the sample that was just read. */
static void narrow(bitmap *image, bool color)
{
    if (image->type == SAMPLE_U8)
        return;
    size_t samples = 4 * (size_t)image->width * (size_t)image->height;
    float scale = color ? 1 : 1 / brightest(image, samples);
    for (size_t i = 0; i < samples; i++) {
        bool alpha = i % 4 == 3;
        float value = fminf(fmaxf(bitmap_sample(image, i) * (alpha ? 1 : scale), 0), 1);
        if (color && !alpha && image->type == SAMPLE_FLOAT)
            value = srgb_encode(value);
        ((uint8_t *)image->rgba)[i] = (uint8_t)lrintf(value * 255);
    }
}

static char *shrink(const bitmap *image, int side)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, QUALITY) || !WebPPictureInit(&picture))
        return NULL;
    config.method = EFFORT;
    WebPMemoryWriter file;
    WebPMemoryWriterInit(&file);
    picture.use_argb = 1;
    picture.width = image->width;
    picture.height = image->height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &file;
    double scale = side / fmax(image->width, image->height);
    int width = (int)fmax(1, round(image->width * scale)), height = (int)fmax(1, round(image->height * scale));
    bool ok = WebPPictureImportRGBA(&picture, image->rgba, 4 * image->width) &&
              (scale >= 1 || WebPPictureRescale(&picture, width, height)) && WebPEncode(&config, &picture);
    char *uri = ok ? picture_in_base64("data:image/webp;base64,", file.mem, file.size) : NULL;
    WebPPictureFree(&picture);
    WebPMemoryWriterClear(&file);
    return uri;
}

char *thumbnail_make(const uint8_t *file, size_t size, bool color, uint64_t points, const glisk_limits *limits)
{
    bitmap image;
    glisk_error ignored;
    if (!bitmap_decode(file, size, &(asset_ref){"picture", ""}, limits, &image, &ignored))
        return NULL;
    narrow(&image, color);
    char *uri = shrink(&image, points <= 64 ? 640 : points <= 400 ? 320 : points <= 2000 ? 160 : 96);
    free(image.rgba);
    return uri;
}
