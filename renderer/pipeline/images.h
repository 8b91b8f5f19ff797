/* From the linear picture to the images of a result. */
#ifndef GLISK_PIPELINE_IMAGES_H
#define GLISK_PIPELINE_IMAGES_H

#include "pipeline/job.h"

bool images_include(const output_spec *output, glisk_image_kind kind);

/* Whether any image needs the shaded picture. */
bool images_need_picture(const output_spec *output, const glisk_render_options *options);

/* In a sequence, it first pools the job's picture with those of the frames before. */
void images_make(job *j, glisk_result *out);

#endif
