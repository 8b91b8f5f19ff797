/* PNG, JPEG, WebP and TGA. */
#include "bitmap_fixtures.h"

#include <jpeglib.h>
#include <png.h>
#include <webp/encode.h>

typedef struct {
    char *bytes;
    size_t size;
} made_file;

enum { WIDTH = 9, HEIGHT = 7 };

/* A value for each sample that tells its place. */
static unsigned pattern(int x, int y, int channel, int bits)
{
    return (unsigned)(x * 4099 + y * 9001 + channel * 20011) & ((1U << bits) - 1);
}

static void write_png_rows(png_structp png, int channels, int bits)
{
    png_set_packing(png);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--) {
        for (int y = 0; y < HEIGHT; y++) {
            uint8_t row[WIDTH * 8], *at = row;
            for (int i = 0; i < WIDTH * channels; i++) {
                unsigned value = pattern(i / channels, y, i % channels, bits);
                if (bits == 16)
                    *at++ = (uint8_t)(value >> 8);
                *at++ = (uint8_t)value;
            }
            png_write_row(png, row);
        }
    }
}

/* Its gamma must be ignored. Without an alpha channel, the colour of its first pixel is transparent. */
static made_file make_png(int color_type, int bits, int interlace)
{
    made_file made;
    FILE *stream = open_memstream(&made.bytes, &made.size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, WIDTH, HEIGHT, bits, color_type, interlace, 0, 0);
    png_set_gAMA(png, info, 1);
    png_color_16 first = {.green = pattern(0, 0, 1, bits), .blue = pattern(0, 0, 2, bits)};
    if (color_type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, (png_color[]){{0, 0, 0}, {85, 85, 85}, {170, 170, 170}, {255, 255, 255}}, 4);
    if (!(color_type & PNG_COLOR_MASK_ALPHA))
        png_set_tRNS(png, info, (uint8_t[]){0}, 1, &first);
    png_write_info(png, info);
    write_png_rows(png, png_get_channels(png, info), bits);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(stream);
    return made;
}

static void png_of_every_kind_keeps_its_values(void **state)
{
    (void)state;
    static const struct {
        int color_type, channels, bits;
    } kinds[] = {{0, 1, 1},  {0, 1, 4}, {0, 1, 8},  {0, 1, 16}, {3, 1, 2}, {4, 2, 8},
                 {4, 2, 16}, {2, 3, 8}, {2, 3, 16}, {6, 4, 8},  {6, 4, 16}};
    for (size_t i = 0; i < 2 * COUNT(kinds); i++) {
        int channels = kinds[i / 2].channels, bits = kinds[i / 2].bits;
        made_file file = make_png(kinds[i / 2].color_type, bits, (int)(i % 2));
        bitmap image = must_decode(file.bytes, file.size, WIDTH, HEIGHT, bits == 16 ? SAMPLE_U16 : SAMPLE_U8);
        assert_true(image.translucent && !image.two_channel);
        for (int at = 0; at < WIDTH * HEIGHT; at++) {
            int x = at % WIDTH, y = at / WIDTH, source[] = {0, channels > 2, channels > 2 ? 2 : 0, channels - 1};
            float rgba[4];
            for (int c = 0; c < 4; c++)
                rgba[c] = (float)pattern(x, y, source[c], bits) / (float)((1 << bits) - 1);
            if (channels % 2)
                rgba[3] = rgba[0] > 0;
            expect_texel(&image, x, y, rgba, 1e-6F);
        }
        if (i % 7 == 0)
            expect_robust(file.bytes, file.size);
        free(image.rgba);
        free(file.bytes);
    }
}

static void integers_are_srgb_in_an_environment(void **state)
{
    (void)state;
    for (int bits = 8; bits <= 16; bits += 8) {
        made_file file = make_png(PNG_COLOR_TYPE_RGBA, bits, 0);
        hdr_image image = must_decode_environment(file.bytes, file.size);
        for (int i = 0; i < WIDTH * HEIGHT * 3; i++) {
            double light = image.rgb[i],
                   encoded = light < 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
            assert_int_equal(lround(encoded * ((1 << bits) - 1)), pattern(i / 3 % WIDTH, i / 3 / WIDTH, i % 3, bits));
        }
        free(image.rgb);
        free(file.bytes);
    }
}

/* 16 x 32 pixels: one colour above black. Its EXIF data asks for a quarter turn. */
static made_file make_jpeg(J_COLOR_SPACE space, int channels, const uint8_t *color, bool progressive)
{
    static const uint8_t exif[] = "Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0\0\0\0";
    made_file made;
    FILE *stream = open_memstream(&made.bytes, &made.size);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, stream);
    jpeg.image_width = 16;
    jpeg.image_height = 32;
    jpeg.input_components = channels;
    jpeg.in_color_space = space;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif);
    for (int y = 0; y < 32; y++) {
        uint8_t row[16 * 4];
        for (int i = 0; i < 16 * channels; i++)
            row[i] = y < 16 ? color[i % channels] : 0;
        jpeg_write_scanlines(&jpeg, (uint8_t *[]){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(stream);
    return made;
}

static void jpeg_of_every_kind_keeps_its_colours_and_is_upright(void **state)
{
    (void)state;
    static const struct {
        J_COLOR_SPACE space;
        int channels;
        uint8_t stored[4];
        float rgba[4];
    } kinds[] = {
        {JCS_GRAYSCALE, 1, {51}, {0.2F, 0.2F, 0.2F, 1}},
        {JCS_RGB, 3, {204, 102, 51}, {0.8F, 0.4F, 0.2F, 1}},
        {JCS_CMYK, 4, {255, 102, 51, 153}, {0.6F, 0.24F, 0.12F, 1}},
    };
    for (size_t i = 0; i < 2 * COUNT(kinds); i++) {
        made_file file = make_jpeg(kinds[i / 2].space, kinds[i / 2].channels, kinds[i / 2].stored, i % 2);
        bitmap image = must_decode(file.bytes, file.size, 32, 16, SAMPLE_U8);
        assert_false(image.translucent);
        expect_texel(&image, 28, 3, kinds[i / 2].rgba, 0.01F);
        expect_texel(&image, 3, 3, (float[]){0, 0, 0, 1}, 0.01F);
        expect_robust(file.bytes, file.size);
        free(image.rgba);
        free(file.bytes);
    }
}

static void jpeg_may_have_stray_bytes_but_not_lack_pixels(void **state)
{
    (void)state;
    made_file file = make_jpeg(JCS_RGB, 3, (uint8_t[]){204, 102, 51}, false);
    uint8_t edited[2048] = {0};
    memcpy(edited, file.bytes, file.size - 2);
    memcpy(edited + file.size + 20, file.bytes + file.size - 2, 2);
    free(must_decode(edited, file.size + 22, 32, 16, SAMPLE_U8).rgba);
    memcpy(edited + file.size - 8, file.bytes + file.size - 2, 2);
    expect_refusal(edited, file.size - 6, GLISK_ERROR_INVALID, "premature end");
    free(file.bytes);
}

static void webp_keeps_colour_and_alpha(void **state)
{
    (void)state;
    uint8_t rgba[16 * 16 * 4];
    for (size_t i = 0; i < sizeof rgba / 4; i++)
        memcpy(rgba + 4 * i, (uint8_t[]){204, 102, 51, i < 16 ? 51 : 255}, 4);
    for (int lossy = 0; lossy < 2; lossy++) {
        uint8_t *file = NULL;
        size_t size =
            lossy ? WebPEncodeRGBA(rgba, 16, 16, 64, 100, &file) : WebPEncodeLosslessRGBA(rgba, 16, 16, 64, &file);
        bitmap image = must_decode(file, size, 16, 16, SAMPLE_U8);
        expect_texel(&image, 5, 0, (float[]){0.8F, 0.4F, 0.2F, 0.2F}, lossy ? 0.02F : 1e-6F);
        expect_texel(&image, 5, 9, (float[]){0.8F, 0.4F, 0.2F, 1}, lossy ? 0.02F : 1e-6F);
        expect_robust(file, size);
        free(image.rgba);
        WebPFree(file);
    }
}

#define TGA_2_BY_2(type, bits, flags) 0, 0, type, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, bits, flags

static void expect_red_corner(const uint8_t *file, size_t size, int x, int y, float alpha)
{
    bitmap image = must_decode(file, size, 2, 2, SAMPLE_U8);
    for (int i = 0; i < 4; i++)
        expect_texel(&image, i % 2, i / 2, (float[]){i == 2 * y + x, 0, 0, alpha}, 1e-6F);
    expect_robust(file, size);
    free(image.rgba);
}

/* The first pixel of each file is red. */
static void tga_starts_at_the_corner_that_it_names(void **state)
{
    (void)state;
    const uint8_t plain[18 + 12] = {TGA_2_BY_2(2, 24, 0), 0, 0, 255};
    const uint8_t runs[] = {TGA_2_BY_2(10, 32, 0x38), 0, 0, 0, 255, 51, 0x82, 0, 0, 0, 51};
    const uint8_t unused_alpha[18 + 16] = {TGA_2_BY_2(2, 32, 0x20), 0, 0, 255};
    const uint8_t palette[] = {0, 1, 1, 0,    0, 2, 0, 24, 0, 0,   0, 0, 2, 0,
                               2, 0, 8, 0x10, 0, 0, 0, 0,  0, 255, 1, 0, 0, 0};
    expect_red_corner(plain, sizeof plain, 0, 1, 1);
    expect_red_corner(runs, sizeof runs, 1, 0, 0.2F);
    expect_red_corner(unused_alpha, sizeof unused_alpha, 0, 0, 1);
    expect_red_corner(palette, sizeof palette, 1, 1, 1);
}

static void names_what_it_cannot_read(void **state)
{
    (void)state;
    const uint8_t huge[] = {0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 24, 0};
    expect_refusal(huge, sizeof huge, GLISK_ERROR_TOO_LARGE, "65535 x 65535 pixels, more than the limit image_pixels");
    expect_refusal("", 0, GLISK_ERROR_INVALID, "is empty");
    expect_refusal("II*\0....", 8, GLISK_ERROR_INVALID, "TIFF");
    expect_refusal("RIFF\4\0\0\0WAVE", 12, GLISK_ERROR_INVALID, "not a WebP");
    expect_refusal("<!DOCTYPE html><html>", 21, GLISK_ERROR_INVALID, "is not a PNG");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_of_every_kind_keeps_its_values),
        cmocka_unit_test(integers_are_srgb_in_an_environment),
        cmocka_unit_test(jpeg_of_every_kind_keeps_its_colours_and_is_upright),
        cmocka_unit_test(jpeg_may_have_stray_bytes_but_not_lack_pixels),
        cmocka_unit_test(webp_keeps_colour_and_alpha),
        cmocka_unit_test(tga_starts_at_the_corner_that_it_names),
        cmocka_unit_test(names_what_it_cannot_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
