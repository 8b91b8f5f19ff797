#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

/* Only the start of a word is compared, so that a huge key costs no more than a short one. */
enum { COMPARED_BYTES = 40 };

size_t text_character_length(const char *text, size_t size)
{
    utf8proc_int32_t character;
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, &character);
    return (size_t)MAX(length, 0);
}

void text_copy(char *out, size_t capacity, const char *text)
{
    size_t size = strnlen(text, capacity + 4);
    size_t at = 0;
    while (at < size) {
        size_t length = text_character_length(text + at, size - at);
        size_t step = length ? length : 1;
        if (at + step >= capacity)
            break;
        memcpy(out + at, length ? text + at : "?", step);
        at += step;
    }
    out[at] = '\0';
}

static size_t fold_case(const char *word, int *folded)
{
    size_t length = strnlen(word, COMPARED_BYTES);
    for (size_t i = 0; i < length; i++)
        folded[i] = tolower((unsigned char)word[i]);
    return length;
}

/* Edit distance in which adding, dropping or swapping letters costs 1 and replacing one costs 2. A word is then nearer
 * to one that contains it ("color", "base_color") than to an unrelated one of its own length. The result is
 * in thousandths of the two lengths. */
static size_t word_distance(const char *first, const char *second)
{
    int a[COMPARED_BYTES], b[COMPARED_BYTES];
    size_t rows = fold_case(first, a), columns = fold_case(second, b);
    size_t cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    for (size_t j = 0; j <= columns; j++)
        cost[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        cost[i][0] = i;
        for (size_t j = 1; j <= columns; j++) {
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            if (a[i - 1] == b[j - 1])
                best = MIN(best, cost[i - 1][j - 1]);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns] * 1000 / (rows + columns + 1);
}

void suggestion_offer(suggestion *search, const char *known)
{
    size_t distance = word_distance(search->typed, known);
    if (!search->nearest || distance < search->distance) {
        search->nearest = known;
        search->distance = distance;
    }
}

short_text text_vformat(const char *format, va_list arguments)
{
    short_text made;
    char raw[sizeof made.text + 4]; /* so that no character is cut before the copy */
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    text_copy(made.text, sizeof made.text, raw);
    return made;
}
