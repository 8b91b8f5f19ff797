/* Nearly every change of a byte makes JSON unreadable, so two in three mutations here keep it whole: they put an
 * awkward value in the place of a number, or one string of the input in the place of another. */
#include <ctype.h>

#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

typedef struct {
    size_t start, length;
} span;

// clang-format off
static const char *const awkward[] = {
    "0", "0", "1", "1", "2", "3", "4", "5", "6", "-1", "-0.0", "0.5", "90", "255", "65536", "1e6", "-1e6", "1e9", "-1e9",
    "1e-9", "1e-30", "1e-320", "3e38", "1e308", "-1e308", "2147483648", "4294967295", "9007199254740992", "5120", "5121",
    "5122", "5123", "5125", "5126", "null", "true", "\"\"", "[]", "{}", "[0,0,0]",
};
// clang-format on

/* Each candidate is as likely as the next. Empty if there is none. */
static span pick(const uint8_t *bytes, size_t size, bool string, unsigned *seed)
{
    span chosen = {0};
    for (size_t start = 0, end = 1, seen = 0; start < size; start = end++) {
        bool quoted = bytes[start] == '"', number = bytes[start] == '-' || isdigit(bytes[start]);
        while (quoted && end < size && bytes[end++] != '"')
            ;
        while (number && end < size && bytes[end] && strchr("0123456789.eE+-", bytes[end]))
            end++;
        if ((string ? quoted : number) && (size_t)rand_r(seed) % ++seen == 0)
            chosen = (span){start, end - start};
    }
    return chosen;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    int kind = size && bytes[0] == '{' ? rand_r(&seed) % 6 : 0;
    if (kind < 2)
        return LLVMFuzzerMutate(bytes, size, capacity);
    bool string = kind == 2;
    span old = pick(bytes, size, string, &seed), other = pick(bytes, size, true, &seed);
    const char *value = awkward[(size_t)rand_r(&seed) % (sizeof awkward / sizeof *awkward)];
    char text[256];
    size_t length = string ? other.length : strlen(value);
    if (!old.length || length > sizeof text || size - old.length + length > capacity)
        return LLVMFuzzerMutate(bytes, size, capacity);
    memcpy(text, string ? (const char *)bytes + other.start : value, length);
    memmove(bytes + old.start + length, bytes + old.start + old.length, size - old.start - old.length);
    memcpy(bytes + old.start, text, length);
    return size - old.length + length;
}
