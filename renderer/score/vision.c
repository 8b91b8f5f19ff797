#include "score/vision.h"

#include "base/srgb.h"

typedef int32_t whole_lanes __attribute__((vector_size(sizeof(vision_lanes))));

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

static void transform(const float matrix[3][3], const vision_lanes from[3], vision_lanes to[3])
{
    for (int i = 0; i < 3; i++)
        to[i] = matrix[i][0] * from[0] + matrix[i][1] * from[1] + matrix[i][2] * from[2];
}

/* Scales the positive weights to a sum of 1, and the negative ones to -1. Returns the sum that the positive had. */
static double balance(float *kernel)
{
    double sums[2] = {0};
    for (int i = 0; i < VISION_TAPS; i++)
        sums[kernel[i] < 0] += fabsf(kernel[i]);
    for (int i = 0; i < VISION_TAPS; i++)
        kernel[i] /= sums[kernel[i] < 0];
    return sums[0];
}

/* One Gaussian of a contrast sensitivity function. Returns its weight in two dimensions. */
static double make_sensitivity(float kernel[VISION_TAPS], double amplitude, double width)
{
    for (int i = 0; i < VISION_TAPS; i++) {
        double degrees = (i - VISION_RADIUS) / PIXELS_PER_DEGREE;
        double weight = exp(-M_PI * M_PI * degrees * degrees / width);
        kernel[i] = weight > 1e-9 ? weight : 0; /* the far tail would only make slow, subnormal products */
    }
    double sum = balance(kernel);
    return amplitude * sqrt(M_PI / width) * sum * sum;
}

/* A Gaussian and its first two derivatives. */
static void make_detectors(float kernels[FILTER_COUNT][VISION_TAPS])
{
    double sigma = 0.041 * PIXELS_PER_DEGREE;
    for (int i = 0; i < VISION_TAPS; i++) {
        double x = i - VISION_RADIUS, spread = x * x / (sigma * sigma);
        double bell = fabs(x) <= ceil(3 * sigma) ? exp(-spread / 2) : 0;
        kernels[FILTER_SMOOTH][i] = bell;
        kernels[FILTER_EDGE][i] = -x * bell;
        kernels[FILTER_POINT][i] = (spread - 1) * bell;
    }
    balance(kernels[FILTER_SMOOTH]);
    balance(kernels[FILTER_EDGE]);
    balance(kernels[FILTER_POINT]);
}

void vision_init(vision *eye, const glisk_image *image)
{
    eye->image = image;
    for (int i = 0; i < 256; i++)
        eye->linear[i] = srgb_decode(i / 255.0);
    make_sensitivity(eye->kernels[FILTER_LUMINANCE], 1, 0.0047);
    make_sensitivity(eye->kernels[FILTER_RED_GREEN], 1, 0.0053);
    double wide = make_sensitivity(eye->kernels[FILTER_BLUE_WIDE], 34.1, 0.04);
    double narrow = make_sensitivity(eye->kernels[FILTER_BLUE_NARROW], 13.5, 0.025);
    eye->wide_share = wide / (wide + narrow);
    make_detectors(eye->kernels);
}

static int64_t nearest_index(int64_t index, uint32_t count)
{
    return index < 0 ? 0 : index < count ? index : count - 1;
}

/* Luminance, red-green and blue-yellow of a row of the strip, with the filters' margin on both sides. */
static void read_opponents(const vision *eye, int64_t row, float planes[3][VISION_STRIP + 2 * VISION_RADIUS])
{
    const glisk_image *image = eye->image;
    const float *linear = eye->linear;
    const uint8_t *pixels = (const uint8_t *)image->pixels + nearest_index(row, image->height) * image->width * 4;
    for (int64_t x = 0; x < eye->columns + 2 * VISION_RADIUS; x += VISION_LANES) {
        const uint8_t *at[VISION_LANES];
        for (int lane = 0; lane < VISION_LANES; lane++)
            at[lane] = pixels + nearest_index(eye->left + x + lane - VISION_RADIUS, image->width) * 4;
        vision_lanes rgb[3], xyz[3];
        for (int i = 0; i < 3; i++)
            rgb[i] = (vision_lanes){linear[at[0][i]], linear[at[1][i]], linear[at[2][i]], linear[at[3][i]]};
        transform(TO_XYZ, rgb, xyz);
        *(vision_lanes *)&planes[0][x] = xyz[1];
        *(vision_lanes *)&planes[1][x] = xyz[0] - xyz[1];
        *(vision_lanes *)&planes[2][x] = xyz[1] - xyz[2];
    }
}

static void filter_across(const float *restrict kernel, const float *restrict from, float *restrict to, uint32_t count)
{
    for (size_t x = 0; x < count; x += VISION_LANES) {
        vision_lanes sum = {0};
#pragma GCC unroll VISION_TAPS
        for (size_t i = 0; i < VISION_TAPS; i++)
            sum += kernel[i] * *(const vision_lanes *)&from[x + i];
        *(vision_lanes *)&to[x] = sum;
    }
}

void vision_next_row(vision *eye)
{
    static const int SOURCES[FILTER_COUNT] = {[FILTER_RED_GREEN] = 1, [FILTER_BLUE_WIDE] = 2, [FILTER_BLUE_NARROW] = 2};
    float planes[3][VISION_STRIP + 2 * VISION_RADIUS];
    read_opponents(eye, ++eye->row + VISION_RADIUS, planes);
    int64_t newest = (eye->row + 2 * VISION_RADIUS) % VISION_TAPS;
    for (int filter = 0; filter < FILTER_COUNT; filter++)
        filter_across(eye->kernels[filter], planes[SOURCES[filter]], eye->across[newest][filter], eye->columns);
    for (int i = 0; i < VISION_TAPS; i++)
        eye->window[i] = (const float *)eye->across[(newest + 1 + i) % VISION_TAPS];
}

void vision_begin_strip(vision *eye, uint32_t left)
{
    eye->left = left;
    eye->columns = eye->image->width - left < VISION_STRIP ? eye->image->width - left : VISION_STRIP;
    eye->row = -VISION_TAPS;
    while (eye->row < -1)
        vision_next_row(eye);
}

static vision_lanes choose(whole_lanes condition, vision_lanes yes, vision_lanes no)
{
    return (vision_lanes)((condition & (whole_lanes)yes) | (~condition & (whole_lanes)no));
}

/* For values from 0 to 1. A third of the exponent's bits is within 4%, and two steps of Halley's method finish. */
static vision_lanes cube_root(vision_lanes value)
{
    vision_lanes third = __builtin_convertvector((whole_lanes)value, vision_lanes) * (1 / 3.0F);
    vision_lanes root = (vision_lanes)(__builtin_convertvector(third, whole_lanes) + 0x2a510000);
    for (int step = 0; step < 2; step++) {
        vision_lanes cube = root * root * root;
        root *= (cube + 2 * value) / (2 * cube + value);
    }
    return root;
}

vision_color vision_color_of(const vision_lanes rgb[3])
{
    const float knee = 6 / 29.0F;
    const vision_lanes zero = {0};
    vision_lanes clipped[3], xyz[3];
    for (int i = 0; i < 3; i++)
        clipped[i] = choose(rgb[i] < 0, zero, choose(rgb[i] > 1, zero + 1, rgb[i]));
    transform(TO_XYZ, clipped, xyz);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        whole_lanes curved = xyz[i] > knee * knee * knee;
        vision_lanes straight = xyz[i] * (1 / (3 * knee * knee)) + 4 / 29.0F;
        xyz[i] = choose(curved, cube_root(choose(curved, xyz[i], zero + 1)), straight);
    }
    vision_lanes lightness = 116 * xyz[1] - 16;
    return (vision_color){lightness, 5 * lightness * (xyz[0] - xyz[1]), 2 * lightness * (xyz[1] - xyz[2])};
}

/* Every kernel is even or, the edge detector, odd, so rows are taken in pairs. */
static inline vision_lanes filter_down(const vision *eye, vision_filter across, vision_filter down, uint32_t column)
{
    size_t at = (size_t)across * VISION_STRIP + column;
    vision_lanes sum = eye->kernels[down][VISION_RADIUS] * *(const vision_lanes *)&eye->window[VISION_RADIUS][at];
#pragma GCC unroll VISION_RADIUS
    for (int i = 0; i < VISION_RADIUS; i++) {
        vision_lanes above = *(const vision_lanes *)&eye->window[i][at];
        vision_lanes below = *(const vision_lanes *)&eye->window[VISION_TAPS - 1 - i][at];
        sum += eye->kernels[down][i] * (down == FILTER_EDGE ? above - below : above + below);
    }
    return sum;
}

static inline vision_lanes strength_squared(const vision *eye, vision_filter detector, uint32_t column)
{
    vision_lanes x = filter_down(eye, detector, FILTER_SMOOTH, column);
    vision_lanes y = filter_down(eye, FILTER_SMOOTH, detector, column);
    return x * x + y * y;
}

vision_sample vision_sample_at(const vision *eye, uint32_t column)
{
    vision_lanes luminance = filter_down(eye, FILTER_LUMINANCE, FILTER_LUMINANCE, column);
    vision_lanes red_green = filter_down(eye, FILTER_RED_GREEN, FILTER_RED_GREEN, column);
    vision_lanes blue = eye->wide_share * filter_down(eye, FILTER_BLUE_WIDE, FILTER_BLUE_WIDE, column) +
                        (1 - eye->wide_share) * filter_down(eye, FILTER_BLUE_NARROW, FILTER_BLUE_NARROW, column);
    vision_lanes xyz[3] = {luminance + red_green, luminance, luminance - blue}, rgb[3];
    transform(TO_RGB, xyz, rgb);
    return (vision_sample){vision_color_of(rgb), strength_squared(eye, FILTER_EDGE, column),
                           strength_squared(eye, FILTER_POINT, column)};
}
