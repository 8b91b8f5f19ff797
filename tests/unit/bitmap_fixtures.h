/* Shared by the tests of picture formats. */
#ifndef GLISK_TESTS_BITMAP_FIXTURES_H
#define GLISK_TESTS_BITMAP_FIXTURES_H

#include <math.h>

#include "assets/image/bitmap.h"
#include "assets/image/hdr_image.h"
#include "request_fixtures.h"

static const asset_ref picture_name = {.reference = "picture.bin", .pointer = "/map"};

static inline uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

/* Small, so that a damaged size is refused and not decoded. */
static inline glisk_limits test_limits(void)
{
    glisk_limits limits = glisk_limits_default();
    limits.image_pixels = 1 << 18;
    return limits;
}

/* Decodes a copy of just that size, so that a sanitizer sees any read past its end. */
static inline bitmap try_decode(const void *bytes, size_t size, glisk_error *error)
{
    uint8_t *copy = memcpy(malloc(size ? size : 1), bytes, size);
    glisk_limits limits = test_limits();
    bitmap image;
    bool done = bitmap_decode(copy, size, &picture_name, &limits, &image, error);
    free(copy);
    assert_int_equal(done, image.rgba != NULL);
    return image;
}

static inline bitmap must_decode(const void *bytes, size_t size, int width, int height, sample_type type)
{
    glisk_error error;
    bitmap image = try_decode(bytes, size, &error);
    if (!image.rgba) {
        fail_msg("%s", error.detail);
        abort();
    }
    assert_true(image.width == width && image.height == height && image.type == type);
    return image;
}

static inline hdr_image must_decode_environment(void *bytes, size_t size)
{
    glisk_error error;
    glisk_limits limits = test_limits();
    hdr_image image;
    if (!hdr_image_decode(&(asset_bytes){.bytes = bytes, .size = size}, &picture_name, &limits, &image, &error)) {
        fail_msg("%s", error.detail);
        abort();
    }
    return image;
}

static inline void expect_refusal(const void *bytes, size_t size, glisk_error_code code, const char *words)
{
    glisk_error error;
    void *texels = try_decode(bytes, size, &error).rgba;
    bool decoded = texels != NULL;
    free(texels);
    if (decoded)
        fail_msg("%zu bytes were decoded", size);
    expect_error(&error, code, "/map", words);
    expect_error(&error, code, "/map", "\"picture.bin\"");
}

static inline void expect_texel(const bitmap *image, int x, int y, const float rgba[4], float tolerance)
{
    for (size_t c = 0; c < 4; c++) {
        float seen = bitmap_sample(image, ((size_t)y * image->width + x) * 4 + c);
        if (!(fabsf(seen - rgba[c]) <= tolerance))
            fail_msg("sample %zu of (%d, %d) is %g, not %g", c, x, y, seen, rgba[c]);
    }
}

/* Every truncation is refused, and a file with changed bytes is either refused or gives finite samples. */
static inline void expect_robust(const void *bytes, size_t size)
{
    for (size_t kept = 0; kept < size; kept += 1 + kept / 100)
        expect_refusal(bytes, kept, GLISK_ERROR_INVALID, "");
    expect_refusal(bytes, size - 1, GLISK_ERROR_INVALID, "cut short");
    uint8_t *changed = malloc(size + 1);
    uint32_t seed = 1;
    for (int round = 0; size > 0 && round < 300; round++) {
        memcpy(changed, bytes, size);
        for (int i = 0; i <= round % 3; i++)
            changed[next_random(&seed) % size] = (uint8_t)next_random(&seed);
        glisk_error error;
        bitmap image = try_decode(changed, size, &error);
        assert_true(image.rgba || error.code == GLISK_ERROR_INVALID || error.code == GLISK_ERROR_TOO_LARGE);
        for (size_t i = 0; image.rgba && i < (size_t)image.width * image.height * 4; i++)
            if (!isfinite(bitmap_sample(&image, i)))
                fail_msg("round %d gives a sample that is not finite", round);
        free(image.rgba);
    }
    free(changed);
}

#endif
