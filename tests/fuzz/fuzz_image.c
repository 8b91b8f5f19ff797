/* A picture of any format, read as a texture and as an environment. */
#include <math.h>

#include "assets/image/bitmap.h"
#include "assets/image/hdr_image.h"
#include "fuzz.h"

static const asset_ref name = {.reference = "picture", .pointer = "/map"};

static void read_texture(const asset_bytes *file, const glisk_limits *limits)
{
    glisk_error error = {0};
    bitmap image;
    if (!bitmap_decode(file->bytes, file->size, &name, limits, &image, &error)) {
        fuzz_check_refusal(&error);
        return;
    }
    size_t pixels = (size_t)image.width * (size_t)image.height;
    REQUIRE(pixels > 0 && pixels <= limits->image_pixels);
    for (size_t i = 0; i < 4 * pixels; i++)
        REQUIRE(isfinite(bitmap_sample(&image, i)));
    free(image.rgba);
}

static void read_environment(const asset_bytes *file, const glisk_limits *limits)
{
    glisk_error error = {0};
    hdr_image image;
    if (!hdr_image_decode(file, &name, limits, &image, &error)) {
        fuzz_check_refusal(&error);
        return;
    }
    for (size_t i = 0; i < 3 * (size_t)image.width * (size_t)image.height; i++)
        REQUIRE(isfinite(image.rgb[i]) && image.rgb[i] >= 0);
    free(image.rgb);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    glisk_limits limits = fuzz_limits();
    asset_bytes file = {.bytes = (uint8_t *)bytes, .size = size};
    read_texture(&file, &limits);
    read_environment(&file, &limits);
    return 0;
}
