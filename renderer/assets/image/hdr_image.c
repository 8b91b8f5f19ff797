#include "assets/image/hdr_image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "assets/image/bitmap_formats.h"
#include "base/srgb.h"

/* The light of each value of an integer type. The caller frees it. */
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

/* Without `light`, the samples are linear. */
static void lay_over_black(const bitmap *image, const float *light, float *rgb)
{
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++) {
        float alpha = bitmap_sample(image, 4 * i + 3);
        for (size_t c = 0; c < 3; c++) {
            float value = light ? light[integer_sample(image, 4 * i + c)] : bitmap_sample(image, 4 * i + c);
            rgb[3 * i + c] = value > 0 ? alpha * value : 0;
        }
    }
}

/* Turns sRGB integers into linear floats in the same memory: from the end, because each texel grows. */
static bool widen_to_light(decoding *d)
{
    bitmap *image = &d->image;
    size_t count = (size_t)image->width * (size_t)image->height;
    float *light = srgb_table(image->type);
    uint8_t *bytes = light ? realloc(image->rgba, count * sizeof(float[3])) : NULL;
    if (!bytes) {
        free(light);
        return decoding_out_of_memory(d);
    }
    for (size_t i = count; i-- > 0;) {
        float rgb[3];
        for (size_t c = 0; c < 3; c++)
            rgb[c] = light[image->type == SAMPLE_U8 ? bytes[4 * i + c] : ((uint16_t *)bytes)[4 * i + c]];
        memcpy(bytes + i * sizeof rgb, rgb, sizeof rgb);
    }
    free(light);
    image->rgba = bytes;
    image->type = SAMPLE_FLOAT;
    return true;
}

static void drop_negatives(bitmap *image)
{
    float *samples = image->rgba;
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height * 3; i++)
        samples[i] = samples[i] > 0 ? samples[i] : 0;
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
static bool unwrap_cube(decoding *d)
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

bool hdr_image_decode(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, hdr_image *image,
                      glisk_error *error)
{
    *image = (hdr_image){0};
    decoding d = {
        .bytes = file->bytes,
        .size = file->size,
        .asset = asset,
        .limits = limits,
        .error = error,
        .environment = true,
    };
    bool done = decoding_run(&d) && (d.image.type == SAMPLE_FLOAT || widen_to_light(&d));
    if (done)
        drop_negatives(&d.image);
    if (!done || (d.cube && !unwrap_cube(&d))) {
        free(d.image.rgba);
        return false;
    }
    *image = (hdr_image){.width = d.image.width, .height = d.image.height, .rgb = d.image.rgba};
    return true;
}

bool hdr_image_decode_flat(const asset_bytes *file, const asset_ref *asset, const glisk_limits *limits, bool srgb,
                           hdr_image *image, glisk_error *error)
{
    *image = (hdr_image){0};
    decoding d = {.bytes = file->bytes, .size = file->size, .asset = asset, .limits = limits, .error = error};
    if (!decoding_run(&d))
        return false;
    size_t count = (size_t)d.image.width * (size_t)d.image.height;
    bool curved = srgb && d.image.type != SAMPLE_FLOAT;
    float *rgb = malloc(count * sizeof(float[3])), *light = curved ? srgb_table(d.image.type) : NULL;
    bool done = rgb && (light || !curved);
    if (done) {
        lay_over_black(&d.image, light, rgb);
        *image = (hdr_image){d.image.width, d.image.height, rgb};
    } else {
        free(rgb);
    }
    free(light);
    free(d.image.rgba);
    return done || decoding_out_of_memory(&d);
}
