#include "assets/image/hdr_image.h"
#include "request_fixtures.h"

#define HEADER "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
/* Eight pixels, channel by channel: a run of 128, eight literal values, a run of 32, and a run of the exponent. */
#define ROW(exponent)                                                                                                  \
    "\2\2\0\10"                                                                                                        \
    "\210\200"                                                                                                         \
    "\10\0\1\2\3\4\5\6\100"                                                                                            \
    "\210\40"                                                                                                          \
    "\210" exponent

static const char encoded[] = HEADER "-Y 2 +X 8\n" ROW("\201") ROW("\203");
static const char flat[] = "#?RGBE\r\n# no format line\r\n\r\n-Y 1 +X 2\r\n"
                           "\200\100\40\201"
                           "\200\100\40\203";

static hdr_image decode(const char *bytes, size_t size, glisk_error *error)
{
    asset_bytes file = {.bytes = malloc(size ? size : 1), .size = size};
    memcpy(file.bytes, bytes, size);
    glisk_limits limits = glisk_limits_default();
    hdr_image image;
    bool done = hdr_image_decode(&file, &(asset_ref){"sky.hdr", "/map"}, &limits, &image, error);
    assert_int_equal(done, image.rgb != NULL);
    free(file.bytes);
    return image;
}

/* A sample is its mantissa / 256 times 2 to the (exponent - 128). */
static void decodes_both_layouts(void **state)
{
    (void)state;
    glisk_error error;
    hdr_image image = decode(encoded, sizeof encoded - 1, &error);
    assert_true(image.width == 8 && image.height == 2);
    assert_memory_equal(image.rgb, ((float[]){1, 0, 0.25F}), sizeof(float[3]));
    assert_memory_equal(image.rgb + 45, ((float[]){4, 2, 1}), sizeof(float[3]));
    free(image.rgb);
    image = decode(flat, sizeof flat - 1, &error);
    assert_true(image.width == 2 && image.height == 1);
    assert_memory_equal(image.rgb, ((float[]){1, 0.5F, 0.25F, 4, 2, 1}), sizeof(float[6]));
    free(image.rgb);
}

static void refuses_every_truncation(void **state)
{
    (void)state;
    glisk_error error;
    for (size_t size = 0; size < sizeof encoded - 1; size++) {
        assert_null(decode(encoded, size, &error).rgb);
        expect_error(&error, GLISK_ERROR_INVALID, "/map", "sky.hdr");
    }
    for (size_t size = 0; size < sizeof flat - 1; size++)
        assert_null(decode(flat, size, &error).rgb);
}

#define REFUSES(text, code, words)                                                                                     \
    (assert_null(decode(text, sizeof(text) - 1, &error).rgb), expect_error(&error, code, "/map", words))

static void names_what_is_wrong(void **state)
{
    (void)state;
    glisk_error error;
    REFUSES("<html>", GLISK_ERROR_INVALID, "is not a PNG, JPEG");
    REFUSES("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n", GLISK_ERROR_INVALID, "format");
    REFUSES(HEADER "+Y 1 +X 8\n" ROW("\201"), GLISK_ERROR_INVALID, "row order");
    REFUSES(HEADER "-Y 0 +X 8\n", GLISK_ERROR_INVALID, "size");
    REFUSES(HEADER "-Y 1 +X 8\n" ROW("\201") ROW("\201"), GLISK_ERROR_INVALID, "more rows");
    REFUSES(HEADER "-Y 2 +X 8\n" ROW("\201") "\3" ROW("\201"), GLISK_ERROR_INVALID, "damaged");
    REFUSES(HEADER "-Y 1 +X 8\n\2\2\0\10\0\0\0\0", GLISK_ERROR_INVALID, "damaged");
    REFUSES(HEADER "-Y 99999999999999999999 +X 4294967297\n", GLISK_ERROR_TOO_LARGE, "image_pixels");
}

/* stb_image's failures are reported as a lack of memory, so the checks must let no other through. */
static void survives_any_damaged_byte(void **state)
{
    (void)state;
    for (size_t at = 0; at < sizeof encoded - 1; at++) {
        for (int byte = 0; byte < 256; byte++) {
            char changed[sizeof encoded];
            memcpy(changed, encoded, sizeof encoded);
            changed[at] = (char)byte;
            glisk_error error;
            hdr_image image = decode(changed, sizeof encoded - 1, &error);
            assert_true(image.rgb ? image.width == 8 && image.height == 2 : error.code == GLISK_ERROR_INVALID);
            free(image.rgb);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decodes_both_layouts),
        cmocka_unit_test(refuses_every_truncation),
        cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(survives_any_damaged_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
