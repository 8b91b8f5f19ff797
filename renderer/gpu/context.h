/* An OpenGL 4.5 core context on an EGL device, with no surface. */
#ifndef GLISK_GPU_CONTEXT_H
#define GLISK_GPU_CONTEXT_H

#include "glisk/device.h"

typedef struct {
    void *display, *handle;
} gl_context;

/* Makes the context current on this thread and describes its device. */
bool context_open(int index, gl_context *context, glisk_device *device, glisk_error *error);
void context_close(gl_context *context);

#endif
