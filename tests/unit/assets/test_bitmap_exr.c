#include "bitmap_fixtures.h"

#include <ImfCRgbaFile.h>
#include <sys/mman.h>
#include <unistd.h>

#include "assets/image/exr_channels.h"

enum { SIDE = 16 };

static const float gold[4] = {4, 2, 0.5F, 1};

static void write_tiles(const char *path, ImfHeader *header, int channels, const ImfRgba *origin)
{
    ImfTiledOutputFile *file = ImfOpenTiledOutputFile(path, header, channels, 10, 10, IMF_ONE_LEVEL, IMF_ROUND_DOWN);
    assert_true(file && ImfTiledOutputSetFrameBuffer(file, origin, 1, SIDE) &&
                ImfTiledOutputWriteTiles(file, 0, 1, 0, 1, 0, 0) && ImfCloseTiledOutputFile(file));
}

static void write_rows(const char *path, ImfHeader *header, int channels, const ImfRgba *origin)
{
    ImfOutputFile *file = ImfOpenOutputFile(path, header, channels);
    assert_true(file && ImfOutputSetFrameBuffer(file, origin, 1, SIDE) && ImfOutputWritePixels(file, SIDE) &&
                ImfCloseOutputFile(file));
}

/* Written by OpenEXR itself: gold, and half as bright in the lower half. The display window starts at `corner`. */
static asset_bytes make_exr(int compression, int channels, bool tiled, int corner)
{
    ImfRgba texels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        float level = i < SIDE * SIDE / 2 ? 1 : 0.5F;
        ImfFloatToHalf(gold[0] * level, &texels[i].r);
        ImfFloatToHalf(gold[1] * level, &texels[i].g);
        ImfFloatToHalf(gold[2] * level, &texels[i].b);
        ImfFloatToHalf(level, &texels[i].a);
    }
    ImfHeader *header = ImfNewHeader();
    ImfHeaderSetDataWindow(header, 0, 0, SIDE - 1, SIDE - 1);
    ImfHeaderSetDisplayWindow(header, corner, corner, corner + SIDE - 1, corner + SIDE - 1);
    ImfHeaderSetCompression(header, compression);
    int descriptor = memfd_create("exr", 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    (tiled ? write_tiles : write_rows)(path, header, channels, texels);
    ImfDeleteHeader(header);
    asset_bytes file = {.size = (size_t)lseek(descriptor, 0, SEEK_END)};
    file.bytes = malloc(file.size);
    assert_int_equal(pread(descriptor, file.bytes, file.size, 0), file.size);
    close(descriptor);
    return file;
}

static bitmap decode_and_free(asset_bytes file, int width, int height)
{
    bitmap image = must_decode(file.bytes, file.size, width, height, SAMPLE_FLOAT);
    free(file.bytes);
    return image;
}

static void reads_every_compression_in_rows_and_tiles(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * (IMF_DWAB_COMPRESSION + 1); i++) {
        asset_bytes file = make_exr(i / 2, IMF_WRITE_RGB, i % 2, 0);
        if (i % 3 == 1)
            expect_robust(file.bytes, file.size);
        bitmap image = decode_and_free(file, SIDE, SIDE);
        expect_texel(&image, 12, 2, gold, 0.05F);
        expect_texel(&image, 2, 13, (float[]){2, 1, 0.25F, 1}, 0.05F);
        free(image.rgba);
    }
}

static void reads_luminance_with_and_without_chroma(void **state)
{
    (void)state;
    float luminance = 0.2126F * gold[0] + 0.7152F * gold[1] + 0.0722F * gold[2];
    bitmap image = decode_and_free(make_exr(IMF_PIZ_COMPRESSION, IMF_WRITE_Y, false, 0), SIDE, SIDE);
    expect_texel(&image, 3, 2, (float[]){luminance, luminance, luminance, 1}, 0.01F);
    free(image.rgba);
    asset_bytes file = make_exr(IMF_ZIP_COMPRESSION, IMF_WRITE_YC, false, 0);
    expect_robust(file.bytes, file.size);
    image = decode_and_free(file, SIDE, SIDE);
    expect_texel(&image, 3, 2, gold, 0.1F);
    free(image.rgba);
}

static void shows_the_display_window_with_straight_alpha(void **state)
{
    (void)state;
    for (int corner = -5; corner <= 5; corner += 10) {
        bitmap image = decode_and_free(make_exr(IMF_ZIP_COMPRESSION, IMF_WRITE_RGBA, false, corner), SIDE, SIDE);
        for (int i = 0; i < SIDE * SIDE; i++) {
            int x = i % SIDE + corner, y = i / SIDE + corner;
            const float stored[4] = {gold[0], gold[1], gold[2], y < SIDE / 2 ? 1 : 0.5F}, nothing[4] = {0};
            expect_texel(&image, x - corner, y - corner, x >= 0 && x < SIDE && y >= 0 && y < SIDE ? stored : nothing,
                         0);
        }
        free(image.rgba);
    }
}

static asset_bytes encode(exr_channels image)
{
    asset_bytes file;
    glisk_error error;
    assert_true(exr_channels_encode(&image, &file.bytes, &file.size, &error));
    return file;
}

static asset_bytes one_texel(const char *const *names, size_t count, float *samples)
{
    return encode((exr_channels){.width = 1, .height = 1, .names = names, .count = count, .samples = samples});
}

static void keeps_a_bright_sun_and_makes_the_rest_finite(void **state)
{
    (void)state;
    float samples[] = {3e9F, NAN, INFINITY, -2, -INFINITY, 1e-9F};
    asset_bytes file = encode((exr_channels){2, 1, (const char *[]){"R", "G", "B"}, 3, .samples = samples});
    hdr_image sky = must_decode_environment(file.bytes, file.size);
    assert_memory_equal(sky.rgb, ((float[]){3e9F, 0, 65504, 0, 0, 1e-9F}), sizeof samples);
    bitmap image = decode_and_free(file, 2, 1);
    assert_memory_equal(image.rgba, ((float[]){3e9F, 0, 65504, 1, -2, -65504, 1e-9F, 1}), sizeof(float[8]));
    free(image.rgba);
    free(sky.rgb);
}

static void finds_the_picture_among_other_channels(void **state)
{
    (void)state;
    const char *layers[] = {"V.AO.R", "V.AO.G", "V.Combined.B", "V.Combined.G", "V.Combined.R"};
    float samples[] = {1, 2, 3, 4, 5};
    const struct {
        asset_bytes file;
        float rgba[4];
    } cases[] = {
        {one_texel(layers, 5, samples), {5, 4, 3, 1}},
        {one_texel((const char *[]){"b", "g", "r"}, 3, samples), {3, 2, 1, 1}},
        {one_texel((const char *[]){"height"}, 1, samples + 1), {2, 2, 2, 1}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        bitmap image = decode_and_free(cases[i].file, 1, 1);
        expect_texel(&image, 0, 0, cases[i].rgba, 0);
        free(image.rgba);
    }
    asset_bytes file = one_texel((const char *[]){"U", "V"}, 2, samples);
    expect_refusal(file.bytes, file.size, GLISK_ERROR_INVALID, "no channel named R");
    free(file.bytes);
}

static void named_channels_come_back_exactly(void **state)
{
    (void)state;
    float samples[5 * 37 * 4];
    for (size_t i = 0; i < COUNT(samples); i++)
        samples[i] = (float)i * 1000.1F;
    const char *names[] = {"R", "G", "B", "Z"};
    exr_channels probe = {5, 37, names, 4, samples, 7, {1e4 + 0.1, -2, 3}}, back = {.names = names, .count = 4};
    asset_bytes file = encode(probe);
    glisk_limits limits = test_limits();
    glisk_error error;
    assert_true(exr_channels_decode(&file, &picture_name, &limits, &back, &error));
    assert_true(back.width == 5 && back.height == 37 && back.version == 7);
    assert_memory_equal(back.position, probe.position, sizeof probe.position);
    assert_memory_equal(back.samples, samples, sizeof samples);
    free(back.samples);

    file.size--;
    assert_false(exr_channels_decode(&file, &picture_name, &limits, &back, &error));
    expect_error(&error, GLISK_ERROR_INVALID, "/map", "cut short");
    file.size++;
    names[3] = "N";
    assert_false(exr_channels_decode(&file, &picture_name, &limits, &back, &error));
    expect_error(&error, GLISK_ERROR_INVALID, "/map", "no channel \"N\"");
    limits.image_pixels = 5 * 37 - 1;
    assert_false(exr_channels_decode(&file, &picture_name, &limits, &back, &error));
    expect_error(&error, GLISK_ERROR_TOO_LARGE, "/map", "image_pixels");

    bitmap image = decode_and_free(file, 5, 37);
    expect_texel(&image, 1, 0, (float[]){samples[4], samples[5], samples[6], 1}, 0);
    free(image.rgba);
}

static void other_files_have_no_version(void **state)
{
    (void)state;
    asset_bytes files[] = {
        make_exr(IMF_ZIP_COMPRESSION, IMF_WRITE_RGB, false, 0), {.bytes = (uint8_t *)"#?RADIANCE", .size = 10}, {0}};
    glisk_limits limits = test_limits();
    for (size_t i = 0; i < COUNT(files); i++) {
        exr_channels image = {.names = (const char *[]){"Z"}, .count = 1, .version = 9};
        glisk_error error;
        assert_true(exr_channels_decode(&files[i], &picture_name, &limits, &image, &error));
        assert_true(image.version == 0 && !image.samples);
    }
    free(files[0].bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_compression_in_rows_and_tiles),
        cmocka_unit_test(reads_luminance_with_and_without_chroma),
        cmocka_unit_test(shows_the_display_window_with_straight_alpha),
        cmocka_unit_test(keeps_a_bright_sun_and_makes_the_rest_finite),
        cmocka_unit_test(finds_the_picture_among_other_channels),
        cmocka_unit_test(named_channels_come_back_exactly),
        cmocka_unit_test(other_files_have_no_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
