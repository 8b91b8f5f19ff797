#ifndef GLISK_REPORT_THUMBNAIL_H
#define GLISK_REPORT_THUMBNAIL_H

#include "glisk/limits.h"

/* The longer side of the thumbnails of a sweep with so many points. */
int thumbnail_side(uint64_t points);

/* A small copy of an image file, as a data: URI, for the caller to free. NULL if the file cannot be decoded. Linear
 * colours are clipped; other linear data is scaled to fit. */
char *thumbnail_make(const uint8_t *file, size_t size, bool color, int side, const glisk_limits *limits);

#endif
