#include "glisk/score.h"

#include <math.h>
#include <stdlib.h>

#include "score/flip_filter.h"

typedef struct {
    flip_filter reference, test;
    float farthest; /* the distance from green to blue, the largest that there is */
    uint8_t *map;   /* may be NULL */
} comparison;

/* HyAB, which suits large differences better than a straight line does, compressed. */
static float color_distance(const flip_color *one, const flip_color *other, int lane)
{
    float a = one->a[lane] - other->a[lane], b = one->b[lane] - other->b[lane];
    return powf(fabsf(one->l[lane] - other->l[lane]) + sqrtf(a * a + b * b), 0.7F);
}

static float farthest_distance(void)
{
    const flip_lanes zero = {0};
    flip_color green = flip_color_of((flip_lanes[]){zero, zero + 1, zero});
    flip_color blue = flip_color_of((flip_lanes[]){zero, zero, zero + 1});
    return color_distance(&green, &blue, 0);
}

static float pixel_error(const flip_sample *one, const flip_sample *other, int lane, float farthest)
{
    /* The first 40% of the range of distances gets 95% of the range of errors. */
    float distance = color_distance(&one->color, &other->color, lane) / farthest;
    float color = distance < 0.4F ? distance * (0.95F / 0.4F) : fminf(0.95F + (distance - 0.4F) * (0.05F / 0.6F), 1);
    float edge = fabsf(sqrtf(one->edge_squared[lane]) - sqrtf(other->edge_squared[lane]));
    float point = fabsf(sqrtf(one->point_squared[lane]) - sqrtf(other->point_squared[lane]));
    float feature = sqrtf((edge > point ? edge : point) * (float)M_SQRT1_2);
    return color > 0 ? powf(color, 1 - feature) : 0;
}

/* The ramp grows lighter all the way, so it reads in grey and to colour-blind eyes too. */
static void paint_error(float error, uint8_t pixel[4])
{
    enum { SPANS = 4 };
    static const float RAMP[SPANS + 1][3] = {{0, 0, 0}, {80, 20, 125}, {185, 55, 120}, {250, 135, 95}, {255, 250, 190}};
    float place = error * SPANS;
    int span = place < SPANS ? (int)place : SPANS - 1;
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)lrintf(RAMP[span][i] + (RAMP[span + 1][i] - RAMP[span][i]) * (place - span));
    pixel[3] = 255;
}

/* The sum of the errors in the current row of the current strip. */
static double compare_row(const comparison *pair)
{
    const flip_filter *state = &pair->test;
    size_t first = (size_t)state->row * state->image->width + state->left;
    double sum = 0;
    for (uint32_t column = 0; column < state->columns; column += FLIP_LANES) {
        flip_sample one = flip_sample_at(&pair->reference, column), other = flip_sample_at(state, column);
        for (int lane = 0; lane < FLIP_LANES && column + lane < state->columns; lane++) {
            float error = pixel_error(&one, &other, lane, pair->farthest);
            sum += error;
            if (pair->map)
                paint_error(error, pair->map + (first + column + lane) * 4);
        }
    }
    return sum;
}

static double mean_flip(comparison *pair, const glisk_image *reference, const glisk_image *test)
{
    flip_init(&pair->reference, reference);
    flip_init(&pair->test, test);
    pair->farthest = farthest_distance();
    double sum = 0;
    for (uint32_t left = 0; left < test->width; left += FLIP_STRIP) {
        flip_begin_strip(&pair->reference, left);
        flip_begin_strip(&pair->test, left);
        for (uint32_t row = 0; row < test->height; row++) {
            flip_next_row(&pair->reference);
            flip_next_row(&pair->test);
            sum += compare_row(pair);
        }
    }
    return sum / test->width / test->height;
}

static double peak_signal_to_noise(const uint8_t *one, const uint8_t *other, size_t pixels)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < pixels * 4; i += 4) {
        int red = one[i] - other[i], green = one[i + 1] - other[i + 1], blue = one[i + 2] - other[i + 2];
        sum += red * red + green * green + blue * blue;
    }
    return sum ? 10 * log10(255.0 * 255 * 3 * pixels / sum) : INFINITY;
}

static bool check_pair(const glisk_image *reference, const glisk_image *test, glisk_error *error)
{
    if (reference->format != GLISK_FORMAT_PNG || test->format != GLISK_FORMAT_PNG)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "only 8-bit pictures (format \"png\") can be scored");
    if (reference->width != test->width || reference->height != test->height)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "the picture is %ux%u, but its reference is %ux%u",
                               test->width, test->height, reference->width, reference->height);
    if (!test->width || !test->height)
        return glisk_error_set(error, GLISK_ERROR_INVALID, NULL, "a picture without pixels cannot be scored");
    return true;
}

bool glisk_score_images(const glisk_image *reference, const glisk_image *test, glisk_score *score,
                        glisk_image *error_map, glisk_error *error)
{
    if (!check_pair(reference, test, error))
        return false;
    comparison *pair = malloc(sizeof *pair);
    uint8_t *map = error_map ? malloc(glisk_image_bytes(test)) : NULL;
    if (!pair || (error_map && !map)) {
        free(pair);
        free(map);
        return glisk_error_set(error, GLISK_ERROR_MEMORY, NULL, "out of memory for scoring the picture");
    }
    pair->map = map;
    score->flip = mean_flip(pair, reference, test);
    score->psnr = peak_signal_to_noise(reference->pixels, test->pixels, (size_t)test->width * test->height);
    if (error_map)
        *error_map = (glisk_image){GLISK_IMAGE_COLOR, GLISK_FORMAT_PNG, test->width, test->height, 3, .pixels = map};
    free(pair);
    return true;
}
