/* stb_image decodes the pixels, but only of a file whose structure has been checked here. Left to itself it loops for
 * ever on a truncated run, returns uninitialised memory for a truncated flat file, and starts the picture again at a
 * damaged row. */
#include "assets/image/codecs.h"

#include <limits.h>
#include <stb_image.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 128 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

static const char truncated[] = "is cut short";
static const char damaged[] = "has damaged pixel data";

static size_t left(const cursor *in)
{
    return (size_t)(in->end - in->at);
}

/* Keeps the start of a long line, and drops trailing blanks. */
static bool read_line(cursor *in, char line[LINE_BYTES])
{
    const uint8_t *newline = memchr(in->at, '\n', left(in));
    if (!newline)
        return false;
    size_t length = (size_t)(newline - in->at);
    if (length >= LINE_BYTES)
        length = LINE_BYTES - 1;
    while (length > 0 && (in->at[length - 1] == '\r' || in->at[length - 1] == ' '))
        length--;
    memcpy(line, in->at, length);
    line[length] = '\0';
    in->at = newline + 1;
    return true;
}

static long read_side(char **text, const char *axis)
{
    *text += strspn(*text, " ");
    return strncmp(*text, axis, 2) == 0 ? strtol(*text + 2, text, 10) : -1;
}

/* The checks return what is wrong with the file, or NULL. */
static const char *check_header(cursor *in, long *width, long *height)
{
    char line[LINE_BYTES];
    do {
        if (!read_line(in, line))
            return truncated;
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "32-bit_rle_rgbe"))
            return "is not in the format 32-bit_rle_rgbe";
    } while (line[0]);
    if (!read_line(in, line))
        return truncated;
    char *text = line;
    *height = read_side(&text, "-Y");
    *width = read_side(&text, "+X");
    if (*height < 1 || *width < 1 || *text)
        return "does not give its size as \"-Y height +X width\", the only row order that can be read";
    return NULL;
}

static bool starts_encoded_row(const cursor *in)
{
    return left(in) >= 4 && in->at[0] == 2 && in->at[1] == 2 && in->at[2] < 128;
}

static const char *check_encoded_row(cursor *in, long width)
{
    if (left(in) < 4)
        return truncated;
    if (!starts_encoded_row(in) || in->at[2] * 256 + in->at[3] != width)
        return damaged;
    in->at += 4;
    for (int channel = 0; channel < 4; channel++) {
        for (long x = 0; x < width;) {
            if (left(in) < 2)
                return truncated;
            bool run = in->at[0] > 128;
            long count = run ? in->at[0] - 128 : in->at[0];
            size_t bytes = run ? 2 : 1 + (size_t)count;
            if (count == 0 || count > width - x)
                return damaged;
            if (left(in) < bytes)
                return truncated;
            in->at += bytes;
            x += count;
        }
    }
    return NULL;
}

static const char *check_pixels(cursor in, long width, long height)
{
    if (width < 8 || width >= 32768 || !starts_encoded_row(&in)) {
        size_t bytes = (size_t)width * (size_t)height * 4;
        if (left(&in) < bytes)
            return "is cut short, or uses Radiance's old run-length encoding";
        return left(&in) >= bytes + 4 ? damaged : NULL;
    }
    for (long y = 0; y < height; y++) {
        const char *fault = check_encoded_row(&in, width);
        if (fault)
            return fault;
    }
    return starts_encoded_row(&in) ? "has more rows than its header says" : NULL;
}

/* stb_image knows only one spelling of the header, so it is given that one. */
static float *decode_pixels(const cursor *pixels, int width, int height, int samples)
{
    char header[LINE_BYTES];
    size_t header_size =
        (size_t)snprintf(header, sizeof header, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", height, width);
    uint8_t *plain = malloc(header_size + left(pixels));
    if (!plain)
        return NULL;
    memcpy(plain, header, header_size);
    memcpy(plain + header_size, pixels->at, left(pixels));
    float *texels = stbi_loadf_from_memory(plain, (int)(header_size + left(pixels)), &width, &height, NULL, samples);
    free(plain);
    return texels;
}

bool decode_radiance(decoding *d)
{
    cursor in = {d->bytes, d->bytes + d->size};
    long width = 0, height = 0;
    const char *fault = check_header(&in, &width, &height);
    if (!fault && !decoding_check_size(d, width, height))
        return false;
    if (!fault)
        fault = check_pixels(in, width, height);
    if (fault)
        return decoding_refuse(d, "%s", fault);

    d->image = (bitmap){.width = (int)width, .height = (int)height, .type = SAMPLE_FLOAT};
    size_t samples = decoding_samples(d);
    if ((size_t)(width * height) * samples * sizeof(float) > INT_MAX || d->size > INT_MAX - LINE_BYTES)
        return decoding_too_large(d, "has %ld x %ld pixels in %zu bytes, more than the .hdr decoder can hold", width,
                                  height, d->size);
    d->image.rgba = decode_pixels(&in, (int)width, (int)height, (int)samples);
    return d->image.rgba || decoding_out_of_memory(d);
}
