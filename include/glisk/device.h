/* The EGL devices of this machine. Listing them loads the drivers, so a process that forks must not do it first. */
#ifndef GLISK_DEVICE_H
#define GLISK_DEVICE_H

#include <stddef.h>

#include "glisk/error.h"

enum { GLISK_MAX_DEVICES = 32 };

typedef struct {
    int index; /* GPUs first, in EGL's order; software last */
    bool software;
    bool usable;       /* it gave an OpenGL 4.5 core context */
    char id[128];      /* its UUID, or else its DRM node; empty if the driver tells neither */
    char name[256];    /* GL_RENDERER, or the best name that EGL has */
    char version[128]; /* GL_VERSION */
    char problem[256]; /* why it is not usable */
} glisk_device;

/* Opens each device in turn. Fails only when EGL itself is absent or lists nothing. */
bool glisk_device_list(glisk_device devices[GLISK_MAX_DEVICES], size_t *count, glisk_error *error);

/* Where a device that another process listed is in this one's list. Pass what is opened there to glisk_device_confirm.
 */
bool glisk_device_find(const glisk_device *wanted, int *index, glisk_error *error);

/* Fails unless the two have the same id, name and kind. */
bool glisk_device_confirm(const glisk_device *wanted, const glisk_device *opened, glisk_error *error);

#endif
