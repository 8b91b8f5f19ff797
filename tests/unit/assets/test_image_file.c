/* Files are read back by code that the encoders do not use: stb_image, libpng's reader and OpenEXR's C++ library. */
#include <ImfCRgbaFile.h>
#include <png.h>
#include <sched.h>
#include <stb_image.h>
#include <unistd.h>

#include "request_fixtures.h"

static const uint32_t sizes[][2] = {{1, 1}, {3, 17}, {257, 33}, {640, 300}, {16384, 3}};

/* Noise, which does not compress, or a ramp, which does. */
static glisk_image make_image(glisk_format format, const uint32_t size[2], uint32_t channels, bool noise)
{
    glisk_image image = {
        .kind = GLISK_IMAGE_COLOR, .format = format, .width = size[0], .height = size[1], .channels = channels};
    image.pixels = malloc(glisk_image_bytes(&image));
    uint32_t random = 1;
    for (size_t i = 0; i < (size_t)size[0] * size[1] * 4; i++) {
        random = random * 1664525 + 1013904223;
        uint32_t value = noise ? random >> 8 : (uint32_t)(i / 4 % size[0] + i % 4 * 300);
        if (format == GLISK_FORMAT_PNG)
            ((uint8_t *)image.pixels)[i] = (uint8_t)(noise ? value >> 16 : value);
        else if (format == GLISK_FORMAT_PNG16)
            ((uint16_t *)image.pixels)[i] = (uint16_t)(noise ? value >> 8 : value);
        else
            ((float *)image.pixels)[i] = (float)value / 777 - 1;
    }
    return image;
}

static void check_png(const glisk_image *image, const uint8_t *file, size_t size)
{
    int width, height, channels;
    bool wide = image->format == GLISK_FORMAT_PNG16;
    assert_int_equal(stbi_is_16_bit_from_memory(file, (int)size), wide);
    uint8_t *pixels = wide ? (uint8_t *)stbi_load_16_from_memory(file, (int)size, &width, &height, &channels, 4)
                           : stbi_load_from_memory(file, (int)size, &width, &height, &channels, 4);
    assert_non_null(pixels);
    assert_true(width == (int)image->width && height == (int)image->height && channels == (int)image->channels);
    size_t sample = wide ? 2 : 1;
    for (size_t at = 0; at < glisk_image_bytes(image); at += 4 * sample)
        assert_memory_equal(pixels + at, (uint8_t *)image->pixels + at, image->channels * sample);

    /* stb_image skips the checksums; libpng does not. */
    png_image reader = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&reader, file, size));
    assert_true(png_image_finish_read(&reader, NULL, pixels, 0, NULL));
    assert_int_equal(reader.warning_or_error, 0);
    free(pixels);
}

/* This reader rounds to half floats, so the expected values are rounded too. */
static void check_exr(const glisk_image *image, const uint8_t *file, size_t size)
{
    char path[] = "/tmp/glisk-exr-XXXXXX";
    int descriptor = mkstemp(path);
    assert_int_equal(write(descriptor, file, size), size);
    close(descriptor);
    ImfInputFile *reader = ImfOpenInputFile(path);
    unlink(path);
    assert_non_null(reader);
    assert_int_equal(ImfInputChannels(reader), image->channels == 4 ? IMF_WRITE_RGBA : IMF_WRITE_RGB);
    size_t count = (size_t)image->width * image->height;
    ImfRgba *pixels = calloc(count, sizeof *pixels);
    assert_true(ImfInputSetFrameBuffer(reader, pixels, 1, image->width));
    assert_true(ImfInputReadPixels(reader, 0, (int)image->height - 1));
    for (size_t i = 0; i < count; i++) {
        ImfHalf expected[4];
        ImfFloatToHalfArray(4, (const float *)image->pixels + i * 4, expected);
        assert_memory_equal(&pixels[i], expected, image->channels * sizeof(ImfHalf));
    }
    free(pixels);
    ImfCloseInputFile(reader);
}

/* The second time on one processor, so without helping threads. */
static void check_repeats(const glisk_image *image, const uint8_t *file, size_t size)
{
    uint8_t *again;
    size_t again_size;
    glisk_error error;
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_true(glisk_image_encode(image, &again, &again_size, &error));
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(again_size, size);
    assert_memory_equal(again, file, size);
    free(again);
}

static void every_format_reads_back(void **state)
{
    (void)state;
    for (glisk_format format = GLISK_FORMAT_PNG; format <= GLISK_FORMAT_EXR; format++) {
        for (uint32_t i = 0; i < COUNT(sizes) * 4; i++) {
            bool noise = i & 2;
            glisk_image image = make_image(format, sizes[i / 4], 3 + (i & 1), noise);
            uint8_t *file;
            size_t size;
            glisk_error error;
            assert_true(glisk_image_encode(&image, &file, &size, &error));
            (format == GLISK_FORMAT_EXR ? check_exr : check_png)(&image, file, size);
            assert_true(noise || image.width < 100 || size < glisk_image_bytes(&image) / 2);
            check_repeats(&image, file, size);
            free(file);
            free(image.pixels);
        }
    }
}

static void only_colours_are_tagged_srgb(void **state)
{
    (void)state;
    for (glisk_image_kind kind = 0; kind < GLISK_IMAGE_KINDS; kind++) {
        glisk_image image = {kind, GLISK_FORMAT_PNG, 1, 1, 3, .pixels = (uint8_t[4]){0}};
        uint8_t *file;
        size_t size;
        glisk_error error;
        assert_true(glisk_image_encode(&image, &file, &size, &error));
        assert_int_equal(memmem(file, size, "sRGB", 4) != NULL,
                         kind == GLISK_IMAGE_COLOR || kind == GLISK_IMAGE_ALBEDO || kind == GLISK_IMAGE_REFLECTION);
        free(file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_reads_back),
        cmocka_unit_test(only_colours_are_tagged_srgb),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
