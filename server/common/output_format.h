/* Lets a file's extension or an Accept header choose a format that the request leaves open. */
#ifndef GLISK_COMMON_OUTPUT_FORMAT_H
#define GLISK_COMMON_OUTPUT_FORMAT_H

#include "glisk/image.h"

/* What a request's text says of its main image: the only one, or else `color`. */
typedef struct {
    bool sound; /* false if the text is wrong in a way that the parser will report */
    bool several;
    const char *image;               /* NULL if several are asked for and none is `color` */
    bool transparent;                /* the background is */
    bool has_formats;                /* there is an `output.format` */
    const glisk_format_info *format; /* as glisk_format_of_name gives it; NULL if the request leaves it open */
} format_wishes;

format_wishes format_wishes_of(const char *request, size_t size);

typedef struct {
    char text[64];
} format_assignment;

/* What glisk_request_edit needs to give this format to one image, or with NULL to all. */
format_assignment format_assign(const char *image, const glisk_format_info *format);

#endif
