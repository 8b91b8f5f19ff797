/* Compares a render with the values that a scene of the self-check expects. */
#ifndef GLISK_CHECK_EXPECT_H
#define GLISK_CHECK_EXPECT_H

#include <cJSON.h>
#include <stdio.h>

#include "glisk/renderer.h"

/* `expected` is an array of objects with these members:
 *
 *   image      its name
 *   region     [x, y, width, height], in pixels from the top left
 *   value      the first channels, in the image's own units: levels for PNG
 *   tolerance  for each channel of each pixel
 *   mean       if true, the tolerance is for the region's mean
 *   why        the physics or geometry that gives the value
 *
 * Prints a line to `out` for each that is not met, and for each image with a NaN or an infinity. Returns how many. */
int expect_compare(const cJSON *expected, const glisk_result *result, FILE *out);

#endif
