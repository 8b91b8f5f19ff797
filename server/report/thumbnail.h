#ifndef GLISK_REPORT_THUMBNAIL_H
#define GLISK_REPORT_THUMBNAIL_H

#include "glisk/limits.h"

/* A small copy of an image file, as a data: URI, for the caller to free. NULL if the file cannot be decoded. Linear
 * colours are clipped; other linear data is scaled to fit. The more points a sweep has, the smaller the copy. */
char *thumbnail_make(const uint8_t *file, size_t size, bool color, uint64_t points, const glisk_limits *limits);

#endif
