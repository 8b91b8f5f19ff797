/* Makes the images that a request asks for, and reads them back. */
#ifndef GLISK_PASSES_OUTPUT_H
#define GLISK_PASSES_OUTPUT_H

#include "passes/job.h"

/* Whether an image comes from the shaded picture; the others come from a G-buffer. */
bool image_is_shaded(glisk_image_kind kind);

/* `centres` is the G-buffer at the pixels' centres; shaded images do not read it. */
glisk_image output_image(const job *j, glisk_image_kind kind, const surface_buffer *centres);

#endif
