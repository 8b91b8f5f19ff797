#include "bitmap_fixtures.h"

#include <glad/gl.h>

#include "gpu/context.h"

#define CODE(text) ((text)[0] | (text)[1] << 8 | (text)[2] << 16 | (uint32_t)(text)[3] << 24)

/* The header as 32-bit words. */
enum { HEIGHT = 3, WIDTH, LEVELS = 7, FORMAT_FLAGS = 20, FOUR_CC, DXGI = 32, DIMENSION, MISC };

typedef struct {
    uint32_t words[37 + 128 * 128];
    size_t size;
} dds_file;

/* `dxgi` 0 makes an old header, whose format the caller fills in. */
static void make_dds(dds_file *file, uint32_t dxgi, uint32_t width, uint32_t height, const void *data, size_t size)
{
    *file = (dds_file){{CODE("DDS "), 124, 0x1007, height, width, [19] = 32, 4, CODE("DX10"), [DXGI] = dxgi, 3, 0, 1},
                       (dxgi ? 148 : 128) + size};
    memcpy(file->words + (dxgi ? 37 : 32), data, size);
}

static int open_software_device(void **state)
{
    static glisk_device devices[GLISK_MAX_DEVICES];
    static gl_context context;
    glisk_error error;
    size_t count = 0;
    *state = &context;
    return glisk_device_list(devices, &count, &error) && context_open((int)count - 1, &context, devices, &error) ? 0
                                                                                                                 : -1;
}

static int close_device(void **state)
{
    context_close(*state);
    return 0;
}

static void decompress_in_driver(GLenum format, int side, const void *blocks, size_t size, float *rgba)
{
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 1, format, side, side);
    glCompressedTextureSubImage2D(texture, 0, 0, 0, side, side, format, (GLsizei)size, blocks);
    glGetTextureImage(texture, 0, GL_RGBA, GL_FLOAT, side * side * (int)sizeof(float[4]), rgba);
    glDeleteTextures(1, &texture);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

/* Random bits are valid blocks, and reach every mode and partition. The specification fixes BC6H and BC7 exactly, and
 * leaves the rounding of the others open. */
static void blocks_decode_as_in_the_driver(void **state)
{
    (void)state;
    enum { SIDE = 254, BLOCKS = 64 * 64, S3TC_DXT1 = 0x83f1, S3TC_DXT3, S3TC_DXT5 };
    static const struct {
        uint32_t dxgi, gl, block_bytes, channels;
        bool signed_bytes;
        float steps; /* of 1/255 */
    } formats[] = {
        {71, S3TC_DXT1, 8, 4, false, 1.01F},
        {74, S3TC_DXT3, 16, 4, false, 1.01F},
        {77, S3TC_DXT5, 16, 4, false, 2.01F},
        {80, GL_COMPRESSED_RED_RGTC1, 8, 1, false, 2.01F},
        {81, GL_COMPRESSED_SIGNED_RED_RGTC1, 8, 1, true, 2.5F},
        {83, GL_COMPRESSED_RG_RGTC2, 16, 2, false, 2.01F},
        {84, GL_COMPRESSED_SIGNED_RG_RGTC2, 16, 2, true, 2.5F},
        {95, GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, 16, 4, false, 0},
        {96, GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT, 16, 4, false, 0},
        {98, GL_COMPRESSED_RGBA_BPTC_UNORM, 16, 4, false, 0.01F},
    };
    static uint8_t blocks[BLOCKS * 16];
    static float expected[SIDE * SIDE * 4];
    static dds_file file;
    uint32_t seed = 1;
    for (size_t f = 0; f < COUNT(formats); f++) {
        size_t size = BLOCKS * formats[f].block_bytes;
        for (size_t i = 0; i < size; i++)
            blocks[i] = (uint8_t)(next_random(&seed) >> 16);
        /* BC7's mode is the lowest set bit. */
        for (size_t i = 0; formats[f].dxgi == 98 && i < BLOCKS; i++)
            blocks[16 * i] = (uint8_t)((blocks[16 * i] | 1) << i % 8);
        decompress_in_driver(formats[f].gl, SIDE, blocks, size, expected);
        make_dds(&file, formats[f].dxgi, SIDE, SIDE, blocks, size);
        bitmap image = must_decode(file.words, file.size, SIDE, SIDE, formats[f].steps ? SAMPLE_U8 : SAMPLE_FLOAT);
        assert_int_equal(image.two_channel, formats[f].channels == 2);
        for (size_t i = 0; i < COUNT(expected); i++) {
            float wanted = formats[f].signed_bytes ? expected[i] / 2 + 0.5F : fmaxf(expected[i], -65504);
            if (i % 4 < formats[f].channels && fabsf(bitmap_sample(&image, i) - wanted) > formats[f].steps / 255)
                fail_msg("sample %zu of format %u is %g, not %g", i, formats[f].dxgi, bitmap_sample(&image, i), wanted);
        }
        free(image.rgba);
    }
}

static void expect_only_texel(const dds_file *file, sample_type type, const float rgba[4])
{
    bitmap image = must_decode(file->words, file->size, 1, 1, type);
    expect_texel(&image, 0, 0, rgba, 1e-6F);
    free(image.rgba);
    expect_robust(file->words, file->size);
}

static void reads_plain_formats(void **state)
{
    (void)state;
    static const struct {
        uint32_t dxgi, old_code;
        sample_type type;
        size_t size;
        uint32_t texel[4];
        float rgba[4];
    } cases[] = {
        {61, 0, SAMPLE_U8, 1, {51}, {0.2F, 0.2F, 0.2F, 1}},
        {49, 0, SAMPLE_U8, 2, {0x6633}, {0.2F, 0.4F, 0, 1}},
        {29, 0, SAMPLE_U8, 4, {0xcc996633}, {0.2F, 0.4F, 0.6F, 0.8F}},
        {87, 0, SAMPLE_U8, 4, {0xcc996633}, {0.6F, 0.4F, 0.2F, 0.8F}},
        {56, 0, SAMPLE_U16, 2, {1000}, {1000 / 65535.F, 1000 / 65535.F, 1000 / 65535.F, 1}},
        {54, 0, SAMPLE_FLOAT, 2, {0xc000}, {-2, -2, -2, 1}},
        {41, 0, SAMPLE_FLOAT, 4, {0x49800000}, {1 << 20, 1 << 20, 1 << 20, 1}},
        {0, 113, SAMPLE_FLOAT, 8, {0x40003c00, 0x38007c00}, {1, 2, 65504, 0.5F}},
        {2, 0, SAMPLE_FLOAT, 16, {0x3f800000, 0x40000000, 0x7fc00000, 0x3f000000}, {1, 2, 0, 0.5F}},
        {0, CODE("ATI1"), SAMPLE_U8, 8, {51}, {0.2F, 0.2F, 0.2F, 1}},
    };
    static dds_file file;
    for (size_t i = 0; i < COUNT(cases); i++) {
        make_dds(&file, cases[i].dxgi, 1, 1, cases[i].texel, cases[i].size);
        if (cases[i].old_code)
            file.words[FOUR_CC] = cases[i].old_code;
        expect_only_texel(&file, cases[i].type, cases[i].rgba);
    }
}

static void reads_formats_given_by_masks(void **state)
{
    (void)state;
    static dds_file file;
    make_dds(&file, 0, 1, 1, (uint8_t[]){51, 102, 153}, 3);
    memcpy(file.words + FORMAT_FLAGS, (uint32_t[]){0x40, 0, 24, 0xff0000, 0xff00, 0xff, 0xff000000}, 28);
    expect_only_texel(&file, SAMPLE_U8, (float[]){0.6F, 0.4F, 0.2F, 1});
    file.size--;
    memcpy(file.words + FORMAT_FLAGS, (uint32_t[]){0x20001, 0, 16, 0xff, 0, 0, 0xff00}, 28);
    expect_only_texel(&file, SAMPLE_U8, (float[]){0.2F, 0.2F, 0.2F, 0.4F});
}

/* Each texel holds its own direction plus 1, and is placed by OpenGL's table of cube faces. */
static void cube_map_keeps_each_direction(void **state)
{
    (void)state;
    enum { SIDE = 16, FACE = 256 + 64 + 16 + 4 + 1 };
    static float texels[6][FACE][3];
    for (int i = 0; i < 6 * SIDE * SIDE; i++) {
        int face = i / (SIDE * SIDE), row = i / SIDE % SIDE, column = i % SIDE;
        float s = (2.F * column + 1) / SIDE - 1, t = (2.F * row + 1) / SIDE - 1;
        const float faces[6][3] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
        for (int c = 0; c < 3; c++)
            texels[face][row * SIDE + column][c] = 1 + faces[face][c] / sqrtf(1 + s * s + t * t);
    }
    static dds_file file;
    make_dds(&file, 6, SIDE, SIDE, texels, sizeof texels);
    file.words[LEVELS] = 5;
    file.words[MISC] = 4;
    hdr_image map = must_decode_environment(file.words, file.size);
    assert_true(map.width == 4 * SIDE && map.height == 2 * SIDE);
    for (int i = 0; i < map.width * map.height; i++) {
        int row = i / map.width;
        double around = 2 * M_PI * ((i % map.width + 0.5) / map.width - 0.5), polar = M_PI * (row + 0.5) / map.height;
        const double direction[] = {sin(polar) * cos(around), cos(polar), sin(polar) * sin(around)};
        for (int c = 0; c < 3; c++)
            assert_true(fabs(map.rgb[3 * i + c] - 1 - direction[c]) < 0.03);
    }
    free(map.rgb);
    expect_refusal(file.words, file.size, GLISK_ERROR_INVALID, "cube map");
}

static void names_what_is_wrong(void **state)
{
    (void)state;
    static const struct {
        int word;
        uint32_t value;
        glisk_error_code code;
        const char *words;
    } cases[] = {
        {DXGI, 200, GLISK_ERROR_INVALID, "DXGI format 200"},
        {FOUR_CC, CODE("DXT2"), GLISK_ERROR_INVALID, "DXT2"},
        {DIMENSION, 4, GLISK_ERROR_INVALID, "volume"},
        {LEVELS, UINT32_MAX, GLISK_ERROR_INVALID, "cut short"},
        {WIDTH, 0, GLISK_ERROR_INVALID, "0 x 4"},
        {HEIGHT, UINT32_MAX, GLISK_ERROR_TOO_LARGE, "image_pixels"},
    };
    static dds_file file;
    for (size_t i = 0; i < COUNT(cases); i++) {
        make_dds(&file, 98, 4, 4, (uint8_t[16]){1}, 16);
        file.words[cases[i].word] = cases[i].value;
        expect_refusal(file.words, file.size, cases[i].code, cases[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(blocks_decode_as_in_the_driver, open_software_device, close_device),
        cmocka_unit_test(reads_plain_formats),
        cmocka_unit_test(reads_formats_given_by_masks),
        cmocka_unit_test(cube_map_keeps_each_direction),
        cmocka_unit_test(names_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
