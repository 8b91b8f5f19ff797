/* Lines and words of a text file, without copies. */
#ifndef GLISK_ASSETS_MESHES_TEXT_H
#define GLISK_ASSETS_MESHES_TEXT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *start;
    size_t size;
} span;

/* For "%.*s" in a message. */
#define SPAN_SHOWN(text) (int)((text).size < 60 ? (text).size : 60), (text).start

typedef struct {
    span rest;
    size_t number;  /* of the last line that was taken, from 1 */
    bool continued; /* a backslash at the end of a line joins the next to it, and counts as a space */
} line_reader;

/* Skips a UTF-8 byte order mark. */
line_reader lines_of(span file);

/* The next line that is not blank, trimmed. A line ends at LF, CRLF or CR. */
bool lines_next(line_reader *lines, span *line);

/* Takes the first word off `line`, and the spaces after it. Empty at the end. */
span span_word(span *line);

/* Up to a word that starts with "#". */
span span_before_comment(span line);

/* These two ignore letter case. `words` has a space between each two. */
bool span_is(span word, const char *words);
bool span_ends_with(span text, const char *ending);

/* Whether it is a decimal number, with or without an exponent. */
bool span_is_number(span word);

/* How many words there are, or 0 if one of them is no number. */
size_t span_count_numbers(span line);

#endif
