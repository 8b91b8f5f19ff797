/* The sequence that shades the camera's view: gather diffuse light once, add up the jittered frames, filter. */
#ifndef GLISK_SHADE_H
#define GLISK_SHADE_H

#include "passes/job.h"
#include "timer.h"

/* Fills `picture`. */
void shade_picture(job *j, timer *t);

#endif
