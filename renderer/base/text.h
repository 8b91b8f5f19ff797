/* Small helpers for text that came from a user. */
#ifndef GLISK_BASE_TEXT_H
#define GLISK_BASE_TEXT_H

#include <stdarg.h>
#include <stddef.h>

/* The length of the well-formed UTF-8 character at `text`, or 0. `size` is at least 1. */
size_t text_character_length(const char *text, size_t size);

/* Copies as many whole characters as fit, with '?' for each byte that is not UTF-8, and terminates the copy. */
void text_copy(char *out, size_t capacity, const char *text);

typedef struct {
    char text[300];
} short_text;

/* Formats, and keeps what text_copy() would. */
short_text text_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Finds the known word nearest to a mistyped one, whatever its letter case. Start with only `typed` set. */
typedef struct {
    const char *typed;
    const char *nearest; /* NULL until a word has been offered */
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *search, const char *known);

#endif
