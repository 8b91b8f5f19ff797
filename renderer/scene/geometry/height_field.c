#include "scene/geometry/height_field.h"

#include <math.h>
#include <stdlib.h>

static float block_mean(const bitmap *picture, const height_field *field, size_t column, size_t row)
{
    size_t width = (size_t)picture->width, height = (size_t)picture->height;
    size_t left = column * width / field->width, right = (column + 1) * width / field->width;
    size_t top = row * height / field->height, bottom = (row + 1) * height / field->height;
    double sum = 0;
    for (size_t y = top; y < bottom; y++)
        for (size_t x = left; x < right; x++)
            sum += bitmap_sample(picture, 4 * (y * width + x));
    return (float)(sum / (double)((right - left) * (bottom - top)));
}

const height_field *height_field_find(asset_cache *cache, const bitmap *picture, const digest *content,
                                      const double spacing[2])
{
    size_t size[2] = {(size_t)picture->width, (size_t)picture->height};
    for (size_t axis = 0; axis < 2; axis++)
        for (size_t step = 2; (double)step <= spacing[axis] && size[axis] > 1; step *= 2)
            size[axis] = (size[axis] + 1) / 2;
    digest key = asset_cache_key("heights", content, size, sizeof size);
    height_field *field = asset_cache_find(cache, &key);
    if (field)
        return field;
    size_t width = size[0], height = size[1];
    size_t bytes = sizeof *field + width * height * sizeof(float);
    field = malloc(bytes);
    if (!field)
        return NULL;
    field->width = (int)width;
    field->height = (int)height;
    for (size_t row = 0; row < height; row++)
        for (size_t column = 0; column < width; column++)
            field->values[row * width + column] = block_mean(picture, field, column, row);
    return asset_cache_keep(cache, &key, field, bytes, free) ? field : NULL;
}

/* The two texels around a coordinate; returns the weight of the second. */
static float neighbours(double coordinate, int size, bool repeats, size_t out[2])
{
    double within = repeats ? coordinate - floor(coordinate) : coordinate;
    double place = fmin(fmax(within, 0), 1) * size - 0.5;
    int first = (int)floor(place);
    out[0] = (size_t)(first >= 0 ? first : repeats ? size - 1 : 0);
    out[1] = (size_t)(first + 1 < size ? first + 1 : repeats ? 0 : size - 1);
    return (float)(place - first);
}

float height_field_sample(const height_field *field, const double uv[2], const bool repeats[2])
{
    size_t x[2], y[2];
    float across = neighbours(uv[0], field->width, repeats[0], x), rows[2];
    float down = neighbours(uv[1], field->height, repeats[1], y);
    for (size_t i = 0; i < 2; i++) {
        const float *row = field->values + y[i] * field->width;
        rows[i] = row[x[0]] + across * (row[x[1]] - row[x[0]]);
    }
    return rows[0] + down * (rows[1] - rows[0]);
}
