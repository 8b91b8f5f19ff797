#include "assets/image/hdr_image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "assets/image/codecs.h"
#include "base/srgb.h"

/* The linear value of each code of an integer type. The caller frees it. */
static float *srgb_table(sample_type type)
{
    size_t levels = type == SAMPLE_U8 ? 256 : 65536;
    float *light = malloc(levels * sizeof *light);
    for (size_t i = 0; light && i < levels; i++)
        light[i] = (float)srgb_decode((double)i / (double)(levels - 1));
    return light;
}

static size_t integer_sample(const bitmap *image, size_t index)
{
    return image->type == SAMPLE_U8 ? ((const uint8_t *)image->rgba)[index] : ((const uint16_t *)image->rgba)[index];
}

/* In the same memory: from the end for integers, whose texels grow, and from the start for floats. */
static void convert_texels(const decoding *d, const float *linear_of)
{
    const bitmap image = d->image;
    size_t count = (size_t)image.width * (size_t)image.height, stride = decoding_samples(d);
    for (size_t n = 0; n < count; n++) {
        size_t i = image.type == SAMPLE_FLOAT ? n : count - 1 - n;
        float alpha = d->environment ? 1 : bitmap_sample(&image, 4 * i + 3), rgb[3];
        for (size_t c = 0; c < 3; c++) {
            float value =
                linear_of ? linear_of[integer_sample(&image, 4 * i + c)] : bitmap_sample(&image, stride * i + c);
            rgb[c] = value > 0 ? alpha * value : 0;
        }
        memcpy((uint8_t *)image.rgba + i * sizeof rgb, rgb, sizeof rgb);
    }
}

static bool resize_to_rgb(bitmap *image)
{
    void *resized = realloc(image->rgba, sizeof(float[3]) * image->width * image->height);
    image->rgba = resized ? resized : image->rgba;
    return resized;
}

/* Leaves three linear floats a texel, none negative. Unless it is an environment, the image is laid over black. */
static bool linearize(decoding *d, bool srgb)
{
    bool integers = d->image.type != SAMPLE_FLOAT;
    float *linear_of = srgb && integers ? srgb_table(d->image.type) : NULL;
    bool done = !integers || ((linear_of || !srgb) && resize_to_rgb(&d->image));
    if (done)
        convert_texels(d, linear_of);
    free(linear_of);
    d->image.type = SAMPLE_FLOAT;
    return (done && resize_to_rgb(&d->image)) || decoding_out_of_memory(d);
}

/* The face that a direction meets, and where: from -1 to 1, rightward and downward. Direct3D and OpenGL agree. */
static int cube_face(double x, double y, double z, double *s, double *t)
{
    double major = fmax(fabs(x), fmax(fabs(y), fabs(z)));
    if (major == fabs(y)) {
        *s = x / major;
        *t = z / y;
        return y > 0 ? 2 : 3;
    }
    *t = -y / major;
    *s = major == fabs(x) ? -z / x : x / z;
    if (major == fabs(x))
        return x > 0 ? 0 : 1;
    return z > 0 ? 4 : 5;
}

static void sample_cube(const bitmap *cube, double x, double y, double z, float rgb[3])
{
    double s, t, last = cube->width - 1;
    size_t side = (size_t)cube->width, face = (size_t)cube_face(x, y, z, &s, &t);
    double column = fmin(fmax((s + 1) * cube->width / 2 - 0.5, 0), last);
    double row = fmin(fmax((t + 1) * cube->width / 2 - 0.5, 0), last);
    const float *corner = (const float *)cube->rgba + 3 * ((face * side + (size_t)row) * side + (size_t)column);
    size_t right = column < last ? 3 : 0, down = row < last ? 3 * side : 0;
    double across = column - floor(column), along = row - floor(row);
    for (size_t c = 0; c < 3; c++)
        rgb[c] = (float)((corner[c] * (1 - across) + corner[c + right] * across) * (1 - along) +
                         (corner[c + down] * (1 - across) + corner[c + down + right] * across) * along);
}

/* Four faces span the horizon, so the map is four faces wide. */
static bool cube_to_equirectangular(decoding *d)
{
    bitmap cube = d->image;
    d->image.rgba = NULL;
    bool done = decoding_allocate(d, 4 * (int64_t)cube.width, 2 * (int64_t)cube.width, SAMPLE_FLOAT);
    float *texel = d->image.rgba;
    for (int row = 0; done && row < d->image.height; row++) {
        double polar = M_PI * (row + 0.5) / d->image.height, ring = sin(polar), up = cos(polar);
        for (int column = 0; column < d->image.width; column++, texel += 3) {
            double around = 2 * M_PI * ((column + 0.5) / d->image.width - 0.5);
            sample_cube(&cube, ring * cos(around), up, ring * sin(around), texel);
        }
    }
    free(cube.rgba);
    return done;
}

static bool decode_linear(decoding d, bool srgb, hdr_image *image)
{
    bool done = decoding_run(&d) && linearize(&d, srgb) && (!d.cube || cube_to_equirectangular(&d));
    *image = done ? (hdr_image){d.image.width, d.image.height, d.image.rgba} : (hdr_image){0};
    if (!done)
        free(d.image.rgba);
    return done;
}

bool hdr_image_decode(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, hdr_image *image,
                      glisk_error *error)
{
    return decode_linear((decoding){file->bytes, file->size, asset, limits, error, .environment = true}, true, image);
}

bool hdr_image_decode_flat(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, bool srgb,
                           hdr_image *image, glisk_error *error)
{
    return decode_linear((decoding){file->bytes, file->size, asset, limits, error, .environment = false}, srgb, image);
}
