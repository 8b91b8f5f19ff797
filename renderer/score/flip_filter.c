#include "score/flip_filter.h"

#include "base/srgb.h"

typedef int32_t whole_lanes __attribute__((vector_size(sizeof(flip_lanes))));

/* A 4K monitor 0.7 m wide, seen from 0.7 m. */
static const double PIXELS_PER_DEGREE = 67.0206;

/* Between linear sRGB and XYZ divided by that of white. */
static const float TO_XYZ[3][3] = {
    {0.4338875F, 0.3762236F, 0.1898889F},
    {0.2126390F, 0.7151690F, 0.0721920F},
    {0.0177502F, 0.1094478F, 0.8728020F},
};
static const float TO_RGB[3][3] = {
    {3.0803959F, -1.5373789F, -0.5430171F},
    {-0.9212219F, 1.8759653F, 0.0452566F},
    {0.0528735F, -0.2039769F, 1.1511035F},
};

static void transform(const float matrix[3][3], const flip_lanes from[3], flip_lanes to[3])
{
    for (int i = 0; i < 3; i++)
        to[i] = matrix[i][0] * from[0] + matrix[i][1] * from[1] + matrix[i][2] * from[2];
}

/* Scales the positive weights to a sum of 1, and the negative ones to -1. Returns the sum that the positive had. */
static double balance(float *kernel)
{
    double sums[2] = {0};
    for (int i = 0; i < FLIP_TAPS; i++)
        sums[kernel[i] < 0] += fabsf(kernel[i]);
    for (int i = 0; i < FLIP_TAPS; i++)
        kernel[i] /= sums[kernel[i] < 0];
    return sums[0];
}

/* One Gaussian of a contrast sensitivity function. Returns its weight in two dimensions. */
static double make_sensitivity(float kernel[FLIP_TAPS], double amplitude, double width)
{
    for (int i = 0; i < FLIP_TAPS; i++) {
        double degrees = (i - FLIP_RADIUS) / PIXELS_PER_DEGREE;
        double weight = exp(-M_PI * M_PI * degrees * degrees / width);
        kernel[i] = weight > 1e-9 ? weight : 0; /* the far tail would only make slow, subnormal products */
    }
    double sum = balance(kernel);
    return amplitude * sqrt(M_PI / width) * sum * sum;
}

/* A Gaussian and its first two derivatives. */
static void make_detectors(float kernels[FILTER_COUNT][FLIP_TAPS])
{
    double sigma = 0.041 * PIXELS_PER_DEGREE;
    for (int i = 0; i < FLIP_TAPS; i++) {
        double x = i - FLIP_RADIUS, spread = x * x / (sigma * sigma);
        double bell = fabs(x) <= ceil(3 * sigma) ? exp(-spread / 2) : 0;
        kernels[FILTER_SMOOTH][i] = bell;
        kernels[FILTER_EDGE][i] = -x * bell;
        kernels[FILTER_POINT][i] = (spread - 1) * bell;
    }
    balance(kernels[FILTER_SMOOTH]);
    balance(kernels[FILTER_EDGE]);
    balance(kernels[FILTER_POINT]);
}

void flip_init(flip_filter *state, const glisk_image *image)
{
    state->image = image;
    for (int i = 0; i < 256; i++)
        state->linear[i] = srgb_decode(i / 255.0);
    make_sensitivity(state->kernels[FILTER_LUMINANCE], 1, 0.0047);
    make_sensitivity(state->kernels[FILTER_RED_GREEN], 1, 0.0053);
    double wide = make_sensitivity(state->kernels[FILTER_BLUE_WIDE], 34.1, 0.04);
    double narrow = make_sensitivity(state->kernels[FILTER_BLUE_NARROW], 13.5, 0.025);
    state->wide_share = wide / (wide + narrow);
    make_detectors(state->kernels);
}

static int64_t nearest_index(int64_t index, uint32_t count)
{
    return index < 0 ? 0 : index < count ? index : count - 1;
}

/* Luminance, red-green and blue-yellow of a row of the strip, with the filters' margin on both sides. */
static void read_opponents(const flip_filter *state, int64_t row, float planes[3][FLIP_STRIP + 2 * FLIP_RADIUS])
{
    const glisk_image *image = state->image;
    const float *linear = state->linear;
    const uint8_t *pixels = (const uint8_t *)image->pixels + nearest_index(row, image->height) * image->width * 4;
    for (int64_t x = 0; x < state->columns + 2 * FLIP_RADIUS; x += FLIP_LANES) {
        const uint8_t *at[FLIP_LANES];
        for (int lane = 0; lane < FLIP_LANES; lane++)
            at[lane] = pixels + nearest_index(state->left + x + lane - FLIP_RADIUS, image->width) * 4;
        flip_lanes rgb[3], xyz[3];
        for (int i = 0; i < 3; i++)
            rgb[i] = (flip_lanes){linear[at[0][i]], linear[at[1][i]], linear[at[2][i]], linear[at[3][i]]};
        transform(TO_XYZ, rgb, xyz);
        *(flip_lanes *)&planes[0][x] = xyz[1];
        *(flip_lanes *)&planes[1][x] = xyz[0] - xyz[1];
        *(flip_lanes *)&planes[2][x] = xyz[1] - xyz[2];
    }
}

static void filter_across(const float *restrict kernel, const float *restrict from, float *restrict to, uint32_t count)
{
    for (size_t x = 0; x < count; x += FLIP_LANES) {
        flip_lanes sum = {0};
#pragma GCC unroll FLIP_TAPS
        for (size_t i = 0; i < FLIP_TAPS; i++)
            sum += kernel[i] * *(const flip_lanes *)&from[x + i];
        *(flip_lanes *)&to[x] = sum;
    }
}

void flip_next_row(flip_filter *state)
{
    static const int SOURCES[FILTER_COUNT] = {[FILTER_RED_GREEN] = 1, [FILTER_BLUE_WIDE] = 2, [FILTER_BLUE_NARROW] = 2};
    float planes[3][FLIP_STRIP + 2 * FLIP_RADIUS];
    read_opponents(state, ++state->row + FLIP_RADIUS, planes);
    int64_t newest = (state->row + 2 * FLIP_RADIUS) % FLIP_TAPS;
    for (int filter = 0; filter < FILTER_COUNT; filter++)
        filter_across(state->kernels[filter], planes[SOURCES[filter]], state->across[newest][filter], state->columns);
    for (int i = 0; i < FLIP_TAPS; i++)
        state->window[i] = (const float *)state->across[(newest + 1 + i) % FLIP_TAPS];
}

void flip_begin_strip(flip_filter *state, uint32_t left)
{
    state->left = left;
    state->columns = state->image->width - left < FLIP_STRIP ? state->image->width - left : FLIP_STRIP;
    state->row = -FLIP_TAPS;
    while (state->row < -1)
        flip_next_row(state);
}

static flip_lanes choose(whole_lanes condition, flip_lanes yes, flip_lanes no)
{
    return (flip_lanes)((condition & (whole_lanes)yes) | (~condition & (whole_lanes)no));
}

/* For values from 0 to 1. A third of the exponent's bits is within 4%, and two steps of Halley's method finish. */
static flip_lanes cube_root(flip_lanes value)
{
    flip_lanes third = __builtin_convertvector((whole_lanes)value, flip_lanes) * (1 / 3.0F);
    flip_lanes root = (flip_lanes)(__builtin_convertvector(third, whole_lanes) + 0x2a510000);
    for (int step = 0; step < 2; step++) {
        flip_lanes cube = root * root * root;
        root *= (cube + 2 * value) / (2 * cube + value);
    }
    return root;
}

flip_color flip_color_of(const flip_lanes rgb[3])
{
    const float knee = 6 / 29.0F;
    const flip_lanes zero = {0};
    flip_lanes clipped[3], xyz[3];
    for (int i = 0; i < 3; i++)
        clipped[i] = choose(rgb[i] < 0, zero, choose(rgb[i] > 1, zero + 1, rgb[i]));
    transform(TO_XYZ, clipped, xyz);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        whole_lanes curved = xyz[i] > knee * knee * knee;
        flip_lanes straight = xyz[i] * (1 / (3 * knee * knee)) + 4 / 29.0F;
        xyz[i] = choose(curved, cube_root(choose(curved, xyz[i], zero + 1)), straight);
    }
    flip_lanes lightness = 116 * xyz[1] - 16;
    return (flip_color){lightness, 5 * lightness * (xyz[0] - xyz[1]), 2 * lightness * (xyz[1] - xyz[2])};
}

/* Every kernel is even or, the edge detector, odd, so rows are taken in pairs. */
static inline flip_lanes filter_down(const flip_filter *state, flip_kernel across, flip_kernel down, uint32_t column)
{
    size_t at = (size_t)across * FLIP_STRIP + column;
    flip_lanes sum = state->kernels[down][FLIP_RADIUS] * *(const flip_lanes *)&state->window[FLIP_RADIUS][at];
#pragma GCC unroll FLIP_RADIUS
    for (int i = 0; i < FLIP_RADIUS; i++) {
        flip_lanes above = *(const flip_lanes *)&state->window[i][at];
        flip_lanes below = *(const flip_lanes *)&state->window[FLIP_TAPS - 1 - i][at];
        sum += state->kernels[down][i] * (down == FILTER_EDGE ? above - below : above + below);
    }
    return sum;
}

static inline flip_lanes strength_squared(const flip_filter *state, flip_kernel detector, uint32_t column)
{
    flip_lanes x = filter_down(state, detector, FILTER_SMOOTH, column);
    flip_lanes y = filter_down(state, FILTER_SMOOTH, detector, column);
    return x * x + y * y;
}

flip_sample flip_sample_at(const flip_filter *state, uint32_t column)
{
    flip_lanes luminance = filter_down(state, FILTER_LUMINANCE, FILTER_LUMINANCE, column);
    flip_lanes red_green = filter_down(state, FILTER_RED_GREEN, FILTER_RED_GREEN, column);
    flip_lanes blue = state->wide_share * filter_down(state, FILTER_BLUE_WIDE, FILTER_BLUE_WIDE, column) +
                      (1 - state->wide_share) * filter_down(state, FILTER_BLUE_NARROW, FILTER_BLUE_NARROW, column);
    flip_lanes xyz[3] = {luminance + red_green, luminance, luminance - blue}, rgb[3];
    transform(TO_RGB, xyz, rgb);
    return (flip_sample){flip_color_of(rgb), strength_squared(state, FILTER_EDGE, column),
                         strength_squared(state, FILTER_POINT, column)};
}
