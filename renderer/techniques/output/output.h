/* Makes the images that a request asks for, and reads them back. */
#ifndef GLISK_PASSES_OUTPUT_H
#define GLISK_PASSES_OUTPUT_H

#include "pipeline/job.h"

/* Whether an image needs the shaded picture. */
bool image_is_shaded(glisk_image_kind kind);

/* Whether it needs `centres`, the G-buffer at the pixels' centres. */
bool image_is_data(glisk_image_kind kind);

/* In stops, once the job has its picture. */
double output_exposure(const job *j);

glisk_image output_image(const job *j, glisk_image_kind kind, glisk_format format, const surface_buffer *centres);

#endif
