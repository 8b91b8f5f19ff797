/* cJSON accepts much that is not JSON, silently cuts some strings and allocates 40 times the size of its input. This
 * pass refuses all that first, and knows the line, the column and the cause. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "request/json.h"

/* cJSON reads no more of a number than this. */
enum { NUMBER_MAX_LENGTH = 63 };

/* /scene/lights/NAME/positions has so many steps. */
enum { LIGHT_FIELD_DEPTH = 4 };

typedef struct {
    const char *start, *at, *end;
    uint64_t values, most_values;
    json_census found;
    const char *keys[LIGHT_FIELD_DEPTH]; /* on the way to the value in hand, each at its opening quote */
    glisk_error *error;
} scanner;

static bool fail_as(const scanner *scan, glisk_error_code code, const char *cause)
{
    size_t line = 1, column = 1;
    for (const char *c = scan->start; c < scan->at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xc0) != 0x80);
    }
    return glisk_error_set(scan->error, code, NULL, "%sline %zu, column %zu: %s",
                           code == GLISK_ERROR_SYNTAX ? "not JSON at " : "", line, column, cause);
}

static bool fail(const scanner *scan, const char *cause)
{
    return fail_as(scan, GLISK_ERROR_SYNTAX, scan->at == scan->end ? "the text ends too soon" : cause);
}

static int peek(const scanner *scan)
{
    return scan->at < scan->end ? (unsigned char)*scan->at : -1;
}

static bool take(scanner *scan, char wanted)
{
    if (peek(scan) != wanted)
        return false;
    scan->at++;
    return true;
}

static bool take_word(scanner *scan, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(scan->end - scan->at) < length || memcmp(scan->at, word, length) != 0)
        return false;
    scan->at += length;
    return true;
}

static inline void skip_space(scanner *scan)
{
    const char *at = scan->at;
    while (at < scan->end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    scan->at = at;
}

/* Names the habits of other notations, where one explains the character better than `expected` does. */
static bool fail_unexpected(const scanner *scan, const char *expected)
{
    int c = peek(scan);
    if (c == '/' || c == '#')
        return fail(scan, "JSON has no comments");
    if (c == '`')
        return fail(scan, "a Markdown code fence is not part of JSON");
    if (c == '\'')
        return fail(scan, "strings need double quotes");
    if (c >= 0x80)
        return fail(scan, "a character that is not ASCII, such as a curly quote or a no-break space, outside a string");
    return fail(scan, expected);
}

static bool take_digits(scanner *scan)
{
    const char *first = scan->at, *at = first;
    while (at < scan->end && *at >= '0' && *at <= '9')
        at++;
    scan->at = at;
    return at > first;
}

static bool scan_number(scanner *scan)
{
    const char *first = scan->at;
    take(scan, '-');
    if (take(scan, '0')) {
        if (isdigit(peek(scan)))
            return fail(scan, "a number cannot have a leading zero");
    } else if (!take_digits(scan)) {
        return fail(scan, "expected a digit");
    }
    if (take(scan, '.') && !take_digits(scan))
        return fail(scan, "expected a digit after the decimal point");
    if (take(scan, 'e') || take(scan, 'E')) {
        if (!take(scan, '+'))
            take(scan, '-');
        if (!take_digits(scan))
            return fail(scan, "expected a digit in the exponent");
    }
    if (scan->at - first <= NUMBER_MAX_LENGTH)
        return true;
    scan->at = first;
    return fail(scan, "a number can have at most 63 characters");
}

/* The value of four hex digits, or -1. */
static long take_code_unit(scanner *scan)
{
    char digits[5] = "";
    for (size_t i = 0; i < 4; i++) {
        if (!isxdigit(peek(scan)))
            return -1;
        digits[i] = *scan->at++;
    }
    return strtol(digits, NULL, 16);
}

static bool scan_escape(scanner *scan)
{
    scanner backslash = *scan;
    scan->at++;
    if (peek(scan) > 0 && strchr("\"\\/bfnrt", peek(scan))) {
        scan->at++;
        return true;
    }
    if (!take(scan, 'u'))
        return fail(&backslash, "unknown escape; a backslash is written \\\\");
    long unit = take_code_unit(scan);
    if (unit < 0)
        return fail(&backslash, "\\u needs four hex digits");
    if (unit == 0)
        return fail(&backslash, "a string cannot hold \\u0000");
    if ((unit & 0xf800) != 0xd800)
        return true;
    if (unit < 0xdc00 && take_word(scan, "\\u") && (take_code_unit(scan) & 0xfc00) == 0xdc00)
        return true;
    return fail(&backslash, "half of a surrogate pair");
}

/* Steps over the characters of a string that need no thought, and takes its closing quote if that comes next. */
static inline bool take_plain_to_quote(scanner *scan)
{
    const char *at = scan->at;
    while (at < scan->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    scan->at = at;
    return take(scan, '"');
}

static bool scan_string(scanner *scan)
{
    const char *first = scan->at++;
    while (!take_plain_to_quote(scan)) {
        if (peek(scan) < ' ')
            return fail(scan, "a line break, tab or control character in a string; escape it, or close the string");
        if (peek(scan) == '\\') {
            if (!scan_escape(scan))
                return false;
            continue;
        }
        size_t length = text_character_length(scan->at, (size_t)(scan->end - scan->at));
        if (!length)
            return fail(scan, "the text is not UTF-8; save it as UTF-8");
        scan->at += length;
    }
    scan->found.strings++;
    scan->found.string_bytes += (uint64_t)(scan->at - first);
    return true;
}

static bool scan_key(scanner *scan)
{
    if (peek(scan) != '"')
        return fail_unexpected(scan, "expected a key in double quotes");
    if (!scan_string(scan))
        return false;
    skip_space(scan);
    return take(scan, ':') || fail_unexpected(scan, "expected ':' after the key");
}

static bool scan_value(scanner *scan, int depth);

/* The key has been scanned, so the comparison stops at its closing quote at the latest. */
static bool key_is(const char *key, const char *quoted)
{
    return key && strncmp(key, quoted, strlen(quoted)) == 0;
}

static bool at_light_positions(const scanner *scan, int depth)
{
    return depth == LIGHT_FIELD_DEPTH && key_is(scan->keys[1], "\"lights\"") && key_is(scan->keys[0], "\"scene\"") &&
           key_is(scan->keys[3], "\"positions\"");
}

/* Of the member of the scene that has just been scanned. */
static void note_span(scanner *scan, const char *start)
{
    json_span span = {start, (size_t)(scan->at - start)};
    if (key_is(scan->keys[1], "\"materials\""))
        scan->found.scene_materials = span;
    else if (key_is(scan->keys[1], "\"objects\""))
        scan->found.scene_objects = span;
}

static bool scan_container(scanner *scan, char closer, int depth)
{
    _Static_assert(JSON_MAX_DEPTH == 64, "the message states the depth");
    if (depth >= JSON_MAX_DEPTH)
        return fail_as(scan, GLISK_ERROR_TOO_LARGE, "the JSON is nested past the depth limit of 64");
    scan->found.objects += closer == '}';
    scan->at++;
    skip_space(scan);
    if (take(scan, closer))
        return true;
    bool positions = at_light_positions(scan, depth);
    do {
        skip_space(scan);
        scan->found.light_coordinates += positions;
        if (depth < LIGHT_FIELD_DEPTH)
            scan->keys[depth] = closer == '}' ? scan->at : NULL;
        if (peek(scan) == closer)
            return fail(scan, "a comma cannot follow the last item");
        if ((closer == '}' && !scan_key(scan)) || !scan_value(scan, depth + 1))
            return false;
        skip_space(scan);
    } while (take(scan, ','));
    return take(scan, closer) || fail_unexpected(scan, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
}

static bool scan_value(scanner *scan, int depth)
{
    if (++scan->values > scan->most_values)
        return glisk_error_set(scan->error, GLISK_ERROR_TOO_LARGE, NULL,
                               "the JSON has more values than the limit json_values, %" PRIu64, scan->most_values);
    skip_space(scan);
    int c = peek(scan);
    if (c == '{' || c == '[') {
        const char *start = scan->at;
        if (!scan_container(scan, c == '{' ? '}' : ']', depth))
            return false;
        if (c == '{' && depth == 2 && key_is(scan->keys[0], "\"scene\""))
            note_span(scan, start);
        return true;
    }
    if (c == '"')
        return scan_string(scan);
    if (c >= '0' && c <= '9')
        return scan_number(scan);
    scanner ahead = {.at = scan->at, .end = scan->end};
    take(&ahead, '-');
    if (take_word(&ahead, "NaN") || take_word(&ahead, "Infinity"))
        return fail(scan, "JSON has no NaN or Infinity");
    if (c == '-')
        return scan_number(scan);
    return take_word(scan, "true") || take_word(scan, "false") || take_word(scan, "null") ||
           fail_unexpected(scan, "expected a number, a string, true, false, null, an array or an object");
}

/* JSON starts with an ASCII character, so a wider encoding shows as its byte order mark or as a zero byte. */
static bool is_wide(const char *text, size_t size)
{
    return size >= 2 && (!text[0] != !text[1] || memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0 ||
                         (size >= 4 && memcmp(text, "\0\0\xfe\xff", 4) == 0));
}

bool json_scan(const char *text, size_t size, const glisk_limits *limits, json_census *census, glisk_error *error)
{
    if (size == 0)
        return glisk_error_set(error, GLISK_ERROR_SYNTAX, NULL, "not JSON at line 1, column 1: the text is empty");
    scanner scan = {.start = text, .at = text, .end = text + size, .most_values = limits->json_values, .error = error};
    if (is_wide(text, size))
        return fail(&scan, "the text is UTF-16 or UTF-32; save it as UTF-8");
    if (!scan_value(&scan, 0))
        return false;
    *census = scan.found;
    census->values = scan.values;
    skip_space(&scan);
    return scan.at == scan.end || fail_unexpected(&scan, "more text follows the end of the value");
}
