/* The sequence that shades the camera's view: gather diffuse light once, add up the jittered frames, filter. */
#ifndef GLISK_SHADE_H
#define GLISK_SHADE_H

#include "pipeline/job.h"
#include "pipeline/timer.h"

/* Fails at once if the picture alone cannot fit the memory of a software device. */
void shade_check_memory(const job *j);

/* Fills `picture`. */
void shade_picture(job *j, timer *t);

#endif
