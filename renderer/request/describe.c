/* Puts what a row takes into words, for messages, the manual and the schema. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "request/field.h"

__attribute__((format(printf, 2, 3))) static void add(phrase *out, const char *format, ...)
{
    size_t length = strlen(out->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(out->text + length, sizeof out->text - length, format, arguments);
    va_end(arguments);
}

/* Large and small powers of ten read best as 1e9 and 1e-9. */
static void add_number(phrase *out, double number)
{
    int exponent = number == 0 ? 0 : (int)lround(log10(fabs(number)));
    if ((exponent >= 6 || exponent <= -4) && fabs(fabs(number) / pow(10, exponent) - 1) < 1e-12)
        add(out, "%s1e%d", number < 0 ? "-" : "", exponent);
    else
        add(out, "%.15g", number);
}

static void add_range(phrase *out, const char *before, const char *between, field_range range)
{
    add(out, "%s", before);
    add_number(out, range.min);
    add(out, "%s", between);
    add_number(out, range.max);
}

static bool take(const char **text, const char *token)
{
    if (strncmp(*text, token, strlen(token)) != 0)
        return false;
    *text += strlen(token);
    return true;
}

phrase choices_words(const char *const *choices, unsigned mask, const char *mark)
{
    size_t left = 0;
    for (unsigned i = 0; choices[i]; i++)
        left += (mask >> i) & 1;
    phrase out = {""};
    for (unsigned i = 0; choices[i]; i++) {
        if (!((mask >> i) & 1))
            continue;
        add(&out, "%s%s%s", mark, choices[i], mark);
        if (--left)
            add(&out, left == 1 ? " or " : ", ");
    }
    return out;
}

phrase field_words(const field *row, const char *mark)
{
    phrase out = {""};
    for (const char *text = row->type->words; *text;) {
        if (take(&text, "<range>"))
            add_range(&out, "from ", " to ", row->range);
        else if (take(&text, "<choices>"))
            add(&out, "%s", choices_words(row->choices, ~0U, mark).text);
        else if (take(&text, "'"))
            add(&out, "%s", mark);
        else
            add(&out, "%c", *text++);
    }
    return out;
}

static void add_enum(phrase *out, const char *const *choices)
{
    add(out, "\"enum\": [");
    for (size_t i = 0; choices[i]; i++)
        add(out, "%s\"%s\"", i ? ", " : "", choices[i]);
    add(out, "]");
}

phrase field_expand_schema(const field *row, const char *keywords)
{
    phrase out = {""};
    for (const char *text = keywords; *text;) {
        if (take(&text, "<range>"))
            add_range(&out, "\"minimum\": ", ", \"maximum\": ", row->range);
        else if (take(&text, "<choices>"))
            add_enum(&out, row->choices);
        else if (take(&text, "<images>"))
            add_enum(&out, image_names);
        else if (take(&text, "'"))
            add(&out, "\"");
        else
            add(&out, "%c", *text++);
    }
    return out;
}
