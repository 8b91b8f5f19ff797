/* How far one picture is from another. Needs no device, and is safe on any thread. */
#ifndef GLISK_SCORE_H
#define GLISK_SCORE_H

#include "glisk/error.h"
#include "glisk/image.h"

typedef struct {
    double flip; /* mean LDR-FLIP at 67 pixels a degree: 0 for equal pictures, 1 at worst */
    double psnr; /* decibels, over the sRGB bytes; INFINITY for equal pictures, which JSON cannot hold */
} glisk_score;

/* Compares the red, green and blue of two GLISK_FORMAT_PNG images of one size; alpha is ignored. Any other pair is
 * GLISK_ERROR_INVALID. `error_map` may be NULL. Otherwise it becomes an RGB image of each pixel's FLIP, from black (0)
 * through purple and orange to pale yellow (1), and the caller frees its `pixels`. */
bool glisk_score_images(const glisk_image *reference, const glisk_image *test, glisk_score *score,
                        glisk_image *error_map, glisk_error *error);

#endif
