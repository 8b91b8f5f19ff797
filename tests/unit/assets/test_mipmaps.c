/* Each level of a mip chain against the mean of the texels above it, worked out in doubles. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "assets/image/mipmaps.h"
#include "base/srgb.h"

/* Large enough for a second thread. */
enum { WIDTH = 1024, HEIGHT = 512 };

/* Noise that grows brighter row by row, so that the darkest levels are met too. */
static bitmap noise(void)
{
    uint8_t *rgba = malloc((size_t)4 * WIDTH * HEIGHT);
    uint32_t state = 1;
    for (size_t i = 0; i < (size_t)4 * WIDTH * HEIGHT; i++) {
        state = state * 1664525 + 1013904223;
        rgba[i] = (uint8_t)((state >> 16) % (1 + i / (8 * (size_t)WIDTH)));
    }
    return (bitmap){WIDTH, HEIGHT, SAMPLE_U8, .rgba = rgba};
}

static double worst_error(const uint8_t *texels, mip_level large, mip_level small, bool color)
{
    double worst = 0;
    for (size_t i = 0; i < (size_t)4 * small.width * small.height; i++) {
        size_t x = i / 4 % small.width, y = i / 4 / small.width;
        bool light = color && i % 4 < 3;
        double mean = 0;
        for (size_t k = 0; k < 4; k++) {
            size_t texel = large.first + (2 * y + k / 2) * large.width + 2 * x + k % 2;
            double value = texels[4 * texel + i % 4] / 255.0;
            mean += (light ? srgb_decode(value) : value) / 4;
        }
        worst = fmax(worst, fabs(255 * (light ? srgb_encode((float)mean) : mean) - texels[4 * small.first + i]));
    }
    return worst;
}

static void a_level_is_the_mean_of_four_texels(void **state)
{
    (void)state;
    bitmap image = noise();
    size_t bytes = 4 * mipmaps_texel_count(&image), skipped = mipmaps_texels_as_stored(&image, 0) - 100;
    uint8_t *texels = calloc(bytes, 1), *partial = calloc(bytes, 1);
    for (int color = 0; color < 2; color++) {
        mipmaps chain;
        glisk_error error;
        assert_true(mipmaps_build(&image, color, 0, 0, texels, &chain, &error));
        assert_memory_equal(texels, image.rgba, (size_t)4 * WIDTH * HEIGHT);
        /* Rounding to a level costs a half, and the table of light a tenth. */
        for (int i = 1; chain.levels[i - 1].height > 1; i++)
            assert_true(worst_error(texels, chain.levels[i - 1], chain.levels[i], color) <= 0.61);
        assert_true(mipmaps_build(&image, color, 0, skipped, partial, &chain, &error));
        assert_memory_equal(partial + 4 * skipped, texels + 4 * skipped, bytes - 4 * skipped);
    }
    free(partial);
    free(texels);
    free(image.rgba);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_level_is_the_mean_of_four_texels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
