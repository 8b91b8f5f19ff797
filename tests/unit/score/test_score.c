#include <math.h>

#include "glisk/score.h"
#include "request_fixtures.h"

/* Coloured ramps under a checkerboard, both of which `shift` moves. Alpha varies too. */
static glisk_image make_pattern(uint32_t width, uint32_t height, uint32_t shift)
{
    glisk_image image = {
        GLISK_IMAGE_COLOR, GLISK_FORMAT_PNG, width, height, 4, .pixels = malloc((size_t)width * height * 4)};
    uint8_t *sample = image.pixels;
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            for (uint32_t c = 0; c < 4; c++)
                *sample++ = (uint8_t)(x * (3 + c) + y * (7 - shift) * c + ((x + shift) / 5 + y / 3) % 2 * 90);
    return image;
}

static glisk_score score_of(const glisk_image *reference, const glisk_image *test, glisk_image *map)
{
    glisk_score score;
    glisk_error error;
    assert_true(glisk_score_images(reference, test, &score, map, &error));
    return score;
}

/* The figures are those of tests/support/flip.py, for sizes below the filters' and across the strips. */
static void flip_agrees_with_the_python_tool(void **state)
{
    (void)state;
    static const struct {
        uint32_t width, height;
        double flip;
    } CASES[] = {{1, 1, 0.737457}, {2, 3, 0.751693}, {1, 40, 0.751667}, {257, 5, 0.679669}, {515, 33, 0.709879}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        glisk_image reference = make_pattern(CASES[i].width, CASES[i].height, 0);
        glisk_image test = make_pattern(CASES[i].width, CASES[i].height, 5);
        assert_true(fabs(score_of(&reference, &test, NULL).flip - CASES[i].flip) < 2e-5);
        free(reference.pixels);
        free(test.pixels);
    }
}

static void alpha_is_ignored_and_psnr_counts_levels(void **state)
{
    (void)state;
    glisk_image reference = make_pattern(30, 20, 0), test = make_pattern(30, 20, 0);
    uint8_t *samples = test.pixels;
    for (size_t i = 3; i < glisk_image_bytes(&test); i += 4)
        samples[i] ^= 0xff;
    glisk_score equal = score_of(&reference, &test, NULL);
    assert_true(equal.flip == 0 && equal.psnr == INFINITY);
    for (size_t i = 0; i < glisk_image_bytes(&test); i++)
        samples[i] ^= 4;
    assert_true(fabs(score_of(&reference, &test, NULL).psnr - 20 * log10(255 / 4.0)) < 1e-9);
    free(reference.pixels);
    free(test.pixels);
}

static void the_map_is_black_beyond_the_reach_of_a_difference(void **state)
{
    (void)state;
    enum { WIDTH = 290, HEIGHT = 40, X = 258, Y = 25, REACH = 10 };
    glisk_image reference = make_pattern(WIDTH, HEIGHT, 0), test = make_pattern(WIDTH, HEIGHT, 0), map;
    ((uint8_t *)test.pixels)[(Y * WIDTH + X) * 4 + 1] ^= 0x80;
    score_of(&reference, &test, &map);
    assert_true(map.width == WIDTH && map.height == HEIGHT && map.channels == 3 && map.format == GLISK_FORMAT_PNG);
    const uint8_t(*pixels)[WIDTH][4] = map.pixels;
    assert_true(pixels[Y][X][0] > 0 && pixels[Y][X - 3][2] > 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            if (abs(x - X) > REACH || abs(y - Y) > REACH)
                assert_memory_equal(pixels[y][x], "\0\0\0", 3);
    free(reference.pixels);
    free(test.pixels);
    free(map.pixels);
}

static void other_sizes_and_formats_are_refused(void **state)
{
    (void)state;
    glisk_image reference = make_pattern(4, 2, 0), test = reference;
    glisk_score score;
    glisk_error error;
    test.width = 2;
    assert_false(glisk_score_images(&reference, &test, &score, NULL, &error));
    assert_string_equal(error.detail, "the picture is 2x2, but its reference is 4x2");
    test.width = 4;
    test.format = GLISK_FORMAT_EXR;
    assert_false(glisk_score_images(&reference, &test, &score, NULL, &error));
    assert_int_equal(error.code, GLISK_ERROR_INVALID);
    free(reference.pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flip_agrees_with_the_python_tool),
        cmocka_unit_test(alpha_is_ignored_and_psnr_counts_levels),
        cmocka_unit_test(the_map_is_black_beyond_the_reach_of_a_difference),
        cmocka_unit_test(other_sizes_and_formats_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
