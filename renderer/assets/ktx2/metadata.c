/* The key/value data of a KTX2 file. */
#include <string.h>

#include "assets/ktx2/parts.h"
#include "base/little_endian.h"

/* A key ends with a zero byte, and its value follows. */
static bool value_of(ktx2_span pair, const char *key, ktx2_span *value)
{
    size_t size = strlen(key) + 1;
    return pair.size >= size && memcmp(pair.bytes, key, size) == 0 &&
           ktx2_span_part(pair, size, pair.size - size, value);
}

static bool add_swizzle(ktx2_file *file, ktx2_span value)
{
    static const char NAMES[] = "rgba01";
    const char sources[] = {file->swizzle[0], file->swizzle[1], file->swizzle[2], file->swizzle[3], '0', '1'};
    for (size_t c = 0; c < 4; c++) {
        const char *name = c < value.size ? memchr(NAMES, value.bytes[c], sizeof sources) : NULL;
        if (!name)
            return ktx2_damaged(file, "its KTXswizzle is not four of r, g, b, a, 0 and 1");
        file->swizzle[c] = sources[name - NAMES];
    }
    return true;
}

static bool read_pair(ktx2_file *file, ktx2_span pair)
{
    ktx2_span value;
    if (value_of(pair, "KTXanimData", &value))
        return ktx2_refuse(file, "is a KTX2 video, not a still picture");
    if (value_of(pair, "KTXswizzle", &value))
        return add_swizzle(file, value);
    if (value_of(pair, "KTXorientation", &value)) {
        file->leftward = value.size > 0 && value.bytes[0] == 'l';
        file->upward = value.size > 1 && value.bytes[1] == 'u';
    }
    return true;
}

bool ktx2_read_metadata(ktx2_file *file, ktx2_span pairs)
{
    /* Each pair follows its size, and is padded to a multiple of four bytes. */
    for (size_t at = 0; at + 4 <= pairs.size;) {
        ktx2_span pair;
        if (!ktx2_span_part(pairs, at + 4, little_endian(pairs.bytes + at, 4), &pair))
            return ktx2_damaged(file, "an entry of its key/value data runs past their end");
        if (!read_pair(file, pair))
            return false;
        at += 4 + (pair.size + 3) / 4 * 4;
    }
    char blue = file->swizzle[2];
    file->two_channel = blue == '0' || (blue == 'b' && file->format.channels == 2);
    return true;
}
