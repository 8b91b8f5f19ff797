/* KTX2. The Basis files, and the texels that Basis Universal's tool gives for them, come from fixtures/ktx2/make.py. */
#include "bitmap_fixtures.h"

#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

/* The header and the first level's entry as 32-bit words. */
enum { VK_FORMAT = 3, WIDTH = 5, HEIGHT, DEPTH, LAYERS, FACES, LEVELS, SCHEME, DESCRIPTOR, DESCRIPTOR_SIZE };
enum { PAIRS = 14, PAIRS_SIZE, GLOBAL, LEVEL = 20, LEVEL_SIZE = 22, INFLATED_SIZE = 24 };
/* Bytes of the data format descriptor. */
enum { MODEL = 12, FLAGS = 15, FIRST_CHANNEL = 31, SECOND_CHANNEL = 47 };
enum { RG8 = 16, RGBA8 = 37, RGBA32F = 109, ZSTANDARD = 2, ZLIB = 3 };

typedef struct {
    union {
        uint8_t bytes[16384];
        uint32_t words[4096];
    };
    size_t size;
} test_file;

static const char *const BASIS_FILES[] = {"uastc_modes", "uastc_zstd_mips", "etc1s_alpha_mips", "etc1s_opaque",
                                          "etc1s_grey"};

static test_file fixture(const char *name, const char *extension)
{
    char path[200];
    (void)snprintf(path, sizeof path, "tests/unit/fixtures/ktx2/%s.%s", name, extension);
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    test_file file = {0};
    file.size = fread(file.bytes, 1, sizeof file.bytes, stream);
    assert_true(feof(stream) && fclose(stream) == 0);
    return file;
}

static bitmap tool_texels(const char *name)
{
    test_file png = fixture(name, "png");
    glisk_error error;
    bitmap image = try_decode(png.bytes, png.size, &error);
    if (!image.rgba)
        abort();
    return image;
}

static uint32_t append(test_file *file, const void *bytes, size_t size)
{
    size_t start = (file->size + 3) / 4 * 4;
    memcpy(file->bytes + start, bytes, size);
    file->size = start + size;
    return (uint32_t)start;
}

static test_file make_ktx2(uint32_t vk_format, uint32_t width, uint32_t height, const void *level, size_t size)
{
    test_file file = {.words = {[VK_FORMAT] = vk_format, 1, width, height, [FACES] = 1, 1, 0, 104, 28}, .size = 132};
    memcpy(file.bytes, "\xabKTX 20\xbb\r\n\x1a\n", sizeof(uint32_t[3]));
    file.words[LEVEL] = append(&file, level, size);
    file.words[LEVEL_SIZE] = file.words[INFLATED_SIZE] = (uint32_t)size;
    return file;
}

/* In the place of the file's own key/value data. */
static void set_pair(test_file *file, const char *key, const char *value)
{
    char pair[64];
    uint32_t size = (uint32_t)snprintf(pair, sizeof pair, "%s%c%s", key, 0, value) + 1;
    file->words[PAIRS] = append(file, &size, sizeof size);
    append(file, pair, size);
    file->words[PAIRS_SIZE] = sizeof size + size;
}

static uint8_t *descriptor_of(test_file *file)
{
    return file->bytes + file->words[DESCRIPTOR];
}

static void basis_files_decode_as_in_the_tool(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(BASIS_FILES); i++) {
        test_file file = fixture(BASIS_FILES[i], "ktx2");
        bitmap expected = tool_texels(BASIS_FILES[i]);
        bitmap image = must_decode(file.bytes, file.size, expected.width, expected.height, SAMPLE_U8);
        assert_memory_equal(image.rgba, expected.rgba, (size_t)4 * expected.width * expected.height);
        assert_true(image.translucent == expected.translucent && !image.two_channel);
        free(image.rgba);
        free(expected.rgba);
    }
}

static void the_descriptor_says_which_channels_a_basis_file_holds(void **state)
{
    (void)state;
    enum { R, G, B, A, ZERO, ONE };
    static const struct {
        const char *name, *swizzle;
        uint8_t first, second; /* the channels' ids */
        int sources[4];
    } cases[] = {
        {"etc1s_opaque", NULL, 3, 0, {R, R, R, ONE}},        {"etc1s_alpha_mips", NULL, 3, 15, {R, R, R, A}},
        {"etc1s_alpha_mips", NULL, 3, 4, {R, A, ZERO, ONE}}, {"etc1s_alpha_mips", "rrrg", 3, 4, {R, R, R, A}},
        {"uastc_modes", NULL, 4, 0, {R, R, R, ONE}},         {"uastc_modes", NULL, 5, 0, {R, A, ZERO, ONE}},
        {"uastc_modes", NULL, 6, 0, {R, G, ZERO, ONE}},      {"uastc_modes", "abgr", 3, 0, {A, B, G, R}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        test_file file = fixture(cases[i].name, "ktx2");
        descriptor_of(&file)[FIRST_CHANNEL] = cases[i].first;
        if (cases[i].second)
            descriptor_of(&file)[SECOND_CHANNEL] = cases[i].second;
        if (cases[i].swizzle)
            set_pair(&file, "KTXswizzle", cases[i].swizzle);
        bitmap stored = tool_texels(cases[i].name);
        bitmap image = must_decode(file.bytes, file.size, stored.width, stored.height, SAMPLE_U8);
        for (size_t at = 0; at < (size_t)4 * stored.width * stored.height; at++) {
            int source = cases[i].sources[at % 4];
            int expected = source >= ZERO ? 255 * (source == ONE) : ((uint8_t *)stored.rgba)[at - at % 4 + source];
            assert_int_equal(((uint8_t *)image.rgba)[at], expected);
        }
        assert_int_equal(image.two_channel, cases[i].sources[2] == ZERO);
        free(image.rgba);
        free(stored.rgba);
    }
}

/* One texel, or a flat block, of each. */
static void reads_vulkan_formats(void **state)
{
    (void)state;
    static const struct {
        uint32_t numbers[2], size, data[4];
        sample_type type;
        float rgba[4];
    } cases[] = {
        {{4}, 2, {0xf81f}, SAMPLE_U8, {1, 0, 1, 1}},
        {{9, 15}, 1, {0x33}, SAMPLE_U8, {0.2F, 0.2F, 0.2F, 1}},
        {{16, 22}, 2, {0x6633}, SAMPLE_U8, {0.2F, 0.4F, 0, 1}},
        {{23, 29}, 3, {0x996633}, SAMPLE_U8, {0.2F, 0.4F, 0.6F, 1}},
        {{30, 36}, 3, {0x996633}, SAMPLE_U8, {0.6F, 0.4F, 0.2F, 1}},
        {{37, 43}, 4, {0xcc996633}, SAMPLE_U8, {0.2F, 0.4F, 0.6F, 0.8F}},
        {{44, 50}, 4, {0xcc996633}, SAMPLE_U8, {0.6F, 0.4F, 0.2F, 0.8F}},
        {{64}, 4, {1023 | 341 << 20 | 1 << 30}, SAMPLE_U16, {1, 0, 1 / 3.0F, 1 / 3.0F}},
        {{70}, 2, {0x3333}, SAMPLE_U16, {0.2F, 0.2F, 0.2F, 1}},
        {{77}, 4, {0x66663333}, SAMPLE_U16, {0.2F, 0.4F, 0, 1}},
        {{84}, 6, {0x66663333, 0x9999}, SAMPLE_U16, {0.2F, 0.4F, 0.6F, 1}},
        {{91}, 8, {0x66663333, 0xcccc9999}, SAMPLE_U16, {0.2F, 0.4F, 0.6F, 0.8F}},
        {{76}, 2, {0x4000}, SAMPLE_FLOAT, {2, 2, 2, 1}},
        {{83}, 4, {0x42004000}, SAMPLE_FLOAT, {2, 3, 0, 1}},
        {{90}, 6, {0x42004000, 0xc400}, SAMPLE_FLOAT, {2, 3, -4, 1}},
        {{97}, 8, {0x42004000, 0x38007c00}, SAMPLE_FLOAT, {2, 3, 65504, 0.5F}},
        {{100}, 4, {0x40000000}, SAMPLE_FLOAT, {2, 2, 2, 1}},
        {{103}, 8, {0x40000000, 0x40400000}, SAMPLE_FLOAT, {2, 3, 0, 1}},
        {{106}, 12, {0x40000000, 0x40400000, 0x40800000}, SAMPLE_FLOAT, {2, 3, 4, 1}},
        {{109}, 16, {0x40000000, 0x40400000, 0x40800000, 0x3f000000}, SAMPLE_FLOAT, {2, 3, 4, 0.5F}},
        {{122},
         4,
         {(15 << 6 | 32) | (16 << 6 | 16) << 11 | (14 << 5 | 8) << 22},
         SAMPLE_FLOAT,
         {1.5F, 2.5F, 0.625F, 1}},
        {{123}, 4, {256 | 64 << 9 | 1 << 18 | 20U << 27}, SAMPLE_FLOAT, {16, 4, 0.0625F, 1}},
        {{131, 132}, 8, {0, 0xffffffff}, SAMPLE_U8, {0, 0, 0, 1}},
        {{133, 134}, 8, {0, 0xffffffff}, SAMPLE_U8, {0, 0, 0, 0}},
        {{135, 136}, 16, {0x33333333, 0x33333333, 0xf800}, SAMPLE_U8, {1, 0, 0, 0.2F}},
        {{137, 138}, 16, {0x66, 0, 0x07e0}, SAMPLE_U8, {0, 1, 0, 0.4F}},
        {{139}, 8, {0x33}, SAMPLE_U8, {0.2F, 0.2F, 0.2F, 1}},
        {{140}, 8, {0x7f}, SAMPLE_U8, {1, 1, 1, 1}},
        {{141}, 16, {0x33, 0, 0x66}, SAMPLE_U8, {0.2F, 0.4F, 0, 1}},
        {{142}, 16, {0x7f, 0, 0x81}, SAMPLE_U8, {1, 0, 128 / 255.0F, 1}},
        {{143}, 16, {3 | 1023 << 5}, SAMPLE_FLOAT, {65504, 0, 0, 1}},
        {{144}, 16, {3 | 513 << 5}, SAMPLE_FLOAT, {-65504, 0, 0, 1}},
        {{145, 146}, 16, {0x20 | 127 << 8, 255 << 18}, SAMPLE_U8, {1, 0, 0, 1}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        for (size_t n = 0; n < 2 && cases[i].numbers[n]; n++) {
            test_file file = make_ktx2(cases[i].numbers[n], 1, 1, cases[i].data, cases[i].size);
            bitmap image = must_decode(file.bytes, file.size, 1, 1, cases[i].type);
            expect_texel(&image, 0, 0, cases[i].rgba, 1e-6F);
            free(image.rgba);
        }
    }
}

static const uint8_t TEXELS[2][3][4] = {{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}},
                                        {{13, 14, 15, 16}, {17, 18, 19, 20}, {21, 22, 23, 24}}};

/* A file of 3 x 2 texels that holds the first `size` bytes of TEXELS. */
static test_file supercompressed(uint32_t scheme, size_t size)
{
    uint8_t level[200];
    uLongf made = sizeof level;
    if (scheme == ZLIB)
        assert_int_equal(compress(level, &made, TEXELS[0][0], size), Z_OK);
    else
        made = ZSTD_compress(level, sizeof level, TEXELS, size, 3);
    test_file file = make_ktx2(RGBA8, 3, 2, level, made);
    file.words[SCHEME] = scheme;
    file.words[INFLATED_SIZE] = sizeof TEXELS;
    return file;
}

static void a_supercompressed_level_must_have_just_its_size(void **state)
{
    (void)state;
    for (uint32_t scheme = ZSTANDARD; scheme <= ZLIB; scheme++) {
        test_file file = supercompressed(scheme, sizeof TEXELS);
        bitmap image = must_decode(file.bytes, file.size, 3, 2, SAMPLE_U8);
        assert_memory_equal(image.rgba, TEXELS, sizeof TEXELS);
        free(image.rgba);
        file.words[HEIGHT] = 1;
        file.words[INFLATED_SIZE] = 12;
        expect_refusal(file.bytes, file.size, GLISK_ERROR_INVALID, "do not inflate to 12 bytes");
        file = supercompressed(scheme, sizeof TEXELS - 1);
        expect_refusal(file.bytes, file.size, GLISK_ERROR_INVALID, "do not inflate to 24 bytes");
    }
}

static void orientation_turns_the_picture_upright(void **state)
{
    (void)state;
    static const char *const orientations[] = {"rd", "ld", "ru", "lu"};
    for (size_t i = 0; i < COUNT(orientations); i++) {
        test_file file = make_ktx2(RGBA8, 3, 2, TEXELS, sizeof TEXELS);
        set_pair(&file, "KTXorientation", orientations[i]);
        bitmap image = must_decode(file.bytes, file.size, 3, 2, SAMPLE_U8);
        assert_memory_equal(image.rgba, TEXELS[i / 2][i % 2 * 2], 4);
        assert_int_equal(image.turned, i > 0);
        free(image.rgba);
    }
}

static void an_environment_is_swizzled_before_it_loses_its_alpha(void **state)
{
    (void)state;
    test_file file = make_ktx2(RGBA32F, 2, 1, (float[]){2, 3, 4, 5, 6, 7, 8, 9}, sizeof(float[8]));
    set_pair(&file, "KTXswizzle", "a1r0");
    hdr_image image = must_decode_environment(file.bytes, file.size);
    assert_memory_equal(image.rgb, ((float[]){5, 1, 2, 9, 1, 6}), sizeof(float[6]));
    free(image.rgb);
}

static void names_what_is_wrong_with_a_header(void **state)
{
    (void)state;
    static const struct {
        uint32_t word, value;
        const char *words;
    } cases[] = {
        {2, 0, "first bytes"},
        {FACES, 6, "cube map"},
        {FACES, 0, "0 faces"},
        {LAYERS, 4, "array of 4 layers"},
        {DEPTH, 2, "3D texture"},
        {LEVELS, 33, "33 levels"},
        {SCHEME, 9, "supercompression scheme 9"},
        {SCHEME, 1, "BasisLZ"},
        {VK_FORMAT, 157, "format 157 (ASTC)"},
        {VK_FORMAT, 147, "format 147 (ETC2"},
        {VK_FORMAT, 0, "colour model 0"},
        {VK_FORMAT, RG8, "take 12 bytes, but it has 24"},
        {WIDTH, 0, "0 x 2"},
        {DESCRIPTOR_SIZE, 0, "no data format descriptor"},
        {LEVEL + 1, UINT32_MAX, "cut short"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        test_file file = make_ktx2(RGBA8, 3, 2, TEXELS, sizeof TEXELS);
        file.words[cases[i].word] = cases[i].value;
        expect_refusal(file.bytes, file.size, GLISK_ERROR_INVALID, cases[i].words);
    }
    test_file file = make_ktx2(RGBA8, UINT32_MAX, UINT32_MAX, TEXELS, sizeof TEXELS);
    expect_refusal(file.bytes, file.size, GLISK_ERROR_TOO_LARGE, "image_pixels");
    expect_refusal("\xabKTX 11\xbb\r\n\x1a\n", 12, GLISK_ERROR_INVALID, "is a KTX 1 file");

    file = make_ktx2(RGBA8, 3, 2, TEXELS, sizeof TEXELS);
    set_pair(&file, "KTXswizzle", "rgb");
    expect_refusal(file.bytes, file.size, GLISK_ERROR_INVALID, "KTXswizzle");
    set_pair(&file, "KTXanimData", "");
    expect_refusal(file.bytes, file.size, GLISK_ERROR_INVALID, "video");
    file.words[PAIRS_SIZE]--;
    expect_refusal(file.bytes, file.size, GLISK_ERROR_INVALID, "key/value data");
}

static void names_what_is_wrong_with_a_basis_file(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t section, byte, value;
        const char *words;
    } cases[] = {
        {"uastc_modes", DESCRIPTOR, MODEL, 167, "UASTC HDR"},
        {"uastc_modes", DESCRIPTOR, FLAGS, 1, "premultiplied"},
        {"uastc_modes", DESCRIPTOR, FIRST_CHANNEL, 9, "names channels"},
        {"uastc_modes", LEVEL, 17 * 16, 0x45, "block at texel (4, 4)"},      /* the reserved mode */
        {"uastc_modes", LEVEL, 46 * 16 + 2, 0xb0, "block at texel (56, 8)"}, /* a twelfth partition of mode 3 */
        {"etc1s_grey", GLOBAL, 1, 200, "endpoints cannot"},
        {"etc1s_grey", GLOBAL, 3, 200, "selectors cannot"},
        {"etc1s_grey", GLOBAL, 7, 1, "outside its global data"},
        {"etc1s_grey", GLOBAL, 12, 1, "Huffman tables"},
        {"etc1s_grey", GLOBAL, 20, 2, "earlier frame"},
        {"etc1s_grey", GLOBAL, 25, 1, "outside its level"},
        {"etc1s_grey", GLOBAL, 28, 9, "ETC1S block"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        test_file file = fixture(cases[i].name, "ktx2");
        file.bytes[file.words[cases[i].section] + cases[i].byte] = (uint8_t)cases[i].value;
        expect_refusal(file.bytes, file.size, GLISK_ERROR_INVALID, cases[i].words);
    }
}

static void survives_damage(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(BASIS_FILES); i++) {
        test_file file = fixture(BASIS_FILES[i], "ktx2");
        expect_robust(file.bytes, file.size);
    }
    test_file file = supercompressed(ZLIB, sizeof TEXELS);
    expect_robust(file.bytes, file.size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(basis_files_decode_as_in_the_tool),
        cmocka_unit_test(the_descriptor_says_which_channels_a_basis_file_holds),
        cmocka_unit_test(reads_vulkan_formats),
        cmocka_unit_test(a_supercompressed_level_must_have_just_its_size),
        cmocka_unit_test(orientation_turns_the_picture_upright),
        cmocka_unit_test(an_environment_is_swizzled_before_it_loses_its_alpha),
        cmocka_unit_test(names_what_is_wrong_with_a_header),
        cmocka_unit_test(names_what_is_wrong_with_a_basis_file),
        cmocka_unit_test(survives_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
