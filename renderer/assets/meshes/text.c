#include "assets/meshes/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool ends_line(char c)
{
    return c == '\n' || c == '\r';
}

static void drop(span *text, size_t count)
{
    text->start += count;
    text->size -= count;
}

/* Control-Z ends a file of MS-DOS. */
static bool is_space_at(span text, size_t at)
{
    char c = text.start[at];
    return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1a' ||
           (c == '\\' && at + 1 < text.size && ends_line(text.start[at + 1]));
}

static void drop_spaces(span *text)
{
    while (text->size && is_space_at(*text, 0))
        drop(text, 1);
}

line_reader lines_of(span file)
{
    if (file.size >= 3 && memcmp(file.start, "\xef\xbb\xbf", 3) == 0)
        drop(&file, 3);
    return (line_reader){.rest = file};
}

static span take_line(line_reader *lines)
{
    span *rest = &lines->rest, line = {rest->start, 0};
    do {
        while (rest->size && !ends_line(*rest->start))
            drop(rest, 1);
        line.size = (size_t)(rest->start - line.start);
        drop(rest, rest->size >= 2 && memcmp(rest->start, "\r\n", 2) == 0 ? 2 : rest->size > 0);
        lines->number++;
    } while (lines->continued && rest->size && line.size && line.start[0] != '#' && line.start[line.size - 1] == '\\');
    return line;
}

bool lines_next(line_reader *lines, span *line)
{
    *line = (span){lines->rest.start, 0};
    while (lines->rest.size && !line->size) {
        *line = take_line(lines);
        drop_spaces(line);
        while (line->size && is_space_at(*line, line->size - 1))
            line->size--;
    }
    return line->size > 0;
}

span span_word(span *line)
{
    span word = {line->start, 0};
    while (word.size < line->size && !is_space_at(*line, word.size))
        word.size++;
    drop(line, word.size);
    drop_spaces(line);
    return word;
}

span span_before_comment(span line)
{
    if (!memchr(line.start, '#', line.size))
        return line;
    span rest = line;
    while (rest.size && *rest.start != '#')
        span_word(&rest);
    return (span){line.start, line.size - rest.size};
}

bool span_is(span word, const char *words)
{
    while (*words) {
        size_t size = strcspn(words, " ");
        if (size == word.size && strncasecmp(words, word.start, size) == 0)
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

bool span_ends_with(span text, const char *ending)
{
    size_t size = strlen(ending);
    return text.size >= size && strncasecmp(text.start + text.size - size, ending, size) == 0;
}

static bool drop_one_of(span *text, char first, char second)
{
    bool found = text->size && (*text->start == first || *text->start == second);
    drop(text, found);
    return found;
}

static size_t drop_digits(span *text)
{
    size_t count = 0;
    while (count < text->size && isdigit((unsigned char)text->start[count]))
        count++;
    drop(text, count);
    return count;
}

bool span_is_number(span word)
{
    drop_one_of(&word, '+', '-');
    size_t digits = drop_digits(&word);
    if (drop_one_of(&word, '.', '.'))
        digits += drop_digits(&word);
    if (drop_one_of(&word, 'e', 'E')) {
        drop_one_of(&word, '+', '-');
        size_t exponent = drop_digits(&word);
        if (exponent == 0 || exponent > 4)
            return false;
    }
    return digits > 0 && word.size == 0;
}

size_t span_count_numbers(span line)
{
    size_t count = 0;
    for (; line.size; count++)
        if (!span_is_number(span_word(&line)))
            return 0;
    return count;
}
