#include "assets/materials/texel_grid.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/srgb.h"

/* The texels of the larger level that one of the smaller covers along an axis: three where the size is odd. */
typedef struct {
    int first, count;
    float weights[3];
} footprint;

static float linear_of_srgb[GRID_ONE + 1];
static pthread_once_t linear_of_srgb_once = PTHREAD_ONCE_INIT;

/* Not srgb_decode(): its double precision would change the generated files' bytes, and so their asset ids. */
static void fill_linear_of_srgb(void)
{
    for (int i = 0; i <= GRID_ONE; i++) {
        float value = (float)i / GRID_ONE;
        linear_of_srgb[i] = value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
    }
}

static uint16_t to_sample(float value)
{
    return value > 0 ? (value < 1 ? (uint16_t)lrintf(value * GRID_ONE) : GRID_ONE) : 0;
}

static void store_normal(const float normal[3], uint16_t *out)
{
    float length = sqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    for (int c = 0; c < 3; c++)
        out[c] = to_sample((length > 0.01F ? normal[c] / length : (float)(c == 2)) / 2 + 0.5F);
}

bool grid_create(int width, int height, int channels, grid_kind kind, texel_grid *out)
{
    *out = (texel_grid){.width = width, .height = height, .channels = channels, .kind = kind};
    out->samples = calloc(grid_texels(out), channels * sizeof *out->samples);
    return out->samples;
}

void grid_free(texel_grid *grid)
{
    free(grid->samples);
    *grid = (texel_grid){0};
}

bool grid_from_color(const bitmap *image, texel_grid *out)
{
    if (!grid_create(image->width, image->height, 4, GRID_COLOR, out))
        return false;
    for (size_t i = 0; i < 4 * grid_texels(out); i++) {
        float value = bitmap_sample(image, i);
        out->samples[i] = to_sample(image->type == SAMPLE_FLOAT && i % 4 < 3 ? srgb_encode(value) : value);
    }
    return true;
}

static bool grid_from_range(const bitmap *image, int channel, float low, float high, texel_grid *out)
{
    if (!grid_create(image->width, image->height, 1, GRID_DATA, out))
        return false;
    for (size_t i = 0; i < grid_texels(out); i++)
        out->samples[i] = to_sample((bitmap_sample(image, 4 * i + channel) - low) / (high - low));
    return true;
}

bool grid_from_channel(const bitmap *image, int channel, texel_grid *out)
{
    return grid_from_range(image, channel, 0, 1, out);
}

/* Widens `low` and `high` to hold the red of every texel. */
static void widen_to_reds(const bitmap *image, float *low, float *high)
{
    for (size_t i = 0; image->type == SAMPLE_FLOAT && i < (size_t)image->width * image->height; i++) {
        *low = fminf(*low, bitmap_sample(image, 4 * i));
        *high = fmaxf(*high, bitmap_sample(image, 4 * i));
    }
}

bool grid_from_heights(const bitmap *image, texel_grid *out)
{
    float low = 0, high = 1;
    widen_to_reds(image, &low, &high);
    return grid_from_range(image, 0, low, high, out);
}

/* Float maps may hold the normal itself. X averages about 0, which is stored as either 0 or 0.5. */
static bool is_signed(const bitmap *image)
{
    if (image->type != SAMPLE_FLOAT)
        return false;
    size_t count = (size_t)image->width * image->height;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += bitmap_sample(image, 4 * i);
    return sum < 0.1 * (double)count;
}

bool grid_from_normals(const bitmap *image, texel_grid *out)
{
    if (!grid_create(image->width, image->height, 3, GRID_NORMAL, out))
        return false;
    bool as_is = is_signed(image);
    for (size_t i = 0; i < grid_texels(out); i++) {
        float normal[3];
        for (int c = 0; c < 3; c++)
            normal[c] = as_is ? bitmap_sample(image, 4 * i + c) : 2 * bitmap_sample(image, 4 * i + c) - 1;
        /* No normal points into its surface: such a blue means that the map holds only X and Y. */
        if (image->two_channel || normal[2] < -0.5F)
            normal[2] = sqrtf(fmaxf(0, 1 - normal[0] * normal[0] - normal[1] * normal[1]));
        store_normal(normal, &out->samples[3 * i]);
    }
    return true;
}

void grid_invert_channel(texel_grid *grid, int channel)
{
    for (size_t i = 0; i < grid_texels(grid); i++)
        grid->samples[i * grid->channels + channel] ^= GRID_ONE;
}

static const uint16_t *texel_at(const texel_grid *grid, int x, int y)
{
    return &grid->samples[((size_t)y * grid->width + x) * grid->channels];
}

/* The two old texels around the centre of a new one. Returns the weight of the second. */
static float neighbours(int index, int new_size, int old_size, int pair[2])
{
    double place = (index + 0.5) * old_size / new_size - 0.5, before = floor(place);
    pair[0] = before < 0 ? old_size - 1 : (int)before;
    pair[1] = (pair[0] + 1) % old_size;
    return (float)(place - before);
}

bool grid_upsample(texel_grid *grid, const texel_grid *like)
{
    if (grid->width == like->width && grid->height == like->height)
        return true;
    texel_grid stretched;
    if (!grid_create(like->width, like->height, grid->channels, grid->kind, &stretched))
        return false;
    uint16_t *out = stretched.samples;
    for (int y = 0; y < stretched.height; y++) {
        int rows[2], columns[2];
        float down = neighbours(y, stretched.height, grid->height, rows);
        for (int x = 0; x < stretched.width; x++) {
            float right = neighbours(x, stretched.width, grid->width, columns);
            for (int c = 0; c < grid->channels; c++) {
                float sum = 0;
                for (int j = 0; j < 2; j++)
                    for (int i = 0; i < 2; i++)
                        sum += (i ? right : 1 - right) * (j ? down : 1 - down) * texel_at(grid, columns[i], rows[j])[c];
                *out++ = to_sample(sum / GRID_ONE);
            }
        }
    }
    grid_free(grid);
    *grid = stretched;
    return true;
}

static footprint footprint_of(int index, int old_size)
{
    if (old_size == 1)
        return (footprint){0, 1, {1}};
    if (old_size % 2 == 0)
        return (footprint){2 * index, 2, {0.5F, 0.5F}};
    int half = old_size / 2;
    float size = (float)old_size;
    return (footprint){2 * index, 3, {(float)(half - index) / size, (float)half / size, (float)(index + 1) / size}};
}

/* Colours count by their alpha, so that what is hidden does not tint what shows. The small extra keeps a colour where
 * all is hidden. */
static const float least_alpha = 1.0F / 1024;

static void add_texel(const texel_grid *grid, const uint16_t *texel, float weight, float sums[4])
{
    if (grid->kind != GRID_COLOR) {
        for (int c = 0; c < grid->channels; c++)
            sums[c] += weight * texel[c] * (1.0F / GRID_ONE);
        return;
    }
    weight *= texel[3] * (1.0F / GRID_ONE) + least_alpha;
    for (int c = 0; c < 3; c++)
        sums[c] += weight * linear_of_srgb[texel[c]];
    sums[3] += weight;
}

static void store_mean(const texel_grid *grid, const float sums[4], uint16_t *out)
{
    if (grid->kind == GRID_NORMAL) {
        store_normal((float[]){2 * sums[0] - 1, 2 * sums[1] - 1, 2 * sums[2] - 1}, out);
    } else if (grid->kind == GRID_COLOR) {
        for (int c = 0; c < 3; c++)
            out[c] = to_sample(srgb_encode(sums[c] / sums[3]));
        out[3] = to_sample(sums[3] - least_alpha);
    } else {
        for (int c = 0; c < grid->channels; c++)
            out[c] = to_sample(sums[c]);
    }
}

bool grid_downsample(const texel_grid *grid, texel_grid *out)
{
    int width = grid->width > 1 ? grid->width / 2 : 1, height = grid->height > 1 ? grid->height / 2 : 1;
    if (!grid_create(width, height, grid->channels, grid->kind, out))
        return false;
    pthread_once(&linear_of_srgb_once, fill_linear_of_srgb);
    for (int y = 0; y < height; y++) {
        footprint rows = footprint_of(y, grid->height);
        for (int x = 0; x < width; x++) {
            footprint columns = footprint_of(x, grid->width);
            float sums[4] = {0};
            for (int j = 0; j < rows.count; j++)
                for (int i = 0; i < columns.count; i++)
                    add_texel(grid, texel_at(grid, columns.first + i, rows.first + j),
                              columns.weights[i] * rows.weights[j], sums);
            store_mean(grid, sums, &out->samples[((size_t)y * width + x) * grid->channels]);
        }
    }
    return true;
}
