#include "assets/texels/texel_target.h"

#include <string.h>

static const void *swizzled_sample(sample_type type, const uint8_t *texel, char source)
{
    static const uint32_t zero = 0, integer_one = UINT32_MAX;
    static const float float_one = 1;
    switch (source) {
    case 'r':
        return texel;
    case 'g':
        return texel + sample_size(type);
    case 'b':
        return texel + 2 * sample_size(type);
    case 'a':
        return texel + 3 * sample_size(type);
    case '0':
        return &zero;
    default:
        return type == SAMPLE_FLOAT ? (const void *)&float_one : &integer_one;
    }
}

static void store_row(const texel_target *target, uint8_t *to, const uint8_t *from, size_t count)
{
    size_t size = sample_size(target->type);
    if (!target->swizzle && target->samples == 4) {
        memcpy(to, from, count * 4 * size);
        return;
    }
    const char *swizzle = target->swizzle ? target->swizzle : "rgba";
    for (size_t x = 0; x < count; x++, from += 4 * size)
        for (size_t c = 0; c < target->samples; c++, to += size)
            memcpy(to, swizzled_sample(target->type, from, swizzle[c]), size);
}

void texel_target_store(const texel_target *target, size_t left, size_t top, size_t side, const block_texels *block)
{
    size_t size = sample_size(target->type), count = side < target->width - left ? side : target->width - left;
    for (size_t y = 0; y < side && top + y < target->height; y++)
        store_row(target, target->texels + ((top + y) * target->width + left) * target->samples * size,
                  (const uint8_t *)block + y * 16 * size, count);
}
